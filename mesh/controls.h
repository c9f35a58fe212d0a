/* What a user asks of one object, from a scene file or a glTF node. All zeros ask nothing. */
#pragma once

#include <stdbool.h>

#define KILN_LEAST_TEXEL_SCALE 0.01
#define KILN_MOST_TEXEL_SCALE 100.0

typedef struct {
    float texel_scale;    /* on the density of its lightmap; 0 is 1 */
    bool casts_no_shadow; /* the eye meets it, and light does not */
    bool is_shadow_only;  /* light meets it, and the eye does not */
} kiln_controls;

static inline float kiln_texel_scale(kiln_controls controls)
{
    return controls.texel_scale > 0 ? controls.texel_scale : 1;
}

static inline bool kiln_controls_are_set(kiln_controls controls)
{
    return kiln_texel_scale(controls) != 1 || controls.casts_no_shadow || controls.is_shadow_only;
}
