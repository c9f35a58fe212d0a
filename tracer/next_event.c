#include "tracer/next_event.h"

#include "light/sources/sky.h"

#define SMALLEST_SUN 1e-6
#define WIDEST_GLINT 0.25
#define SHARED_PIXELS 24 /* how far one light cut is shared */
#define SHARED_SLACK 0.1

enum { EXACT_CUT_NODES = 8 };

static void choose_lamps(const kiln_wavefront *wave, const kiln_receiver_bounds *bounds,
                         kiln_light_cut *cut)
{
    kiln_light_cut_choose(&wave->renderer->world.lamps, bounds->centre, bounds->radius,
                          bounds->normal, bounds->slack,
                          bounds->radius > 0 ? KILN_MOST_CUT_NODES : EXACT_CUT_NODES, cut);
}

void kiln_wavefront_choose_lights(kiln_wavefront *wave, const kiln_surface *surface)
{
    const kiln_shading_point *point = &surface->point;
    kiln_receiver_bounds *bounds = &wave->bounds;
    const double reach = wave->integrator->is_exact ? 0 : SHARED_PIXELS * surface->width;
    if (wave->renderer->world.lamps.count == 0 ||
        (bounds->radius < 2 * reach &&
         kiln_distance(bounds->centre, point->position) < bounds->radius &&
         kiln_distance(bounds->normal, point->normal) < bounds->slack))
        return;
    *bounds =
        (kiln_receiver_bounds){point->position, point->normal, reach, reach > 0 ? SHARED_SLACK : 0};
    wave->lamps.source = KILN_SOURCE_LAMPS;
    choose_lamps(wave, bounds, &wave->lamps.lamps);
}

static float power_heuristic(double own, double other)
{
    const double ratio = other / own;
    return (float)(1 / (1 + ratio * ratio));
}

kiln_rgb kiln_bsdf_eval(const kiln_bsdf *bsdf, kiln_vec3 normal, kiln_vec3 direction, double *pdf)
{
    const double lambert = kiln_max(kiln_dot(normal, direction), 0) / KILN_PI;
    double ggx_pdf = 0;
    const double ggx = bsdf->ggx ? kiln_ggx_eval(bsdf->ggx, direction, &ggx_pdf) : 0;
    *pdf = bsdf->diffuse_probability * lambert + bsdf->gloss_probability * ggx_pdf;
    return kiln_rgb_add_scaled(kiln_rgb_scale(bsdf->albedo, (float)lambert), bsdf->gloss,
                               (float)ggx);
}

/* The sun is a disc of this radius on the plane at distance 1, sampled evenly. Its radiance is its
 * irradiance times the pdf. */
static double sun_pdf(const kiln_sky *sky, kiln_vec3 direction, double radius)
{
    const double cosine = kiln_dot(direction, sky->sun);
    const kiln_vec3 off = kiln_cross(direction, sky->sun);
    if (cosine <= 0 || kiln_dot(off, off) > radius * radius * cosine * cosine)
        return 0;
    return 1 / (KILN_PI * radius * radius * cosine * cosine * cosine);
}

static bool sample_sun(const kiln_scene *scene, kiln_pair at, kiln_mis_sample *light)
{
    const kiln_sky *sky = &scene->sky;
    const kiln_frame frame = kiln_frame_about(sky->sun);
    const kiln_vec3 direction = kiln_sun_direction(sky, &frame, at.u, at.v);
    *light = (kiln_mis_sample){direction, INFINITY,
                               sun_pdf(sky, direction, kiln_max(sky->sun_radius, SMALLEST_SUN)),
                               sky->sun_irradiance};
    return light->pdf > 0;
}

static kiln_mis_sample sample_sky(const kiln_scene *scene, kiln_pair at)
{
    const kiln_sky_sample sky = kiln_sky_draw(scene, at.u, at.v);
    return (kiln_mis_sample){sky.direction, INFINITY, sky.pdf,
                             kiln_rgb_scale(sky.excess, (float)(1 / sky.pdf))};
}

static double lamp_pdf(const kiln_lamp *lamp, double probability, kiln_vec3 direction,
                       double distance)
{
    return probability * distance * distance / (lamp->area * -kiln_dot(direction, lamp->normal));
}

/* A point lamp is a delta light, which BSDF sampling cannot find, so its pdf is infinite. */
static bool sample_point(const kiln_world *world, const kiln_point_lamp *lamp, double probability,
                         kiln_vec3 from, kiln_mis_sample *light)
{
    const kiln_vec3 path = kiln_sub(lamp->position, from), direction = kiln_unit(path);
    const kiln_rgb intensity = kiln_point_lamp_toward(lamp, kiln_scale(direction, -1));
    *light = (kiln_mis_sample){
        direction, kiln_length(path) - kiln_point_lamp_gap(world), INFINITY,
        kiln_rgb_scale(intensity, (float)(1 / (kiln_dot(path, path) * probability)))};
    return light->distance > 0 && kiln_rgb_peak(intensity) > 0;
}

