#define _GNU_SOURCE /* for renameat2 and syscall */
#include "io/files/output.h"
#include "tests/support/contents.h"
#include "tests/support/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool cannot_swap; /* as on NFS */

/* Stands in for the C library's. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    errno = EINVAL;
    return cannot_swap ? -1 : (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
}

static kiln_outputs *new_outputs(workspace *space)
{
    kiln_outputs *outputs;
    assert_int_equal(kiln_outputs_new(space->ctx, &outputs), KILN_OK);
    return outputs;
}

static kiln_status write_new(workspace *space, kiln_outputs *outputs, const char *name)
{
    return kiln_outputs_write(space->ctx, outputs, workspace_path(space, name), "new", 3);
}

static kiln_status expect(workspace *space, kiln_outputs *outputs, const char *name)
{
    return kiln_outputs_expect(space->ctx, outputs, workspace_path(space, name));
}

static void replace(workspace *space, const char *name)
{
    kiln_outputs *outputs = new_outputs(space);
    assert_int_equal(expect(space, outputs, name), KILN_OK);
    assert_int_equal(write_new(space, outputs, name), KILN_OK);
    assert_int_equal(kiln_outputs_commit(space->ctx, outputs), KILN_OK);
    kiln_outputs_free(outputs);
}

static mode_t mode_of(workspace *space, const char *name)
{
    struct stat status;
    assert_int_equal(lstat(workspace_path(space, name), &status), 0);
    return status.st_mode;
}

static void files_appear_only_at_the_commit(void **state)
{
    workspace *space = *state;
    workspace_write(space, "a", "old");
    kiln_outputs *outputs = new_outputs(space);
    assert_int_equal(expect(space, outputs, "b"), KILN_OK);
    assert_int_equal(workspace_count_files(space), 1);
    assert_int_equal(write_new(space, outputs, "a"), KILN_OK);
    assert_int_equal(write_new(space, outputs, "b"), KILN_OK);
    assert_file_holds(space, "a", "old");
    assert_int_not_equal(access(workspace_path(space, "b"), F_OK), 0);
    assert_int_equal(kiln_outputs_commit(space->ctx, outputs), KILN_OK);
    kiln_outputs_free(outputs);
    assert_file_holds(space, "a", "new");
    assert_file_holds(space, "b", "new");
    assert_int_equal(workspace_count_files(space), 2);
}

static void abandoning_removes_the_temporary_files(void **state)
{
    workspace *space = *state;
    kiln_outputs *outputs = new_outputs(space);
    assert_int_equal(write_new(space, outputs, "a"), KILN_OK);
    assert_non_null(kiln_output_open(space->ctx, outputs, workspace_path(space, "b")));
    assert_int_equal(workspace_count_files(space), 2);
    kiln_outputs_abandon(outputs);
    assert_int_equal(workspace_count_files(space), 0);
    kiln_outputs_free(outputs);
}

static void a_full_disk_damages_no_file_of_the_set(void **state)
{
    workspace *space = *state;
    workspace_write(space, "a", "old");
    workspace_write(space, "b", "old");
    kiln_outputs *outputs = new_outputs(space);
    assert_int_equal(write_new(space, outputs, "a"), KILN_OK);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, limit.rlim_max});
    const kiln_status status = write_new(space, outputs, "b");
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_int_equal(status, KILN_ERR_OUTPUT);
    assert_contains(kiln_context_error(space->ctx), "/b: cannot be written");
    assert_int_equal(kiln_outputs_commit(space->ctx, outputs), KILN_ERR_OUTPUT);
    kiln_outputs_free(outputs);
    assert_file_holds(space, "a", "old");
    assert_file_holds(space, "b", "old");
    assert_int_equal(workspace_count_files(space), 2);
}

/* A folder takes the name of each file in turn, after all was written. */
static void a_file_that_cannot_be_placed_puts_the_others_back(void **state)
{
    workspace *space = *state;
    static const char *const names[] = {"0", "1", "2", "3", "4"}; /* the odd ones are new */
    for (int trial = 0; trial < 12; trial++) {
        const int blocked = trial / 2;
        cannot_swap = trial % 2;
        kiln_outputs *outputs = new_outputs(space);
        for (int i = 0; i < 5; i++) {
            remove(workspace_path(space, names[i]));
            if (i % 2 == 0 && i != blocked)
                workspace_write(space, names[i], "old");
            assert_int_equal(write_new(space, outputs, names[i]), KILN_OK);
        }
        const bool fails = blocked < 5;
        if (fails)
            assert_int_equal(mkdir(workspace_path(space, names[blocked]), 0700), 0);
        assert_int_equal(kiln_outputs_commit(space->ctx, outputs),
                         fails ? KILN_ERR_OUTPUT : KILN_OK);
        if (fails) {
            assert_contains(kiln_context_error(space->ctx), workspace_path(space, names[blocked]));
            assert_int_equal(rmdir(workspace_path(space, names[blocked])), 0);
            assert_int_equal(kiln_outputs_commit(space->ctx, outputs), KILN_ERR_OUTPUT);
        }
        kiln_outputs_free(outputs);
        size_t count = 0;
        for (int i = 0; i < 5; i++)
            if (!fails || (i % 2 == 0 && i != blocked)) {
                assert_file_holds(space, names[i], fails ? "old" : "new");
                count++;
            }
        assert_int_equal(workspace_count_files(space), count);
    }
    cannot_swap = false;
}

