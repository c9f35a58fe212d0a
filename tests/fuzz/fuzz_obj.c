#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_library;
    if (fuzz_leaves_folder(data, size))
        return 0;
    workspace *space = fuzz_begin();
    if (!has_library)
        workspace_write(space, "room.mtl", "newmtl wall\nKd 0.7\nnewmtl lamp\nKe 9 8 7\n");
    has_library = true;
    workspace_write_bytes(space, "scene.obj", data, size);
    fuzz_load(space, "scene.obj");
    fuzz_end(space);
    return 0;
}
