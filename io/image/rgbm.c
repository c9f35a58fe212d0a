#include "io/image/rgbm.h"

#include "base/memory.h"
#include "io/image/webp_write.h"

/* A filter blends the colour and the multiplier apart. That errs by the square of the multiplier's
 * relative step, so dark texels keep this one, and a darker colour. */
enum { LEAST_MULTIPLIER = 8 };

static void encode_texel(kiln_rgb light, uint8_t bytes[4])
{
    const kiln_rgb root = kiln_rgb_min(
        kiln_rgb_scale(kiln_rgb_root(kiln_rgb_max(light, kiln_grey(0))), 1.0f / 8), kiln_grey(1));
    bytes[3] = (uint8_t)fmaxf(ceilf(255 * kiln_rgb_peak(root)), LEAST_MULTIPLIER);
    const kiln_rgb color = kiln_rgb_scale(root, 255.0f * 255 / (float)bytes[3]);
    bytes[0] = (uint8_t)lrintf(color.r);
    bytes[1] = (uint8_t)lrintf(color.g);
    bytes[2] = (uint8_t)lrintf(color.b);
}

bool kiln_rgbm_encode(kiln_context *ctx, const kiln_image *image, float factor, kiln_bytes *file)
{
    const size_t count = (size_t)image->width * (size_t)image->height;
    kiln_texture_level texels = {image->width, image->height, NULL};
    *file = (kiln_bytes){0};
    if (!KILN_NEW(ctx, texels.rgba, 4 * count))
        return false;
    for (size_t i = 0; i < count; i++)
        encode_texel(kiln_rgb_scale(kiln_rgb_of(image->pixels + 3 * i), factor),
                     texels.rgba + 4 * i);
    const bool encoded = kiln_webp_encode(ctx, &texels, 0, file);
    kiln_free(texels.rgba);
    return encoded;
}
