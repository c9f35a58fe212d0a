/* The command under mpirun, with all ranks on this machine. */
#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static void assert_same_files(workspace *space, const char *first, const char *second)
{
    size_t sizes[2];
    char *a = workspace_read(space, first, &sizes[0]),
         *b = workspace_read(space, second, &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(a, b, sizes[0]);
    free(a);
    free(b);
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
    assert_same_files(*state, "one.kiln", "three.kiln");
    assert_ended(run_kiln(*state, "render", "one.kiln", "--size", "48x32", "--quality", "draft",
                          "-o", "one.pfm"),
                 0, "");
    assert_said_once(run_ranks(*state, "-n", "3", KILN_COMMAND, "render", "one.kiln", "--size",
                               "48x32", "--quality", "draft", "-o", "three.pfm"),
                     0, "wrote");
    assert_same_files(*state, "one.pfm", "three.pfm");
}

static void two_ranks_make_the_frames_of_one_process(void **state)
{
#define TURN "animate", "room.obj", "--method", "whitted", "--turntable", "2", "--size", "96x64"
    write_room(*state);
    assert_ended(run_kiln(*state, TURN, "-o", "one"), 0, "");
    assert_ended(run_ranks(*state, "-n", "2", KILN_COMMAND, TURN, "-o", "two"), 0, "");
    assert_same_files(*state, "one/frame01.png", "two/frame01.png");
}

static void a_failure_on_one_rank_ends_all_with_one_message_and_no_file(void **state)
{
    write_room(*state);
    assert_said_once(run_ranks(*state, "-n", "1", KILN_COMMAND, "bake", "room.obj", SMALL, "-o",
                               "out.ply", ":", "-n", "1", KILN_COMMAND, "bake", "lost.obj", SMALL,
                               "-o", "out.ply"),
                     1, "on rank 1: lost.obj");
    assert_said_once(run_ranks(*state, "-n", "2", KILN_COMMAND, "bake", "room.obj", SMALL, "-o",
                               "nowhere/out.ply"),
                     1, "nowhere/out.ply");
    assert_int_not_equal(access(workspace_path(*state, "out.ply"), F_OK), 0);
}

#else

static void a_build_without_mpi_refuses_to_be_a_rank(void **state)
{
    assert_ended(run_process(*state, "/usr/bin/env", "PMI_RANK=0", KILN_COMMAND, "--version"), 1,
                 "KILN_MPI");
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef KILN_MPIRUN
        workspace_test(three_ranks_give_the_bytes_of_one_process),
        workspace_test(two_ranks_make_the_frames_of_one_process),
        workspace_test(a_failure_on_one_rank_ends_all_with_one_message_and_no_file),
#else
        workspace_test(a_build_without_mpi_refuses_to_be_a_rank),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
