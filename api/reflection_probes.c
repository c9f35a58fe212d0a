#include "kiln/reflection_probes.h"

#include "base/memory.h"
#include "io/write_probes.h"
#include "measure/engine/reflection_probes.h"
#include "measure/probes.h"

kiln_status kiln_reflection_probes_check(kiln_context *ctx, const kiln_scene *scene,
                                         kiln_quality quality,
                                         const kiln_reflection_probe_options *options)
{
    kiln_enter(ctx);
    const kiln_reflection_probe_options chosen =
        options ? *options : (kiln_reflection_probe_options){0};
    return kiln_leave(ctx, kiln_reflection_probe_options_check(ctx, &chosen) &&
                               kiln_quality_check(ctx, quality) &&
                               kiln_scene_check_3d(ctx, scene) &&
                               kiln_reflection_probes_foresee(ctx, scene, quality, &chosen));
}

kiln_status kiln_reflection_probes_make(kiln_context *ctx, const kiln_solution *solution,
                                        const kiln_reflection_probe_options *options,
                                        kiln_reflection_probes **out)
{
    kiln_enter(ctx);
    const kiln_reflection_probe_options chosen =
        options ? *options : (kiln_reflection_probe_options){0};
    const bool ok = KILN_NEW(ctx, *out, 1) && kiln_reflection_probe_options_check(ctx, &chosen) &&
                    kiln_reflection_probes_bake(ctx, solution, &chosen, *out);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_reflection_probes_free);
}

void kiln_reflection_probes_free(kiln_reflection_probes *probes)
{
    if (!probes)
        return;
    for (size_t i = 0; i < probes->count; i++) {
        kiln_reflection_probe *probe = &probes->items[i];
        for (size_t layer = 0; probe->panoramas && layer <= probes->group_count; layer++)
            kiln_image_free(probe->panoramas[layer]);
        kiln_free(probe->panoramas);
        kiln_free(probe->name);
    }
    kiln_image_free(probes->sky);
    kiln_free(probes->items);
    kiln_free(probes);
}

kiln_status kiln_reflection_probes_write(kiln_context *ctx, const kiln_reflection_probes *probes,
                                         const char *path, kiln_outputs *outputs)
{
    kiln_enter(ctx);
    kiln_outputs *set = kiln_output_begin(ctx, outputs, NULL);
    const bool written = set && kiln_stage(ctx, "writing", 1) &&
                         kiln_write_reflection_probes(ctx, probes, set, path);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}
