#include "tests/fuzz/harness.h"
#include "tests/support/saved.h"

#include <stdlib.h>
#include <string.h>

/* Each input is given its right checksum, so that it reaches the sections and what follows them. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    workspace *space = fuzz_begin();
    uint8_t *bytes = malloc(size + 1);
    memcpy(bytes, data, size);
    reseal_saved(bytes, size);
    workspace_write_bytes(space, "input.kiln", bytes, size);
    free(bytes);
    use_saved(space, "input.kiln");
    fuzz_end(space);
    return 0;
}
