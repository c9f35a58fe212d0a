#include "image/texture.h"

#include "base/memory.h"

enum { ENCODING_STEPS = 4095 }; /* finer than the darkest step of 8-bit sRGB, 1 / 3295 */
enum { MEAN_SAMPLES = 4096 };

static const uint8_t *texel_at(const kiln_texture_level *level, int x, int y)
{
    return level->rgba + 4 * ((size_t)y * (size_t)level->width + (size_t)x);
}

static kiln_rgb linear_color(const kiln_texture *texture, const uint8_t *texel)
{
    const float *linear = texture->linear;
    return (kiln_rgb){linear[texel[0]], linear[texel[1]], linear[texel[2]]};
}

/* Colours are weighed by their alpha, so that what lies under a hole does not bleed out of it.
 * The small excess leaves a plain average where everything is transparent. */
static float coverage(const uint8_t *texel)
{
    return (float)texel[3] + 1e-3f;
}

/* Averages, in linear light, the texels of `fine` that lie under texel (x, y) of `coarse`. */
static void shrink_texel(const kiln_texture *texture, const kiln_texture_level *fine,
                         const kiln_texture_level *coarse, int x, int y, const uint8_t *encoded)
{
    const int right = x + 1 == coarse->width ? fine->width : 2 * x + 2;
    const int bottom = y + 1 == coarse->height ? fine->height : 2 * y + 2;
    kiln_rgb sum = {0};
    float weight = 0;
    for (int row = 2 * y; row < bottom; row++)
        for (int column = 2 * x; column < right; column++) {
            const uint8_t *texel = texel_at(fine, column, row);
            sum = kiln_rgb_add_scaled(sum, linear_color(texture, texel), coverage(texel));
            weight += coverage(texel);
        }
    sum = kiln_rgb_add(kiln_rgb_scale(sum, ENCODING_STEPS / weight), kiln_grey(0.5f));
    const float alpha = weight / (float)((right - 2 * x) * (bottom - 2 * y)) + 0.5f;
    uint8_t *texel = (uint8_t *)texel_at(coarse, x, y);
    texel[0] = encoded[(int)sum.r];
    texel[1] = encoded[(int)sum.g];
    texel[2] = encoded[(int)sum.b];
    texel[3] = (uint8_t)alpha;
}

bool kiln_texture_finish(kiln_context *ctx, kiln_texture *texture)
{
    uint8_t encoded[ENCODING_STEPS + 1];
    for (int i = 0; i <= ENCODING_STEPS; i++)
        encoded[i] = (uint8_t)lroundf(255 * kiln_srgb_encode((float)i / ENCODING_STEPS));
    for (int i = 0; i < 256; i++)
        texture->linear[i] = kiln_srgb_decode((float)i / 255);

    kiln_texture_level *fine = texture->levels;
    uint8_t alpha = 255, color = 0, hue = 0;
    for (size_t i = 0; i < 4 * (size_t)fine->width * (size_t)fine->height; i += 4) {
        color |= fine->rgba[i] | fine->rgba[i + 1] | fine->rgba[i + 2];
        hue |= (fine->rgba[i] ^ fine->rgba[i + 1]) | (fine->rgba[i] ^ fine->rgba[i + 2]);
        alpha &= fine->rgba[i + 3];
    }
    texture->has_alpha = alpha != 255;
    texture->is_black = color == 0;
    texture->is_grey = hue == 0;

    texture->level_count = 1;
    for (; fine->width * fine->height > 1 && texture->level_count < KILN_TEXTURE_LEVELS; fine++) {
        kiln_texture_level *coarse = &texture->levels[texture->level_count++];
        coarse->width = fine->width > 1 ? fine->width / 2 : 1;
        coarse->height = fine->height > 1 ? fine->height / 2 : 1;
        if (!KILN_NEW(ctx, coarse->rgba, 4 * (size_t)coarse->width * (size_t)coarse->height))
            return false;
        for (int y = 0; y < coarse->height; y++) {
            for (int x = 0; x < coarse->width; x++)
                shrink_texel(texture, fine, coarse, x, y, encoded);
            if (y % 256 == 255 && !kiln_still_wanted(ctx))
                return false;
        }
    }
    return true;
}

static bool copy_without_alpha(kiln_context *ctx, const kiln_texture *texture, bool as_grey,
                               kiln_texture **copy)
{
    if (!KILN_NEW(ctx, *copy, 1))
        return false;
    kiln_texture_level *level = (*copy)->levels;
    *level = texture->levels[0];
    const size_t size = 4 * (size_t)level->width * (size_t)level->height;
    level->rgba = kiln_copy(ctx, level->rgba, size, 1);
    if (!level->rgba || !((*copy)->name = kiln_copy_text(ctx, texture->name)))
        return false;
    for (uint8_t *texel = level->rgba; texel < level->rgba + size; texel += 4) {
        if (as_grey)
            texel[0] = texel[1] = texel[2] =
                (uint8_t)lroundf(kiln_luminance((kiln_rgb){texel[0], texel[1], texel[2]}));
        texel[3] = 255;
    }
    return kiln_texture_finish(ctx, *copy);
}

