#include "solver/importance/focus.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "kiln/probe.h"
#include "light/specular.h"
#include "solver/importance/sensors.h"
#include "visibility/pixel_ray.h"

#define LEAST_SHARE 0.02f /* of a viewer's importance */
#define WIDEST_FOV 60     /* of those that framing chooses */

enum { SIGHT_LINES = 1024 };

static size_t place_probes(const kiln_world *world, const kiln_probes *probes,
                           kiln_shading_point *points)
{
    const kiln_model *model = &world->scene->model;
    size_t count = 0;
    for (const kiln_probe *probe = probes->items; probe < probes->items + probes->count; probe++) {
        const kiln_vec3 position = kiln_sub(kiln_vec3_from(probe->position), model->origin);
        const kiln_vec3 normal = kiln_unit(kiln_vec3_from(probe->normal));
        /* Measuring will refuse the others. */
        if (kiln_length(position) <= 2 * KILN_MAX_COORDINATE && kiln_length(normal) > 0)
            points[count++] = kiln_point_in_air(
                kiln_add_scaled(position, normal,
                                KILN_PROBE_ROUNDING * kiln_tolerance_at(model, position)),
                normal);
    }
    return count;
}

/* The surfaces that lines of sight end on, by way of mirrors and glass. */
static size_t place_in_view(const kiln_world *world, const kiln_render_options *picture,
                            kiln_shading_point *points, uint32_t *sides)
{
    kiln_camera camera = picture->camera;
    camera.fov = camera.fov > 0 ? camera.fov : WIDEST_FOV;
    const bool has_size = picture->width > 0 && picture->height > 0;
    const kiln_view view = kiln_view_of(world->scene, &camera, has_size ? picture->width : 16,
                                        has_size ? picture->height : 9);
    kiln_sobol sobol = kiln_sobol_start(0);
    size_t count = 0;
    for (uint32_t line = 0; line < SIGHT_LINES; line++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        kiln_ray ray = {.seed = line};
        kiln_pixel_ray(&world->scene->model, &view, u[0] * view.width, u[1] * view.height,
                       (kiln_vec3){0}, &ray);
        kiln_hit hit;
        kiln_rays_look(world->rays, &ray, 1, &hit);
        kiln_specular_path path = kiln_specular_path_start(&ray, hit);
        path.is_sight = true;
        while (kiln_specular_bounce(world, &path))
            continue;
        if (path.hit.side != KILN_NONE) {
            sides[count] = path.hit.side;
            points[count++] = kiln_hit_point(world, path.hit);
        }
    }
    return count;
}

static bool has_place(kiln_bake_focus focus)
{
    return focus.probes ||
           (focus.picture && focus.picture->camera.has_eye && focus.picture->camera.has_look_at);
}

bool kiln_importance_focus(kiln_context *ctx, const kiln_world *world,
                           const kiln_radiosity *radiosity, kiln_bake_focus focus,
                           kiln_importance *importance)
{
    if (!has_place(focus))
        return true;
    const size_t patch_count = radiosity->patches.count;
    uint32_t sides[SIGHT_LINES];
    kiln_shading_point *points = NULL;
    kiln_patch_importance *whole =
        kiln_copy(ctx, importance->patches, patch_count, sizeof *importance->patches);
    bool ok = whole && KILN_NEW(ctx, points, focus.probes ? focus.probes->count : SIGHT_LINES);
    if (ok) {
        const kiln_sensors sensors =
            focus.probes
                ? (kiln_sensors){place_probes(world, focus.probes, points), points, NULL}
                : (kiln_sensors){place_in_view(world, focus.picture, points, sides), points, sides};
        ok = kiln_importance_narrow(ctx, world, radiosity, sensors, importance);
    }
    importance->total = 0;
    for (size_t i = 0; ok && i < patch_count; i++) {
        kiln_patch_importance *own = &importance->patches[i];
        own->per_area = (float)kiln_clamp(kiln_max(own->per_area, own->adjoint),
                                          LEAST_SHARE * whole[i].per_area, whole[i].per_area);
        importance->total += own->per_area * radiosity->transport.areas[i];
    }
    kiln_free(points);
    kiln_free(whole);
    return ok;
}
