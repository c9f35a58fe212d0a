#include "tests/fuzz/harness.h"

#include <string.h>

/* Binary data would often look like such a path, so only the objects with a URI are tested. */
static bool has_uri_outside(const uint8_t *data, size_t size)
{
    for (size_t at = 0; at + 3 < size; at++) {
        if (memcmp(data + at, "uri", 3) != 0)
            continue;
        const uint8_t *end = memchr(data + at, '}', size - at);
        if (end && fuzz_leaves_folder(data + at, (size_t)(end - data) - at))
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (has_uri_outside(data, size))
        return 0;
    workspace *space = fuzz_begin();
    workspace_write_bytes(space, "scene.glb", data, size);
    kiln_scene *scene;
    const kiln_status status =
        kiln_scene_load(space->ctx, workspace_path(space, "scene.glb"), NULL, &scene);
    if (status == KILN_OK)
        assert_sound_scene(scene);
    else /* a few bytes may promise more triangles than the budget holds */
        assert_true((status == KILN_ERR_INPUT || status == KILN_ERR_MEMORY) && !scene &&
                    *kiln_context_error(space->ctx));
    kiln_scene_free(scene);
    fuzz_end(space);
    return 0;
}
