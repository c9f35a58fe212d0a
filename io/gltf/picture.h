/* An unlit glTF material has one texture. A picture is that texture: a material's colour, emission
 * and opacity maps, merged. */
#pragma once

#include "scene/material.h"

typedef struct {
    /* The picture's colour is this material's albedo plus its emission. */
    kiln_material paint;
    float unit;               /* of an emitter's picture: the radiance that white stands for */
    kiln_map map;             /* how the picture lies on the texture coordinates */
    bool is_merged;           /* if not, the picture is the map's own texture */
    kiln_texture_level image; /* owned if merged */
    float mean, bright;       /* of the texels' largest channels: mean and 95th percentile */
} kiln_picture;

/* Whether a side of the material has any map to show. */
bool kiln_picture_needed(const kiln_material *material, bool emits);

/* Sets all but the image and its statistics. An emitter's picture holds what it reflects of
 * `mean_light` too; for other pictures that is NULL. */
kiln_picture kiln_picture_plan(const kiln_material *material, const kiln_rgb *mean_light);
bool kiln_picture_same(const kiln_picture *a, const kiln_picture *b);
bool kiln_picture_make(kiln_context *ctx, kiln_picture *picture);
void kiln_picture_free(kiln_picture *picture);

/* Linear, and averaged over `width` in the face's texture coordinates. */
kiln_rgb kiln_picture_color(const kiln_picture *picture, kiln_uv uv, float width);
