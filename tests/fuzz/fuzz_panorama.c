#include "io/image/environment_read.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    workspace *space = fuzz_begin();
    kiln_environment *map;
    if (kiln_environment_read(space->ctx, workspace_write_bytes(space, "sky", data, size), &map))
        assert_true(map->mean.g >= 0 && isfinite(map->mean.g));
    else
        assert_true(*kiln_context_error(space->ctx));
    kiln_environment_free(map);
    fuzz_end(space);
    return 0;
}
