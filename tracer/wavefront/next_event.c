#include "tracer/wavefront/next_event.h"

#include "light/sources/sky.h"

#define WIDEST_GLINT 0.25
#define SHARED_PIXELS 24 /* how far one light cut is shared */
#define SHARED_SLACK 0.1
#define CLOSE_PIXELS 4 /* and one that is narrowed */
#define CLOSE_SLACK 0.02
#define NOTABLE_LAMP 0.03 /* of the light: a lamp that gives less casts no shadow that shows */

static void choose_lamps(const kiln_wavefront *wave, const kiln_receiver_bounds *bounds,
                         kiln_light_sampler *sampler)
{
    const kiln_lamps *lamps = &wave->renderer->world.lamps;
    kiln_lamp_sampler_start(lamps, false, sampler);
    if (bounds->radius > 0)
        kiln_light_cut_choose(lamps, bounds, KILN_MOST_CUT_NODES, false, &sampler->cut);
    else
        kiln_light_cut_for_point(lamps, bounds, &sampler->cut);
}

static bool can_share(const kiln_receiver_bounds *bounds, const kiln_shading_point *point,
                      double reach)
{
    const kiln_receiver_bounds own = kiln_point_bounds(point);
    return bounds->radius <= 2 * reach && kiln_bounds_hold(bounds, &own);
}

void kiln_wavefront_choose_lights(kiln_wavefront *wave, const kiln_surface *surface)
{
    const kiln_shading_point *point = &surface->point;
    kiln_receiver_bounds *bounds = &wave->bounds;
    const double reach = wave->integrator->is_exact ? 0 : SHARED_PIXELS * surface->width;
    if (wave->renderer->world.lamps.count == 0 || can_share(bounds, point, reach))
        return;
    *bounds =
        (kiln_receiver_bounds){point->position, point->normal, reach, reach > 0 ? SHARED_SLACK : 0};
    choose_lamps(wave, bounds, &wave->lamps);
    wave->close.bounds = (kiln_receiver_bounds){0};
}

void kiln_wavefront_narrow_lights(kiln_wavefront *wave, const kiln_surface *surface)
{
    const kiln_shading_point *point = &surface->point;
    const kiln_lamps *lamps = &wave->renderer->world.lamps;
    const double reach = CLOSE_PIXELS * surface->width;
    kiln_wavefront_choose_lights(wave, surface);
    kiln_close_lamps *close = &wave->close;
    if (lamps->count == 0 || can_share(&close->bounds, point, reach))
        return;
    close->bounds = (kiln_receiver_bounds){point->position, point->normal, reach, CLOSE_SLACK};
    kiln_lamp_sampler_start(lamps, true, &close->others);
    close->others.by_solid_angle = true;
    kiln_light_cut_narrow(lamps, &wave->lamps.cut, &close->bounds, &close->others.cut);
    close->point_count =
        wave->renderer->world.scene->point_lamp_count == 0
            ? 0
            : kiln_light_cut_take_points(lamps, NOTABLE_LAMP, &close->others.cut, close->points);
}

static float power_heuristic(double own, double other)
{
    const double ratio = other / own;
    return (float)(1 / (1 + ratio * ratio));
}

size_t kiln_next_event_sample(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_shading_point *point, kiln_source source,
                              bool is_unweighted, unsigned count, kiln_light_sample *lights)
{
    const kiln_world *world = &wave->renderer->world;
    const kiln_receiver_bounds bounds = kiln_point_bounds(point);
    kiln_light_sampler own, *sampler = source != KILN_SOURCE_LAMPS ? &own
                                       : is_unweighted             ? &wave->lamps
                                                                   : &wave->close.others;
    if (sampler == &own ? !kiln_light_sampler_for(world, source, &bounds, &own)
                        : sampler->cut.count == 0)
        return 0;
    sampler->is_weighted = !is_unweighted;
    kiln_light_query queries[KILN_RAY_BATCH];
    for (unsigned i = 0; i < count; i++) {
        const kiln_pair at = kiln_sample_part(path->sample, KILN_USE_LIGHTS + source, i, count);
        queries[i] = (kiln_light_query){point, at.u, at.v};
    }
    return kiln_sample_lights(world, sampler, queries, count, lights);
}

