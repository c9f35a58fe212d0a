#include "io/gltf/print.h"

#include "base/memory.h"
#include "image/display.h"
#include "io/image/image_write.h"

#include <string.h>

enum { JPEG_QUALITY = 92 }; /* above 90, stb keeps colour at full resolution */

kiln_rgb kiln_print_color(const kiln_print *print, kiln_rgb texel)
{
    if (!print->is_toned)
        return texel;
    const kiln_rgb toned = kiln_tone(print->tonemap, kiln_rgb_mul(print->gain, texel));
    return kiln_rgb_min(kiln_rgb_mul(print->lift, toned), kiln_grey(1));
}

static bool is_png_or_jpeg(const kiln_texture *texture)
{
    return texture->file_size > 4 && (memcmp(texture->file, "\x89PNG", 4) == 0 ||
                                      memcmp(texture->file, "\xff\xd8\xff", 3) == 0);
}

static void fill_texels(const kiln_print *print, size_t count, int channels, uint8_t *texels)
{
    kiln_srgb_table srgb;
    kiln_srgb_table_fill(&srgb);
    float linear[256];
    for (int byte = 0; byte < 256; byte++)
        linear[byte] = fminf(kiln_srgb_decode(byte / 255.0f), 1);
    const uint8_t *from = print->picture->image.rgba;
    for (size_t i = 0; i < count; i++, from += 4, texels += channels) {
        const kiln_rgb texel = {linear[from[0]], linear[from[1]], linear[from[2]]};
        kiln_srgb_bytes(&srgb, kiln_print_color(print, texel), texels);
        if (channels == 4)
            texels[3] = from[3];
    }
}

bool kiln_print_encode(kiln_context *ctx, kiln_print *print)
{
    const kiln_picture *picture = print->picture;
    if (!print->is_toned && !picture->is_merged && is_png_or_jpeg(picture->map.texture)) {
        print->file = picture->map.texture->file;
        print->file_size = picture->map.texture->file_size;
        return true;
    }
    const int width = picture->image.width, height = picture->image.height;
    const int channels = picture->paint.opacity_map.texture ? 4 : 3;
    const size_t count = (size_t)width * (size_t)height;
    uint8_t *texels;
    if (!KILN_NEW(ctx, texels, count * (size_t)channels))
        return false;
    fill_texels(print, count, channels, texels);
    kiln_bytes file;
    const bool encoded = kiln_texels_encode(ctx, (kiln_texels){width, height, channels, texels},
                                            JPEG_QUALITY, &file);
    kiln_free(texels);
    print->file = print->encoded = file.data;
    print->file_size = file.size;
    return encoded;
}
