#include "kiln/probe.h"

#include "base/memory.h"
#include "image/lux_scale.h"
#include "io/tables/points.h"
#include "measure/plan.h"
#include "measure/probes.h"
#include "measure/rooms/rooms.h"
#include "measure/rooms/work_plane.h"
#include "measure/traced_probes.h"
#include "measure/verify/verify.h"

void kiln_probes_free(kiln_probes *probes)
{
    if (probes) {
        for (size_t i = 0; probes->names && i < probes->count; i++)
            kiln_free(probes->names[i]);
        kiln_free(probes->names);
        kiln_free(probes->grid.cells);
        kiln_room_list_clear(&probes->grid.rooms);
        kiln_free(probes->items);
    }
    kiln_free(probes);
}

kiln_status kiln_probes_read(kiln_context *ctx, const char *path, kiln_probes **out)
{
    kiln_enter(ctx);
    const bool ok = KILN_NEW(ctx, *out, 1) && kiln_stage(ctx, "reading points", 1) &&
                    kiln_points_read(ctx, path, *out);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_probes_free);
}

static bool check_grid(kiln_context *ctx, const kiln_grid_options *options)
{
    if (options->has_border && !(options->border >= 0 && options->border <= KILN_MAX_COORDINATE))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "--border: found %g; it must be from 0 to %g",
                         options->border, KILN_MAX_COORDINATE);
    if (options->outdoors && (options->has_border || options->floor_count > 0))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--outdoors covers all the ground, so it takes no floors and no border");
    return (fabs(options->height) <= KILN_MAX_COORDINATE && options->spacing >= 0 &&
            options->spacing <= KILN_MAX_COORDINATE) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT,
                     "--grid: found a height of %g and a spacing of %g; the spacing must be "
                     "positive, and both within %g",
                     options->height, options->spacing, KILN_MAX_COORDINATE);
}

static kiln_status lay_out(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_solution *solution, const kiln_grid_options *options,
                           kiln_probes **out)
{
    kiln_enter(ctx);
    kiln_world world = {0};
    const bool ok = KILN_NEW(ctx, *out, 1) && check_grid(ctx, options) &&
                    kiln_probe_world_open(ctx, scene, solution, &world) &&
                    kiln_work_plane_lay_out(ctx, &world, options, *out);
    kiln_world_free(&world);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_probes_free);
}

kiln_status kiln_probes_lay_out(kiln_context *ctx, const kiln_solution *solution,
                                const kiln_grid_options *options, kiln_probes **out)
{
    return lay_out(ctx, solution->scene, solution, options, out);
}

kiln_status kiln_probes_lay_out_in_scene(kiln_context *ctx, const kiln_scene *scene,
                                         const kiln_grid_options *options, kiln_probes **out)
{
    return lay_out(ctx, scene, NULL, options, out);
}

static void name_unit(const kiln_scene *scene, kiln_probes *probes)
{
    const kiln_sky_facts sky = kiln_scene_sky(scene);
    probes->is_relative = !sky.is_in_lux;
    probes->daylight_factor_lux = sky.daylight_factor_lux;
}

kiln_status kiln_probes_measure(kiln_context *ctx, const kiln_solution *solution,
                                const kiln_probe_options *options, kiln_probes *probes)
{
    kiln_enter(ctx);
    const kiln_probe_options chosen = options ? *options : (kiln_probe_options){0};
    name_unit(solution->scene, probes);
    return kiln_leave(ctx, kiln_quality_check(ctx, chosen.quality) &&
                               kiln_probes_check(ctx, probes) &&
                               kiln_probes_light(ctx, solution, chosen, probes));
}

kiln_status kiln_probes_trace(kiln_context *ctx, const kiln_scene *scene,
                              const kiln_probe_options *options, kiln_probes *probes)
{
    kiln_enter(ctx);
    const kiln_probe_options chosen = options ? *options : (kiln_probe_options){0};
    name_unit(scene, probes);
    const bool ok =
        kiln_quality_check(ctx, chosen.quality) &&
        (chosen.samples == 0 || (chosen.samples >= 2 && chosen.samples <= KILN_MAX_SAMPLES) ||
         kiln_fail(ctx, KILN_ERR_ARGUMENT, "--samples: found %d; it must be from 2 to %d",
                   chosen.samples, KILN_MAX_SAMPLES)) &&
        kiln_probes_check(ctx, probes) && kiln_traced_probes_light(ctx, scene, chosen, probes);
    return kiln_leave(ctx, ok);
}

kiln_probe_summary kiln_probes_summary(const kiln_probes *probes)
{
    return kiln_probes_summarise(probes);
}

kiln_status kiln_probes_write(kiln_context *ctx, const kiln_probes *probes, const char *path,
                              kiln_outputs *outputs)
{
    kiln_enter(ctx);
    kiln_outputs *set = kiln_output_begin(ctx, outputs, NULL);
    kiln_output *file =
        set && kiln_stage(ctx, "writing", 1) ? kiln_output_open(ctx, set, path) : NULL;
    const bool written = file && kiln_points_write(ctx, probes, file);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}

static kiln_image *draw_plan(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                             const kiln_probes *probes, const kiln_lux_range *range)
{
    const kiln_lux_range chosen = range ? *range : (kiln_lux_range){0};
    const bool ok = (probes->grid.rooms.count ||
                     kiln_fail(ctx, KILN_ERR_ARGUMENT, "only a work plane has a plan")) &&
                    kiln_lux_range_check(ctx, &chosen);
    return ok ? kiln_false_color_plan(ctx, scene, mesh, probes, &chosen) : NULL;
}

kiln_status kiln_probes_plan(kiln_context *ctx, const kiln_solution *solution,
                             const kiln_probes *probes, const kiln_lux_range *range,
                             kiln_image **out)
{
    kiln_enter(ctx);
    *out = draw_plan(ctx, solution->scene, &solution->mesh, probes, range);
    return kiln_leave(ctx, *out != NULL);
}

kiln_status kiln_probes_plan_in_scene(kiln_context *ctx, const kiln_scene *scene,
                                      const kiln_probes *probes, const kiln_lux_range *range,
                                      kiln_image **out)
{
    kiln_enter(ctx);
    kiln_mesh mesh = {0};
    *out = kiln_probe_scene_repair(ctx, scene, &mesh) ? draw_plan(ctx, scene, &mesh, probes, range)
                                                      : NULL;
    kiln_mesh_free(&mesh);
    return kiln_leave(ctx, *out != NULL);
}

kiln_status kiln_verify(kiln_context *ctx, const kiln_solution *solution, const kiln_probes *points,
                        uint64_t seed, kiln_verdict *verdict)
{
    kiln_enter(ctx);
    *verdict = (kiln_verdict){0};
    kiln_renderer renderer = {.solution = solution};
    const bool ok = (!points || kiln_probes_check(ctx, points)) &&
                    kiln_probe_world_open(ctx, solution->scene, solution, &renderer.world) &&
                    kiln_verify_solution(ctx, &renderer, points, seed,
                                         kiln_verify_budget(solution, points), verdict);
    kiln_world_free(&renderer.world);
    return kiln_leave(ctx, ok);
}
