#include "kiln/lightmap.h"

#include "base/memory.h"
#include "solver/lightmap/lightmap.h"

kiln_status kiln_lightmap_check(kiln_context *ctx, const kiln_scene *scene,
                                const kiln_lightmap_options *options)
{
    kiln_enter(ctx);
    return kiln_leave(ctx,
                      kiln_stage(ctx, "charting", 1) && kiln_layout_check(ctx, scene, options));
}

kiln_status kiln_lightmap_make(kiln_context *ctx, const kiln_solution *solution,
                               const kiln_lightmap_options *options, kiln_lightmap **out)
{
    kiln_enter(ctx);
    bool ok = KILN_NEW(ctx, *out, 1);
    if (ok) {
        (*out)->solution = solution;
        ok = kiln_stage(ctx, "unwrapping", 0.6) && kiln_layout_make(ctx, options, *out) &&
             kiln_stage(ctx, "drawing", 1) && kiln_lightmap_draw_light(ctx, *out);
    }
    if (!ok) {
        kiln_lightmap_free(*out);
        *out = NULL;
    }
    return kiln_leave(ctx, ok);
}

const kiln_lightmap_data *kiln_lightmap_contents(const kiln_lightmap *lightmap)
{
    return &lightmap->data;
}
