/* The command under mpirun, with all ranks on this machine, and as the tasks of srun. */
#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A task of srun without PMI. Its report is a pipe, so it stays until that has a reader. */
static process start_task(workspace *space, const char *task, const char *sky, const char *output)
{
    return start_process(
        space, (const char *const[]){"env", task, "SLURM_JOB_ID=7", KILN_COMMAND, "animate",
                                     "a.obj", "--method=raster", "--size=8x8", "--turntable=1",
                                     "--report=pipe", "--sky", sky, "-o", output, NULL});
}

static void await_words(const process *running, const char *words)
{
    char said[1024] = "";
    for (int i = 0; i < 6000 && !strstr(said, words); i++) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        assert_true(pread(fileno(running->err), said, sizeof said - 1, 0) >= 0);
    }
    assert_contains(said, words);
}

static void tasks_without_mpi_leave_an_output_to_the_first(void **state)
{
    workspace_write(*state, "a.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n");
    assert_int_equal(mkfifo(workspace_path(*state, "pipe"), 0600), 0);
    for (int succeeds = 0; succeeds < 2; succeeds++) {
        const process first = start_task(*state, "SLURM_PROCID=0", "1", "new/frames");
        await_words(&first, "reading");
        assert_ended(finish_process(start_task(*state, "SLURM_PROCID=1", "2", "./new/frames/")), 1,
                     "different job");
        const process twin = start_task(*state, "SLURM_PROCID=2", "1", "new/frames");
        await_words(&twin, "only waits");
        if (!succeeds)
            kill(first.id, SIGTERM);
        const int reader = open(workspace_path(*state, "pipe"), O_RDONLY | O_NONBLOCK);
        assert_ended(finish_process(first), succeeds ? 0 : 128 + SIGTERM, succeeds ? "wrote" : "");
        close(reader);
        const process_result *waited = finish_process(twin);
        assert_ended(waited, !succeeds, succeeds ? "" : "has failed");
        assert_null(strstr(waited->err, "wrote"));
        assert_int_equal(workspace_count_files(*state), 2 + succeeds);
    }
}

#ifdef KILN_MPIRUN

/* Open MPI keeps some memory until the process ends. */
#define run_ranks(space, ...)                                                                      \
    run_process(space, "/usr/bin/env", "ASAN_OPTIONS=detect_leaks=0", KILN_MPIRUN, "--quiet",      \
                "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl",   \
                "self,vader", "--mca", "mpi_yield_when_idle", "1", __VA_ARGS__)

#define SMALL "--quality", "draft", "--max-triangles", "3000", "--daylight"

static void write_room(workspace *space)
{
    workspace_write(space, "room.mtl", "newmtl lamp\nKe 9\nnewmtl mirror\nillum 3\nKd 0\nKs 0.8\n");
    workspace_write(
        space, "room.obj",
        "mtllib room.mtl\nv 0 0 0\nv 0 0 2\nv 2 0 2\nv 2 0 0\nv 0 2 0\nv 0 2 2\nv 2 2 0\n"
        "v 1 1 1\nv 1.2 1 1\nv 1 1 1.2\nf 1 2 3 4\nf 1 5 6 2\n"
        "usemtl mirror\nf 1 4 7 5\nusemtl lamp\nf 8 9 10\n");
}

static void assert_said_once(const process_result *result, int status, const char *words)
{
    assert_ended(result, status, words);
    assert_null(strstr(strstr(result->err, words) + 1, words));
}

static void three_ranks_give_the_bytes_of_one_process(void **state)
{
    write_room(*state);
    assert_ended(run_kiln(*state, "bake", "room.obj", SMALL, "-o", "one.kiln"), 0, "");
    assert_said_once(
        run_ranks(*state, "-n", "3", KILN_COMMAND, "bake", "room.obj", SMALL, "-o", "three.kiln"),
        0, "wrote");
    assert_same_file(*state, "one.kiln", "three.kiln");
    assert_ended(run_kiln(*state, "render", "one.kiln", "--size", "48x32", "--quality", "draft",
                          "-o", "one.pfm"),
                 0, "");
    assert_said_once(run_ranks(*state, "-n", "3", KILN_COMMAND, "render", "one.kiln", "--size",
                               "48x32", "--quality", "draft", "-o", "three.pfm"),
                     0, "wrote");
    assert_same_file(*state, "one.pfm", "three.pfm");
}

static void two_ranks_make_the_frames_of_one_process(void **state)
{
#define TURN "animate", "room.obj", "--method", "whitted", "--turntable", "2", "--size", "96x64"
    write_room(*state);
    assert_ended(run_kiln(*state, TURN, "-o", "one"), 0, "");
    assert_ended(run_ranks(*state, "-n", "2", KILN_COMMAND, TURN, "-o", "two"), 0, "");
    assert_same_file(*state, "one/frame01.png", "two/frame01.png");
}