static void another_users_file_in_a_sticky_folder_is_refused_ahead(void **state)
{
    workspace *space = *state;
    const uid_t nobody = 65534;
    if (chown(workspace_write(space, "own", "old"), nobody, nobody) != 0)
        skip(); /* it takes root */
    assert_int_equal(chmod(workspace_write(space, "other", "old"), 0666), 0);
    assert_int_equal(chmod(space->folder, 01777), 0);
    kiln_outputs *outputs = new_outputs(space);
    assert_int_equal(seteuid(nobody), 0);
    const kiln_status own = expect(space, outputs, "own"), other = expect(space, outputs, "other");
    assert_int_equal(seteuid(0), 0);
    assert_int_equal(own, KILN_OK);
    assert_int_equal(other, KILN_ERR_OUTPUT);
    kiln_outputs_free(outputs);
}

static void links_are_followed_even_to_a_new_file(void **state)
{
    workspace *space = *state;
    workspace_write(space, "store/old", "old");
    assert_int_equal(symlink("store/old", workspace_path(space, "a")), 0);
    assert_int_equal(symlink("store/new", workspace_path(space, "b")), 0);
    replace(space, "a");
    replace(space, "b");
    assert_true(S_ISLNK(mode_of(space, "a")) && S_ISLNK(mode_of(space, "b")));
    assert_file_holds(space, "store/old", "new");
    assert_file_holds(space, "store/new", "new");
}

static void permissions_are_the_old_files_or_the_umasks(void **state)
{
    workspace *space = *state;
    assert_int_equal(chmod(workspace_write(space, "a", "old"), 0604), 0);
    const mode_t before = umask(027);
    replace(space, "a");
    replace(space, "b");
    umask(before);
    assert_int_equal(mode_of(space, "a") & 0777, 0604);
    assert_int_equal(mode_of(space, "b") & 0777, 0640);
}

static void a_pipe_is_written_in_place(void **state)
{
    workspace *space = *state;
    assert_int_equal(mkfifo(workspace_path(space, "pipe"), 0600), 0);
    const int reader = open(workspace_path(space, "pipe"), O_RDONLY | O_NONBLOCK);
    replace(space, "pipe");
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text - 1), 3);
    close(reader);
    assert_string_equal(text, "new");
    assert_true(S_ISFIFO(mode_of(space, "pipe")));
}

static void impossible_paths_are_refused_ahead(void **state)
{
    workspace *space = *state;
    workspace_write(space, "folder/file", "old");
    assert_int_equal(symlink("loop", workspace_path(space, "loop")), 0);
    static const char *const paths[] = {"nowhere/a", "folder", "new/", "folder/file/a", "loop"};
    kiln_outputs *outputs = new_outputs(space);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        assert_int_equal(expect(space, outputs, paths[i]), KILN_ERR_OUTPUT);
        assert_contains(kiln_context_error(space->ctx), paths[i]);
    }
    assert_int_equal(expect(space, outputs, "a"), KILN_OK);
    assert_int_equal(expect(space, outputs, "folder/../a"), KILN_ERR_ARGUMENT);
    assert_contains(kiln_context_error(space->ctx), "twice");
    kiln_outputs_free(outputs);
}

static void inputs_are_protected_under_any_name_and_in_either_order(void **state)
{
    workspace *space = *state;
    workspace_write(space, "input", "old");
    assert_int_equal(symlink("input", workspace_path(space, "alias")), 0);
    kiln_outputs *outputs = new_outputs(space);
    assert_int_equal(expect(space, outputs, "alias"), KILN_OK);
    const char *input = workspace_path(space, "input");
    assert_int_equal(kiln_outputs_protect(space->ctx, outputs, &input, 1), KILN_ERR_OUTPUT);
    assert_int_equal(write_new(space, outputs, "./input"), KILN_ERR_OUTPUT);
    assert_contains(kiln_context_error(space->ctx), "one of the input files");
    kiln_outputs_free(outputs);
}

static kiln_status write_one(kiln_context *ctx, void *user)
{
    workspace *space = user;
    assert_int_equal(workspace_count_files(space), 0);
    kiln_outputs *outputs;
    kiln_status status = kiln_outputs_new(ctx, &outputs);
    if (status == KILN_OK)
        status = kiln_outputs_write(ctx, outputs, workspace_path(space, "a"), "new", 3);
    kiln_outputs_free(outputs);
    return status;
}

static void failed_allocations_leave_nothing(void **state)
{
    assert_true(fail_each_allocation(write_one, *state) >= 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(files_appear_only_at_the_commit),
        workspace_test(abandoning_removes_the_temporary_files),
        workspace_test(a_full_disk_damages_no_file_of_the_set),
        workspace_test(a_file_that_cannot_be_placed_puts_the_others_back),
        workspace_test(another_users_file_in_a_sticky_folder_is_refused_ahead),
        workspace_test(links_are_followed_even_to_a_new_file),
        workspace_test(permissions_are_the_old_files_or_the_umasks),
        workspace_test(a_pipe_is_written_in_place),
        workspace_test(impossible_paths_are_refused_ahead),
        workspace_test(inputs_are_protected_under_any_name_and_in_either_order),
        workspace_test(failed_allocations_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
