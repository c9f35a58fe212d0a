/* How radiance becomes a colour on a screen. */
#pragma once

#include <stdbool.h>

typedef enum {
    KILN_TONEMAP_SOFT,     /* linear up to half of white, then a shoulder that keeps the hue */
    KILN_TONEMAP_REINHARD, /* x / (1 + x) on the largest channel */
    KILN_TONEMAP_CLIP,     /* linear, and cut off at white */
} kiln_tonemap;

/* The ends of a false-colour scale; zeros fit it to the light. It is logarithmic if `low` is
 * positive and `high` is 30 times that or more. */
typedef struct {
    double low, high;
} kiln_lux_range;

/* All zeros are the defaults: automatic exposure and the soft shoulder. */
typedef struct {
    bool has_exposure;
    double exposure; /* radiance is multiplied by 2^exposure; from -60 to 60 */
    kiln_tonemap tonemap;
    bool false_color; /* in their place: the illuminance, by a scale of colours */
    kiln_lux_range lux_range;
} kiln_display_options;
