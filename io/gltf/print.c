#include "io/gltf/print.h"

#include "base/memory.h"
#include "scene/display.h"

#include <stb_image_write.h>
#include <string.h>

/* A large opaque print is a JPEG, ten times quicker to make than a PNG and a quarter of its size.
 * Above quality 90, stb keeps the colour at full resolution. */
enum { LARGEST_LOSSLESS = 256 * 256, JPEG_QUALITY = 92 };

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

typedef struct {
    kiln_context *ctx;
    kiln_print *print;
} sink;

static void append(void *user, void *bytes, int size)
{
    const sink *to = user;
    kiln_print *print = to->print;
    if (to->ctx->status != KILN_OK ||
        !KILN_RESERVE(to->ctx, print->encoded, print->file_size + (size_t)size))
        return;
    memcpy(print->encoded + print->file_size, bytes, (size_t)size);
    print->file_size += (size_t)size;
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
    sink to = {ctx, print};
    const bool encoded =
        channels == 4 || count <= LARGEST_LOSSLESS
            ? stbi_write_png_to_func(append, &to, width, height, channels, texels, 0)
            : stbi_write_jpg_to_func(append, &to, width, height, channels, texels, JPEG_QUALITY);
    kiln_free(texels);
    print->file = print->encoded;
    if (!encoded)
        return kiln_fail(ctx, KILN_ERR_MEMORY, "out of memory while encoding a texture");
    return ctx->status == KILN_OK;
}