bool kiln_texture_make_grey(kiln_context *ctx, const kiln_texture *texture, kiln_texture **grey)
{
    return copy_without_alpha(ctx, texture, true, grey);
}

bool kiln_texture_make_opaque(kiln_context *ctx, const kiln_texture *texture, kiln_texture **opaque)
{
    return copy_without_alpha(ctx, texture, false, opaque);
}

void kiln_texture_free(kiln_texture *texture)
{
    if (!texture)
        return;
    for (int i = 0; i < KILN_TEXTURE_LEVELS; i++)
        kiln_free(texture->levels[i].rgba);
    kiln_free(texture->file);
    kiln_free(texture->name);
    kiln_free(texture);
}

/* The two texels of a row of `size` that lie about `at`, and the weight of the second. */
static float straddle(float at, int size, kiln_wrap wrap, int texels[2])
{
    const bool clamp = wrap != KILN_WRAP_REPEAT;
    if (wrap == KILN_WRAP_MIRROR)
        at = fabsf(at - 2 * floorf(at / 2 + 0.5f));
    const float inside = (float)kiln_clamp(clamp ? at : at - floorf(at), 0, 1);
    const float position = inside * (float)size + 0.5f;
    const int after = (int)position;
    texels[0] = after > 0 ? after - 1 : clamp ? 0 : size - 1;
    texels[1] = after < size ? after : clamp ? size - 1 : 0;
    return position - (float)after;
}

typedef struct {
    const uint8_t *texels[4];
    float weights[4];
} bilinear;

static bilinear bilinear_at(const kiln_texture_level *level, kiln_uv at,
                            kiln_texture_sampler sampler)
{
    int x[2], y[2];
    float s = straddle(at.u, level->width, sampler.wrap_u, x);
    float t = straddle(1 - at.v, level->height, sampler.wrap_v, y);
    if (sampler.is_nearest) {
        s = s >= 0.5f;
        t = t >= 0.5f;
    }
    return (bilinear){{texel_at(level, x[0], y[0]), texel_at(level, x[1], y[0]),
                       texel_at(level, x[0], y[1]), texel_at(level, x[1], y[1])},
                      {(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t}};
}

static kiln_rgb level_color(const kiln_texture *texture, int level, kiln_uv at,
                            kiln_texture_sampler sampler)
{
    const bilinear taps = bilinear_at(&texture->levels[level], at, sampler);
    kiln_rgb sum = {0};
    float total = 0;
    for (int i = 0; i < 4; i++) {
        const float weight = taps.weights[i] * coverage(taps.texels[i]);
        sum = kiln_rgb_add_scaled(sum, linear_color(texture, taps.texels[i]), weight);
        total += weight;
    }
    return (kiln_rgb){sum.r / total, sum.g / total, sum.b / total};
}

kiln_rgb kiln_texture_color(const kiln_texture *texture, kiln_uv at, float width,
                            kiln_texture_sampler sampler)
{
    const kiln_texture_level *finest = texture->levels;
    const float texels = width * sqrtf((float)finest->width * (float)finest->height);
    if (!(texels > 1))
        return level_color(texture, 0, at, sampler);
    sampler.is_nearest = false;
    const float depth = log2f(texels);
    if (depth >= (float)(texture->level_count - 1))
        return level_color(texture, texture->level_count - 1, at, sampler);
    const int level = (int)depth;
    const kiln_rgb fine = level_color(texture, level, at, sampler);
    const kiln_rgb coarse = level_color(texture, level + 1, at, sampler);
    return kiln_rgb_add_scaled(fine, kiln_rgb_sub(coarse, fine), depth - (float)level);
}

kiln_rgb kiln_texture_mean(const kiln_texture *texture)
{
    return linear_color(texture, texture->levels[texture->level_count - 1].rgba);
}

float kiln_texture_channel(const kiln_texture *texture, kiln_uv at, int channel,
                           kiln_texture_sampler sampler)
{
    const bilinear taps = bilinear_at(texture->levels, at, sampler);
    /* Summing differences keeps a uniform region exact: a solid part of a mask leaks nothing. */
    const int first = taps.texels[0][channel];
    float sum = (float)first;
    for (int i = 1; i < 4; i++)
        sum += taps.weights[i] * (float)(taps.texels[i][channel] - first);
    return (float)kiln_clamp(sum / 255, 0, 1);
}

float kiln_texture_channel_mean(const kiln_texture *texture, int channel)
{
    const kiln_texture_level *level = texture->levels;
    const uint64_t texels = (uint64_t)level->width * (uint64_t)level->height;
    const uint64_t count = texels < MEAN_SAMPLES ? texels : MEAN_SAMPLES;
    uint64_t sum = 0;
    /* Steps of a large prime meet no texel twice, and fall in with no rows or columns. */
    for (uint64_t i = 0; i < count; i++)
        sum += level->rgba[4 * (i * 2654435761u % texels) + channel];
    return (float)((double)sum / (255.0 * (double)count));
}