/* No BSDF sample finds such a lamp, so there is no MIS weight. */
void kiln_next_event_bounce_lamps(kiln_wavefront *wave, const kiln_path_state *path,
                                  const kiln_shading_point *point, const kiln_bsdf *bsdf)
{
    const kiln_world *world = &wave->renderer->world;
    const kiln_receiver_bounds bounds = kiln_point_bounds(point);
    const kiln_pair at = kiln_sample_pair(path->sample, KILN_USE_LIGHTS + KILN_SOURCE_COUNT);
    kiln_light_sampler sampler;
    kiln_light_sample light;
    if (kiln_bounce_sampler_for(world, &bounds, &sampler) &&
        kiln_sample_light(world, &sampler, point, at.u, at.v, &light))
        kiln_wavefront_add_light(wave, path, &light,
                                 kiln_bsdf_eval(bsdf, light.direction, &(double){0}),
                                 KILN_LOBE_DIFFUSE);
}

void kiln_next_event_estimate(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_surface *surface, const kiln_bsdf *bsdf)
{
    const kiln_lobe lobe = bsdf->diffuse_probability > 0 ? KILN_LOBE_DIFFUSE : KILN_LOBE_GLOSSY;
    kiln_wavefront_choose_lights(wave, surface);
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_light_sample light;
        if (!kiln_next_event_sample(wave, path, &surface->point, source, true, 1, &light))
            continue;
        double bsdf_pdf;
        const kiln_rgb value = kiln_bsdf_eval(bsdf, light.direction, &bsdf_pdf);
        kiln_wavefront_add_light(wave, path, &light,
                                 kiln_rgb_scale(value, power_heuristic(light.pdf, bsdf_pdf)),
                                 kiln_filtered_lobe(source, lobe));
    }
    if (path->is_diffused && wave->renderer->world.bounce_lamps.count > 0)
        kiln_next_event_bounce_lamps(wave, path, &surface->point, bsdf);
}

kiln_rgb kiln_emitted_radiance(const kiln_wavefront *wave, const kiln_path_state *path,
                               const kiln_surface *surface)
{
    const kiln_rgb radiance =
        kiln_material_emission(surface->material, surface->uv, surface->uv_width);
    const kiln_lamps *lamps = &wave->renderer->world.lamps;
    const kiln_mis_state *mis = &path->mis;
    const uint32_t lamp = kiln_lamp_at(lamps, surface->hit.side / 2, surface->hit.at);
    if (mis->pdf == 0 || lamp == KILN_NONE)
        return radiance;
    kiln_light_sampler sampler;
    choose_lamps(wave, &mis->bounds, &sampler);
    const double probability = kiln_light_cut_pmf(lamps, &sampler.cut, lamp);
    if (probability == 0)
        return radiance;
    const double solid_angle = kiln_lamp_solid_angle(&lamps->lamps[lamp], path->ray.direction,
                                                     1 / (mis->length + surface->hit.distance));
    return kiln_rgb_scale(radiance, power_heuristic(mis->pdf, probability / solid_angle));
}

/* In a curved mirror the sun is a speck that few of a pixel's samples find. Spread over the
 * pixel's cone, it gives the same light with less noise. */
static kiln_rgb sun_radiance(const kiln_wavefront *wave, const kiln_path_state *path)
{
    const kiln_sky *sky = &wave->renderer->world.scene->sky;
    double radius = kiln_sun_radius(sky);
    if (path->mis.pdf == 0 && !wave->integrator->is_exact)
        radius = kiln_max(radius, kiln_min(path->spread / 2 + path->blur, WIDEST_GLINT));
    const double cosine = kiln_dot(path->ray.direction, sky->sun);
    if (kiln_length(kiln_cross(path->ray.direction, sky->sun)) > radius * cosine)
        return kiln_grey(0);
    const double pdf = kiln_sun_pdf(radius, cosine);
    const float share = path->mis.pdf > 0 ? power_heuristic(path->mis.pdf, pdf) : 1;
    return kiln_rgb_scale(sky->sun_irradiance, (float)pdf * share);
}

kiln_rgb kiln_escaped_radiance(const kiln_wavefront *wave, const kiln_path_state *path)
{
    const kiln_scene *scene = wave->renderer->world.scene;
    const kiln_vec3 direction = path->ray.direction;
    const double bsdf_pdf = path->mis.pdf;
    kiln_rgb sky =
        bsdf_pdf > 0 ? kiln_sky_radiance(scene, direction) : kiln_sky_backdrop(scene, direction);
    if (bsdf_pdf > 0 && kiln_sky_has_excess(scene)) {
        const kiln_rgb clamped = kiln_sky_clamped(scene, direction);
        sky = kiln_rgb_add_scaled(clamped, kiln_rgb_sub(sky, clamped),
                                  power_heuristic(bsdf_pdf, kiln_sky_pdf(scene, direction)));
    }
    return kiln_sun_shines(scene) ? kiln_rgb_add(sky, sun_radiance(wave, path)) : sky;
}