static bool sample_lamp(const kiln_wavefront *wave, kiln_vec3 from, kiln_pair at,
                        kiln_mis_sample *light)
{
    const kiln_world *world = &wave->renderer->world;
    double probability;
    const kiln_lamp *lamp =
        kiln_light_cut_sample(&world->lamps, &wave->lamps.lamps, &at.u, &probability);
    if (lamp->point)
        return sample_point(world, lamp->point, probability, from, light);
    const kiln_uv on_lamp = kiln_sample_triangle(at.u, at.v);
    const kiln_vec3 target = kiln_add_scaled(kiln_interpolate(lamp->corners, on_lamp), lamp->normal,
                                             2 * world->ray_offset);
    light->distance = kiln_distance(target, from);
    light->direction = kiln_scale(kiln_sub(target, from), 1 / light->distance);
    if (!(kiln_dot(light->direction, lamp->normal) < 0))
        return false;
    light->pdf = lamp_pdf(lamp, probability, light->direction, light->distance);
    const kiln_material *material = kiln_face_material(world->scene, lamp->face);
    const kiln_uv uv =
        kiln_face_uv(&world->scene->model, lamp->face, kiln_interpolate_uv(lamp->at, on_lamp));
    light->light = kiln_rgb_scale(kiln_material_emission(material, uv, 0),
                                  (float)(kiln_material_opacity(material, uv) / light->pdf));
    return true;
}

size_t kiln_next_event_sample(const kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_shading_point *point,
                              kiln_mis_sample lights[KILN_MOST_MIS_SAMPLES])
{
    const kiln_scene *scene = wave->renderer->world.scene;
    const kiln_sample sample = path->sample;
    size_t count = 0;
    if (kiln_sun_shines(scene))
        count += sample_sun(scene, kiln_sample_pair(sample, KILN_USE_SUN), &lights[count]);
    if (wave->lamps.lamps.count > 0)
        count += sample_lamp(wave, point->position, kiln_sample_pair(sample, KILN_USE_LAMPS),
                             &lights[count]);
    if (kiln_sky_has_excess(scene))
        lights[count++] = sample_sky(scene, kiln_sample_pair(sample, KILN_USE_SKY));
    return count;
}

void kiln_next_event_add(kiln_wavefront *wave, const kiln_path_state *path,
                         const kiln_shading_point *point, const kiln_mis_sample *light,
                         kiln_rgb reflected)
{
    if (!(kiln_rgb_peak(reflected) > 0))
        return;
    kiln_ray ray = {kiln_ray_origin(&wave->renderer->world, point, light->direction),
                    light->direction, light->distance * (1 - 1e-6), kiln_sample_bits(path->sample)};
    if (isfinite(light->distance) && kiln_dot(light->direction, point->geometric_normal) <= 0) {
        const kiln_vec3 target = kiln_add_scaled(point->position, ray.direction, ray.tmax);
        ray.tmax = kiln_distance(target, ray.origin);
        ray.direction = kiln_unit(kiln_sub(target, ray.origin));
    }
    kiln_wavefront_add_shadowed(wave, path, &ray, kiln_rgb_mul(reflected, light->light));
}

void kiln_next_event_estimate(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_shading_point *point, const kiln_bsdf *bsdf)
{
    kiln_mis_sample lights[KILN_MOST_MIS_SAMPLES];
    const size_t count = kiln_next_event_sample(wave, path, point, lights);
    for (const kiln_mis_sample *light = lights; light < lights + count; light++) {
        double bsdf_pdf;
        const kiln_rgb reflected = kiln_bsdf_eval(bsdf, point->normal, light->direction, &bsdf_pdf);
        kiln_next_event_add(wave, path, point, light,
                            kiln_rgb_scale(reflected, power_heuristic(light->pdf, bsdf_pdf)));
    }
}

kiln_rgb kiln_emitted_radiance(const kiln_wavefront *wave, const kiln_path_state *path,
                               const kiln_surface *surface)
{
    const kiln_rgb radiance =
        kiln_material_emission(surface->material, surface->uv, surface->uv_width);
    const kiln_lamps *lamps = &wave->renderer->world.lamps;
    const kiln_mis_state *mis = &path->mis;
    const uint32_t lamp = lamps->of_element[surface->hit.side / 2];
    if (mis->pdf == 0 || lamp == KILN_NONE)
        return radiance;
    kiln_light_cut cut;
    choose_lamps(wave, &mis->bounds, &cut);
    const double probability = kiln_light_cut_pmf(lamps, &cut, lamp);
    if (probability == 0)
        return radiance;
    return kiln_rgb_scale(
        radiance,
        power_heuristic(mis->pdf, lamp_pdf(&lamps->lamps[lamp], probability, path->ray.direction,
                                           mis->length + surface->hit.distance)));
}

/* In a curved mirror the sun is a speck that few of a pixel's samples find. Spread over the
 * pixel's cone, it gives the same light with less noise. */
static kiln_rgb sun_radiance(const kiln_wavefront *wave, const kiln_path_state *path)
{
    const kiln_sky *sky = &wave->renderer->world.scene->sky;
    double radius = kiln_max(sky->sun_radius, SMALLEST_SUN);
    if (path->mis.pdf == 0 && !wave->integrator->is_exact)
        radius = kiln_max(radius, kiln_min(path->spread / 2 + path->blur, WIDEST_GLINT));
    const double pdf = sun_pdf(sky, path->ray.direction, radius);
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
