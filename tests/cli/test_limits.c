/* --memory and ulimit. The sanitizers' own memory would swamp both. */
#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <stdlib.h>
#include <string.h>

#define TRIANGLES "v 0 0 0\nv 0 0 1\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 4 2\n"

static void a_bake_is_not_refused_for_a_picture(void **state)
{
    workspace_write(*state, "a.obj", TRIANGLES);
    assert_ended(run_kiln(*state, "bake", "a.obj", "--quality=draft", "--max-triangles=100",
                          "--memory=20M", "-o", "a.glb", "-o", "a.html"),
                 0, "wrote");
}

#ifndef __SANITIZE_ADDRESS__

static void write_materials(workspace *space, int count)
{
    FILE *obj = fopen(workspace_path(space, "a.obj"), "w");
    FILE *mtl = fopen(workspace_path(space, "a.mtl"), "w");
    assert_true(obj && mtl);
    fputs("mtllib a.mtl\n", obj);
    for (int i = 0; i < count; i++) {
        const int x = i % 100, z = i / 100;
        fprintf(obj, "o o%d\nusemtl m%d\nv %d 0 %d\nv %d 0 %d.9\nv %d.9 0 %d\nf -3 -2 -1\n", i, i,
                x, z, x, z, x, z);
        fprintf(mtl, "newmtl m%d\nKd 0.5 %.4f 0.2\n", i, (double)i / count);
    }
    fclose(obj);
    fclose(mtl);
}

/* Beyond the budget come the program itself, as for a scene of one material, and malloc's waste. */
static void many_materials_keep_to_the_budget(void **state)
{
    write_materials(*state, 1);
    const size_t program = run_kiln(*state, "check", "a.obj")->peak_memory;
    write_materials(*state, 8000);
    assert_ended(
        run_kiln(*state, "bake", "a.obj", "--quality=draft", "--keep-mesh", "-o", "a.kiln"), 0,
        "wrote");
    static const char *const commands[][4] = {{"bake", "a.kiln", "-o", "a.glb"},
                                              {"bake", "a.kiln", "-o", "a.html"},
                                              {"check", "a.obj", "--json", "--report=r.json"}};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const char *const *words = commands[i];
        int status = 1;
        for (size_t mebibytes = 6; status != 0; mebibytes += mebibytes / 2) {
            char option[32];
            snprintf(option, sizeof option, "--memory=%zuM", mebibytes);
            const process_result *result =
                run_kiln(*state, words[0], words[1], words[2], words[3], option);
            if ((status = result->status) != 0)
                assert_ended(result, 1, "--memory allows");
            assert_in_range(result->peak_memory, 0, program + ((mebibytes + 4) << 20));
            assert_true(mebibytes < 200);
        }
    }
}

static const process_result *run_within(workspace *space, int mebibytes, const char *command)
{
    char script[256];
    snprintf(script, sizeof script, "ulimit -v %d; ulimit -t 20; exec \"$0\" %s", mebibytes * 1024,
             command);
    return run_process(space, "sh", "-c", script, KILN_COMMAND);
}

/* From the least limit under which the program starts, up to room for three of OpenBLAS's buffers.
 */
static void under_any_ulimit_a_bake_is_refused_or_the_same(void **state)
{
#define BAKE "bake a.obj --quality=draft --max-triangles=100 --solver=direct --threads=16 -o a.ply"
    workspace_write(*state, "a.obj", TRIANGLES);
    assert_ended(run_within(*state, 1 << 20, BAKE), 0, "wrote");
    size_t size;
    char *expected = workspace_read(*state, "a.ply", &size);
    int least = 64, refusals = 0, status = 1;
    while (least < 2000 && run_within(*state, least, "--version")->status != 0)
        least += 16;
    for (int limit = least + 16; limit < least + 600; limit += 48) {
        const process_result *result = run_within(*state, limit, BAKE);
        if ((status = result->status) != 0)
            assert_ended(result, 1, "out of memory");
        refusals += status != 0;
        char *found = workspace_read(*state, "a.ply", NULL);
        assert_memory_equal(found, expected, size);
        free(found);
    }
    free(expected);
    assert_true(refusals > 0 && status == 0);
    assert_int_equal(workspace_count_files(*state), 2);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_bake_is_not_refused_for_a_picture),
#ifndef __SANITIZE_ADDRESS__
        workspace_test(many_materials_keep_to_the_budget),
        workspace_test(under_any_ulimit_a_bake_is_refused_or_the_same),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
