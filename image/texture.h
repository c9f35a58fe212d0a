/* An 8-bit image with its mipmaps. Coordinates are OBJ's: v runs upward, and both repeat. */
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

/* Makes the mipmaps and sets the other fields, once level 0 is in place. */
bool kiln_texture_finish(kiln_context *ctx, kiln_texture *texture);

/* Makes *grey, for the caller to free after failure too: an opaque copy with the luma of each
 * texel's bytes, as suits a mask. */
bool kiln_texture_make_grey(kiln_context *ctx, const kiln_texture *texture, kiln_texture **grey);

/* Frees the struct too. */
void kiln_texture_free(kiln_texture *texture);

/* Linear colour, averaged over about `width` in texture coordinates; 0 is plain bilinear. */
kiln_rgb kiln_texture_color(const kiln_texture *texture, kiln_uv at, float width, bool clamp);

/* The linear colour of the whole image, less its holes. */
kiln_rgb kiln_texture_mean(const kiln_texture *texture);

/* One channel (0 to 3) as plain data from 0 to 1, bilinear: for masks and heights. */
float kiln_texture_channel(const kiln_texture *texture, kiln_uv at, int channel, bool clamp);
