#include "io/gltf/exposed_texture.h"

#include "base/memory.h"
#include "image/display.h"
#include "io/image/image_write.h"

enum { JPEG_QUALITY = 92 }; /* above 90, stb keeps colour at full resolution */

kiln_rgb kiln_exposed_texture_color(const kiln_exposed_texture *exposed, kiln_rgb texel)
{
    if (!exposed->is_toned)
        return texel;
    const kiln_rgb toned = kiln_tone(exposed->tonemap, kiln_rgb_mul(exposed->gain, texel));
    return kiln_rgb_min(kiln_rgb_mul(exposed->lift, toned), kiln_grey(1));
}

static void fill_texels(const kiln_exposed_texture *exposed, size_t count, int channels,
                        uint8_t *texels)
{
    kiln_srgb_table srgb;
    kiln_srgb_table_fill(&srgb);
    const uint8_t *from = exposed->merged->image.rgba;
    for (size_t i = 0; i < count; i++, from += 4, texels += channels) {
        const kiln_rgb texel = kiln_srgb_linear(&srgb, from);
        kiln_srgb_bytes(&srgb, kiln_exposed_texture_color(exposed, texel), texels);
        if (channels == 4)
            texels[3] = from[3];
    }
}

bool kiln_exposed_texture_encode(kiln_context *ctx, kiln_exposed_texture *exposed)
{
    const kiln_merged_texture *merged = exposed->merged;
    if (!exposed->is_toned && !merged->is_resampled && merged->map.texture->file) {
        exposed->file = merged->map.texture->file;
        exposed->file_size = merged->map.texture->file_size;
        return true;
    }
    const int width = merged->image.width, height = merged->image.height;
    const int channels = merged->inputs.opacity_map.texture ? 4 : 3;
    const size_t count = (size_t)width * (size_t)height;
    uint8_t *texels;
    if (!KILN_NEW(ctx, texels, count * (size_t)channels))
        return false;
    fill_texels(exposed, count, channels, texels);
    kiln_bytes file;
    const bool encoded = kiln_texels_encode(ctx, (kiln_texels){width, height, channels, texels},
                                            JPEG_QUALITY, &file);
    kiln_free(texels);
    exposed->file = exposed->encoded = file.data;
    exposed->file_size = file.size;
    return encoded;
}
