#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_scene;
    if (fuzz_leaves_folder(data, size))
        return 0;
    workspace *space = fuzz_begin();
    if (!has_scene)
        workspace_write(space, "scene.obj",
                        "mtllib scene.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n"
                        "usemtl b\nf 1 2 3\nusemtl chêne #2\nf 1 2 3\n");
    has_scene = true;
    workspace_write_bytes(space, "scene.mtl", data, size);
    fuzz_load(space, "scene.obj");
    fuzz_end(space);
    return 0;
}
