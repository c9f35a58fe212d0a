#include "base/memory.h"
#include "io/image/image_read.h"
#include "tests/fuzz/harness.h"

enum { MOST_PIXELS = 1 << 16 }; /* larger images are slow, and take the same paths */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    workspace *space = fuzz_begin();
    kiln_texture_level level;
    const char *problem;
    if (kiln_image_measure(space->ctx, data, size, &level, &problem) && !problem &&
        level.width * level.height <= MOST_PIXELS &&
        kiln_image_decode(space->ctx, data, size, &level, &problem))
        assert_true(!problem != !level.rgba);
    kiln_free(level.rgba);
    fuzz_end(space);
    return 0;
}