static void two_ranks_trace_the_probes_of_one_process(void **state)
{
#define GRID "probe", "room.obj", "--grid=0.5,0.5", "--outdoors", "--method=path", "--quality=draft"
    write_room(*state);
    assert_ended(run_kiln(*state, GRID, "--threads", "1", "-o", "one.csv"), 0, "16 points");
    assert_ended(run_ranks(*state, "-n", "2", KILN_COMMAND, GRID, "-o", "two.csv"), 0, "");
    assert_same_file(*state, "one.csv", "two.csv");
}

#define TINY "--quality=draft --max-triangles=200"

/* Runs a script on each of `count` ranks, with the command in $0 and the rank in $R. */
#define run_script(space, count, script)                                                           \
    run_ranks(space, "-n", count, "sh", "-c", ("R=$OMPI_COMM_WORLD_RANK; " script), KILN_COMMAND)

/* The same name is another file on each rank, as it may be on each node. */
static void a_failure_or_another_file_on_one_rank_ends_all_with_one_message(void **state)
{
#define BAKE_OWN "exec \"$0\" bake own.obj " TINY " -o out.ply 7<$R.obj"
    assert_int_equal(symlink("/dev/fd/7", workspace_path(*state, "own.obj")), 0);
    workspace_write(*state, "0.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n");
    workspace_write(*state, "1.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 4\n");
    assert_said_once(run_script(*state, "2", BAKE_OWN), 1, "on rank 1: own.obj:4");
    workspace_write(*state, "1.obj", "v 0 0 0\nv 0 0 1\nv 2 0 0\nf 1 2 3\n");
    assert_said_once(run_script(*state, "2", BAKE_OWN), 1, "the same input files");
    assert_said_once(
        run_ranks(*state, "-n", "2", KILN_COMMAND, "bake", "0.obj", SMALL, "-o", "nowhere/out.ply"),
        1, "nowhere/out.ply");
    assert_int_equal(workspace_count_files(*state), 3);
}

static void different_jobs_for_one_output_are_refused(void **state)
{
    write_room(*state);
    workspace_write(*state, "out.ply", "kept");
    assert_said_once(run_script(*state, "2", "exec \"$0\" bake room.obj --sky $R -o out.ply"), 1,
                     "different job");
    assert_file_holds(*state, "out.ply", "kept");
    assert_int_equal(workspace_count_files(*state), 3);
}

/* Ranks 0 and 1 share a job, through a wrapper and on different threads. Rank 3 fails alone. */
static void separate_jobs_run_side_by_side(void **state)
{
#define SKY(sky) KILN_COMMAND, "bake", "room.obj", "--quality=draft", "--max-triangles=200", sky
    write_room(*state);
    assert_ended(run_process(*state, SKY("--sky=1"), "-o", "one.kiln"), 0, "");
    assert_ended(run_process(*state, SKY("--sky=2"), "-o", "two.kiln"), 0, "");
    const process_result *result = run_ranks(
        *state, "-n", "1", SKY("--sky=1"), "-o", "a.kiln", "--threads=1", ":", "-n", "1", "timeout",
        "99", SKY("--sky=1"), "-o", "a.kiln", "--threads", "2", ":", "-n", "1", SKY("--sky=2"),
        "-o", "b.kiln", ":", "-n", "1", KILN_COMMAND, "bake", "lost.obj", "-o", "c.kiln");
    assert_said_once(result, 1, "lost.obj");
    assert_null(strstr(result->err, "only waits"));
    assert_same_file(*state, "one.kiln", "a.kiln");
    assert_same_file(*state, "two.kiln", "b.kiln");
}

static void a_script_may_run_any_number_of_commands(void **state)
{
    write_room(*state);
    assert_ended(run_script(*state, "3",
                            "set -e; [ $R = 2 ] && exit 0; \"$0\" bake room.obj " TINY
                            " -o all.kiln; "
                            "\"$0\" bake all.kiln -o $R.ply; [ $R = 1 ] || \"$0\" --version; true"),
                 0, "");
    assert_same_file(*state, "0.ply", "1.ply");
    assert_int_equal(workspace_count_files(*state), 5);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(tasks_without_mpi_leave_an_output_to_the_first),
#ifdef KILN_MPIRUN
        workspace_test(three_ranks_give_the_bytes_of_one_process),
        workspace_test(two_ranks_make_the_frames_of_one_process),
        workspace_test(two_ranks_trace_the_probes_of_one_process),
        workspace_test(a_failure_or_another_file_on_one_rank_ends_all_with_one_message),
        workspace_test(different_jobs_for_one_output_are_refused),
        workspace_test(separate_jobs_run_side_by_side),
        workspace_test(a_script_may_run_any_number_of_commands),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
