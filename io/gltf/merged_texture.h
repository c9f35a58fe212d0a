/* An unlit glTF material has one texture, so a material's colour, emission and opacity maps are
 * merged. */
#pragma once

#include "scene/material.h"

typedef struct {
    /* The merged texture's colour is this material's albedo plus its emission. */
    kiln_material inputs;
    float unit;        /* of an emitter's merged texture: the radiance that white stands for */
    kiln_map map;      /* how the merged texture lies on the texture coordinates */
    bool is_resampled; /* if not, the image is the map's own */
    kiln_texture_level image; /* owned if resampled */
    float mean, bright;       /* of the texels' largest channels: mean and 95th percentile */
} kiln_merged_texture;

/* Whether a side of the material has any map to show. */
bool kiln_merged_texture_needed(const kiln_material *material, bool emits);

/* Sets all but the image and its statistics. An emitter's merged texture holds what it reflects of
 * `mean_light` too; for other merged textures that is NULL. */
kiln_merged_texture kiln_merged_texture_plan(const kiln_material *material,
                                             const kiln_rgb *mean_light);

/* The first in the list that is the same as `plan`, or else `count`. */
uint32_t kiln_merged_texture_find(const kiln_merged_texture *list, size_t count,
                                  const kiln_merged_texture *plan);
bool kiln_merged_texture_make(kiln_context *ctx, kiln_merged_texture *merged);
void kiln_merged_texture_free(kiln_merged_texture *merged);

/* Linear, and averaged over `width` in the face's texture coordinates. */
kiln_rgb kiln_merged_texture_color(const kiln_merged_texture *merged, kiln_uv uv, float width);
