/* An 8-bit image with its mipmaps. Coordinates are OBJ's: v runs upward. */
#pragma once

#include "base/color.h"
#include "base/context.h"
#include "base/vec.h"

enum { KILN_TEXTURE_LEVELS = 16 };

typedef struct {
    int width, height;
    uint8_t *rgba; /* rows from the top; colour in sRGB */
} kiln_texture_level;

typedef struct {
    char *name;
    uint8_t *file; /* a PNG or JPEG of level 0 with no metadata, for exports to embed; or NULL */
    size_t file_size;
    bool has_alpha; /* some texel is not opaque */
    bool is_black;  /* every texel is */
    bool is_grey;   /* likewise */
    int level_count;
    kiln_texture_level levels[KILN_TEXTURE_LEVELS];
    float linear[256]; /* the linear value of each sRGB byte */
} kiln_texture;

typedef enum { KILN_WRAP_REPEAT, KILN_WRAP_CLAMP, KILN_WRAP_MIRROR, KILN_WRAPS } kiln_wrap;

/* How a texture is read. All zeros repeats it both ways, and blends its texels. */
typedef struct {
    uint8_t wrap_u, wrap_v; /* each a kiln_wrap */
    bool is_nearest;        /* magnified texels keep their edges */
} kiln_texture_sampler;

#define KILN_REPEATED ((kiln_texture_sampler){KILN_WRAP_REPEAT, KILN_WRAP_REPEAT, false})
#define KILN_CLAMPED ((kiln_texture_sampler){KILN_WRAP_CLAMP, KILN_WRAP_CLAMP, false})

enum { KILN_TEXTURE_SAMPLERS = 2 * KILN_WRAPS * KILN_WRAPS };

/* Each sampler has a number of its own, below KILN_TEXTURE_SAMPLERS. */
static inline int kiln_texture_sampler_number(kiln_texture_sampler sampler)
{
    return (sampler.is_nearest * KILN_WRAPS + sampler.wrap_v) * KILN_WRAPS + sampler.wrap_u;
}

static inline bool kiln_texture_samplers_agree(kiln_texture_sampler a, kiln_texture_sampler b)
{
    return kiln_texture_sampler_number(a) == kiln_texture_sampler_number(b);
}

/* Makes the mipmaps and sets the other fields, once level 0 is in place. */
bool kiln_texture_finish(kiln_context *ctx, kiln_texture *texture);

/* Makes *grey, for the caller to free after failure too: an opaque copy with the luma of each
 * texel's bytes, as suits a mask. */
bool kiln_texture_make_grey(kiln_context *ctx, const kiln_texture *texture, kiln_texture **grey);

/* The same for a copy that keeps the colours, and drops the alpha. */
bool kiln_texture_make_opaque(kiln_context *ctx, const kiln_texture *texture,
                              kiln_texture **opaque);

/* Frees the struct too. */
void kiln_texture_free(kiln_texture *texture);

/* Linear colour, averaged over about `width` in texture coordinates; 0 reads the finest level. */
kiln_rgb kiln_texture_color(const kiln_texture *texture, kiln_uv at, float width,
                            kiln_texture_sampler sampler);

/* The linear colour of the whole image, less its holes. */
kiln_rgb kiln_texture_mean(const kiln_texture *texture);

/* One channel (0 to 3) as plain data from 0 to 1, from the finest level. */
float kiln_texture_channel(const kiln_texture *texture, kiln_uv at, int channel,
                           kiln_texture_sampler sampler);

/* The mean of that over the image, as estimated from a few thousand texels. */
float kiln_texture_channel_mean(const kiln_texture *texture, int channel);
