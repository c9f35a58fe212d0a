/* The controls of objects, lamps and groups. */
#include "io/lua/items.h"

kiln_stated_controls kiln_read_controls(const kiln_item *item, kiln_stated_controls controls)
{
    double texel_scale;
    if (kiln_field_number(item, "texel_scale", KILN_LEAST_TEXEL_SCALE, KILN_MOST_TEXEL_SCALE,
                          &texel_scale))
        controls.object.texel_scale = (float)texel_scale;
    bool casts_shadow;
    if (kiln_field_flag(item, "casts_shadow", &casts_shadow))
        controls.object.casts_no_shadow = !casts_shadow;
    kiln_field_flag(item, "shadow_only", &controls.object.is_shadow_only);
    kiln_field_flag(item, "left_out", &controls.is_left_out);
    kiln_field_number(item, "radius", 0, KILN_MAX_COORDINATE, &controls.radius);
    kiln_field_flag(item, "bounce_only", &controls.is_bounce_only);
    return controls;
}
