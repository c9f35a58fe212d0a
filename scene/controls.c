#include "scene/controls.h"

#include "base/memory.h"

kiln_controls kiln_controls_within(kiln_controls own, kiln_controls outer)
{
    return (kiln_controls){(float)kiln_clamp(kiln_texel_scale(own) * kiln_texel_scale(outer),
                                             KILN_LEAST_TEXEL_SCALE, KILN_MOST_TEXEL_SCALE),
                           own.casts_no_shadow || outer.casts_no_shadow,
                           own.is_shadow_only || outer.is_shadow_only};
}

bool kiln_controls_set(kiln_context *ctx, kiln_model *model, uint32_t name, kiln_controls controls)
{
    if (!kiln_controls_are_set(controls))
        return true;
    while (model->control_count <= name)
        if (!KILN_PUSH(ctx, model->controls, model->control_count, (kiln_controls){0}))
            return false;
    model->controls[name] = controls;
    return true;
}
