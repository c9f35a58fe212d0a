#include "measure/point_paths.h"

#include "tracer/wavefront/paths.h"

#include <string.h>

static void shade_as_solved(kiln_wavefront *wave, const kiln_path_state *path,
                            const kiln_surface *surface)
{
    const kiln_solution *solution = wave->renderer->solution;
    const kiln_material *material = surface->material;
    kiln_surface plain = *surface;
    if (solution)
        plain.albedo = kiln_rgb_min(
            plain.albedo, kiln_grey(solution->albedo_caps[material - solution->scene->materials]));
    if (material->bump_map.texture)
        plain.point = kiln_hit_point(&wave->renderer->world, plain.hit);
    kiln_integrator_path.shade(wave, path, &plain);
}

void kiln_point_paths_start(const kiln_renderer *renderer, const kiln_shading_point *point,
                            kiln_rgb albedo, kiln_point_paths *paths)
{
    static const kiln_integrator as_solved = {.shade = shade_as_solved, .is_exact = true};
    static const kiln_material diffuse = {.kind = KILN_MATERIAL_DIFFUSE};
    *paths = (kiln_point_paths){.wave = {.renderer = renderer, .integrator = &as_solved},
                                .start = {.point = *point, .material = &diffuse, .albedo = albedo}};
}

const kiln_rgb *kiln_point_paths_trace(kiln_point_paths *paths, const kiln_pixel_sample *samples,
                                       size_t count)
{
    kiln_wavefront *wave = &paths->wave;
    kiln_path_state path = {.ray.direction = kiln_scale(paths->start.point.geometric_normal, -1),
                            .throughput = kiln_grey(1),
                            .eta_scale = 1};
    memset(wave->radiance, 0, sizeof wave->radiance);
    for (path.slot = 0; path.slot < count; path.slot++) {
        path.sample = samples[path.slot];
        kiln_integrator_path.shade(wave, &path, &paths->start);
    }
    kiln_wavefront_run(wave);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(kiln_rgb_mean(wave->radiance[i])))
            wave->radiance[i] = kiln_grey(0);
    return wave->radiance;
}
