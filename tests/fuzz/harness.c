#include "tests/fuzz/harness.h"

#include <stdlib.h>

static void *shared;

static void remove_folder(void)
{
    close_workspace(&shared);
}

workspace *fuzz_begin(void)
{
    if (!shared) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        assert_int_equal(open_workspace(&shared), 0);
        atexit(remove_folder);
        write_png_row(shared, "opaque.png", 1, 3, (uint8_t[]){200, 100, 50});
        write_png_row(shared, "holes.png", 2, 2, (uint8_t[]){255, 0, 90, 255});
        write_png_row(shared, "Maps/two words.png", 1, 3, (uint8_t[]){128, 128, 255});
    }
    workspace *space = shared;
    kiln_context_free(space->ctx);
    space->ctx = kiln_context_new(&(kiln_context_options){.threads = 1, .memory = 64 << 20});
    return space;
}

void fuzz_end(workspace *space)
{
    assert_int_equal(space->ctx->memory_used, 0);
}

bool fuzz_leaves_folder(const uint8_t *data, size_t size)
{
    for (size_t i = 1; i < size; i++)
        if (data[i] == '/' ? data[i - 1] <= '"' : data[i] == '.' && data[i - 1] == '.')
            return true;
    return false;
}

void fuzz_load(workspace *space, const char *name)
{
    kiln_scene *scene;
    const kiln_status status =
        kiln_scene_load(space->ctx, workspace_path(space, name), NULL, &scene);
    if (status == KILN_OK)
        assert_sound_scene(scene);
    else
        assert_true(status == KILN_ERR_INPUT && !scene && *kiln_context_error(space->ctx));
    kiln_scene_free(scene);
}
