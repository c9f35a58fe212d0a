#include "light/estimate/direct.h"

#include "light/sources/sky.h"

bool kiln_light_sampler_for(const kiln_world *world, kiln_source source, kiln_vec3 centre,
                            double radius, kiln_vec3 normal, double normal_slack,
                            kiln_light_sampler *sampler)
{
    sampler->source = source;
    sampler->is_unweighted = false;
    if (source == KILN_SOURCE_LAMPS) {
        kiln_light_cut_choose(&world->lamps, centre, radius, normal, normal_slack,
                              KILN_MOST_CUT_NODES, &sampler->lamps);
        return sampler->lamps.count > 0;
    }
    if (source == KILN_SOURCE_SKY)
        return kiln_sky_has_excess(world->scene);
    const kiln_sky *sky = &world->scene->sky;
    sampler->sun = kiln_frame_about(sky->sun);
    return kiln_sun_shines(world->scene) &&
           kiln_dot(normal, sky->sun) + normal_slack + sky->sun_radius > 0;
}

kiln_vec3 kiln_terminator_origin(const kiln_world *world, const kiln_shading_point *point)
{
    const kiln_model *model = &world->scene->model;
    const kiln_uv corner_at[3] = {{0, 0}, {1, 0}, {0, 1}};
    kiln_vec3 corners[3], lifts[3];
    kiln_face_corners(model, point->face, corners);
    const kiln_affine back = point->moved ? kiln_affine_inverse(point->moved) : (kiln_affine){0};
    const kiln_vec3 geometric_normal =
        point->moved ? kiln_affine_normal(&back, point->geometric_normal) : point->geometric_normal;
    for (int i = 0; i < 3; i++) {
        kiln_vec3 normal = kiln_face_normal(model, point->face, corner_at[i], geometric_normal);
        if (point->moved) {
            normal = kiln_affine_normal(point->moved, normal);
            corners[i] = kiln_affine_point(point->moved, corners[i]);
        }
        lifts[i] = kiln_scale(normal,
                              kiln_max(kiln_dot(kiln_sub(corners[i], point->position), normal), 0));
    }
    const kiln_vec3 lift = kiln_interpolate(lifts, point->at);
    const kiln_ray up = {point->position, kiln_unit(lift), kiln_length(lift), 0};
    kiln_hit hit = {0};
    if (up.tmax > world->ray_offset)
        kiln_rays_cast(world->rays, &up, 1, &hit);
    return hit.side == KILN_NONE ? kiln_add(point->position, lift) : point->position;
}

static bool sample_sun(const kiln_world *world, const kiln_light_sampler *sampler,
                       const kiln_shading_point *point, double u, double v,
                       kiln_light_sample *sample)
{
    const kiln_sky *sky = &world->scene->sky;
    const kiln_vec3 direction = kiln_sun_direction(sky, &sampler->sun, u, v);
    const double cosine = kiln_dot(direction, point->normal);
    if (cosine <= 0)
        return false;
    sample->ray = (kiln_ray){kiln_ray_origin(world, point, direction), direction, INFINITY, 0};
    sample->irradiance = kiln_rgb_scale(sky->sun_irradiance, (float)cosine);
    sample->group = world->groups.sun;
    return true;
}

static bool sample_sky(const kiln_world *world, const kiln_shading_point *point, double u, double v,
                       kiln_light_sample *sample)
{
    const kiln_sky_sample sky = kiln_sky_draw(world->scene, u, v);
    const double cosine = kiln_dot(sky.direction, point->normal);
    if (cosine <= 0)
        return false;
    sample->ray =
        (kiln_ray){kiln_ray_origin(world, point, sky.direction), sky.direction, INFINITY, 0};
    sample->irradiance = kiln_rgb_scale(sky.excess, (float)(cosine / sky.pdf));
    sample->group = world->groups.sky;
    return true;
}

/* E = I cos / distance^2 / probability */
static bool sample_point(const kiln_world *world, const kiln_point_lamp *lamp, double probability,
                         const kiln_shading_point *point, kiln_light_sample *sample)
{
    const kiln_rgb irradiance = kiln_point_lamp_irradiance(lamp, point->position, point->normal);
    if (!(kiln_rgb_peak(irradiance) > 0))
        return false;
    const kiln_vec3 origin =
        kiln_ray_origin(world, point, kiln_sub(lamp->position, point->position));
    const kiln_vec3 path = kiln_sub(lamp->position, origin);
    const double tmax = kiln_length(path) * (1 - 1e-6) - kiln_point_lamp_gap(world);
    sample->ray = (kiln_ray){origin, kiln_unit(path), tmax, 0};
    sample->irradiance = kiln_rgb_scale(irradiance, (float)(1 / probability));
    sample->group = (uint32_t)kiln_point_lamp_group(world, lamp);
    sample->lamp_face = KILN_NONE;
    return tmax > 0;
}

/* A place on a lamp. */
typedef struct {
    const kiln_lamp *lamp;
    kiln_uv at;
    double probability; /* of the lamp */
} lamp_spot;

static lamp_spot sample_spot(const kiln_world *world, const kiln_light_sampler *sampler, double u,
                             double v)
{
    lamp_spot spot;
    spot.lamp = kiln_light_cut_sample(&world->lamps, &sampler->lamps, &u, &spot.probability);
    spot.at = kiln_sample_triangle(u, v);
    return spot;
}

/* E = L cos cos' / distance^2 * area / probability */
static inline bool sample_lamp(const kiln_world *world, const kiln_light_sampler *sampler,
                               const kiln_shading_point *point, const lamp_spot *spot,
                               kiln_light_sample *sample)
{
    const kiln_lamp *lamp = spot->lamp;
    if (lamp->point)
        return sample_point(world, lamp->point, spot->probability, point, sample);
    const kiln_vec3 target = kiln_add_scaled(kiln_interpolate(lamp->corners, spot->at),
                                             lamp->normal, 2 * world->ray_offset);
    const kiln_vec3 toward = kiln_sub(target, point->position);
    const double arriving = kiln_dot(toward, point->normal);
    const double leaving = -kiln_dot(toward, lamp->normal);
    if (arriving <= 0 || leaving <= 0)
        return false;
    const double falloff = 1 / kiln_dot(toward, toward);
    const double bsdf_weight =
        sampler->is_unweighted ? 0 : kiln_bsdf_weight(world->lamps.extent[lamp->face] * falloff);
    if (bsdf_weight == 1)
        return false;
    double weight = (1 - bsdf_weight) * arriving * leaving * falloff * falloff *
                    (lamp->area / spot->probability);
    const kiln_material *material = kiln_face_material(world->scene, lamp->face);
    kiln_rgb radiance = material->emission;
    if (material->emission_map.texture || kiln_material_has_alpha(material)) {
        const kiln_uv uv =
            kiln_face_uv(&world->scene->model, lamp->face, kiln_interpolate_uv(lamp->at, spot->at));
        radiance = kiln_material_emission(material, uv, 0);
        weight *= kiln_material_opacity(material, uv);
    }
    const kiln_vec3 origin = kiln_ray_origin(world, point, toward), path = kiln_sub(target, origin);
    const double tmax = kiln_length(path);
    sample->ray = (kiln_ray){origin, kiln_scale(path, 1 / tmax), tmax * (1 - 1e-6), 0};
    sample->irradiance = kiln_rgb_scale(radiance, (float)weight);
    sample->group = (uint32_t)kiln_face_group(world, lamp->face);
    sample->lamp_face = lamp->face;
    return true;
}

/* Each step is a loop of its own. One sample is a long chain of divisions, and short loops let the
 * processor work on several at once. */
size_t kiln_sample_lights(const kiln_world *world, const kiln_light_sampler *sampler,
                          const kiln_light_query *queries, size_t count, kiln_light_sample *samples)
{
    const kiln_source source = sampler->source;
    lamp_spot spots[KILN_RAY_BATCH];
    for (size_t i = 0; source == KILN_SOURCE_LAMPS && i < count; i++)
        spots[i] = sample_spot(world, sampler, queries[i].u, queries[i].v);
    size_t drawn = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_shading_point *point = queries[i].point;
        const double u = queries[i].u, v = queries[i].v;
        kiln_light_sample *sample = &samples[drawn];
        drawn += source == KILN_SOURCE_LAMPS ? sample_lamp(world, sampler, point, &spots[i], sample)
                 : source == KILN_SOURCE_SUN ? sample_sun(world, sampler, point, u, v, sample)
                                             : sample_sky(world, point, u, v, sample);
        sample->ray.seed = (uint32_t)(u * 0x1p32) ^ (uint32_t)(v * 0x1p23);
        sample->query = (uint32_t)i;
    }
    return drawn;
}

void kiln_trace_shadows(const kiln_world *world, kiln_light_sample *samples, size_t count)
{
    kiln_ray rays[KILN_RAY_BATCH];
    kiln_rgb transmittance[KILN_RAY_BATCH];
    if (count == 0)
        return;
    rays[0] = samples[0].ray;
    for (size_t i = 1; i < count; i++)
        rays[i] = samples[i].ray;
    kiln_rays_transmit(world->rays, rays, count, transmittance);
    for (size_t i = 0; i < count; i++)
        samples[i].irradiance = kiln_rgb_mul(samples[i].irradiance, transmittance[i]);
}

void kiln_direct_at(const kiln_world *world, const kiln_shading_point *point, size_t sample_count,
                    uint64_t seed, kiln_rgb *irradiance)
{
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_light_sampler sampler;
        if (!kiln_light_sampler_for(world, source, point->position, 0, point->normal, 0, &sampler))
            continue;
        kiln_sobol sobol = kiln_sobol_start(kiln_seed_for(seed, source));
        for (size_t done = 0; done < sample_count;) {
            kiln_light_sample samples[KILN_RAY_BATCH];
            kiln_rgb sums[KILN_MOST_GROUPS] = {0};
            kiln_light_query queries[KILN_RAY_BATCH];
            size_t count = 0;
            for (; done < sample_count && count < KILN_RAY_BATCH; done++) {
                double u[KILN_SOBOL_DIMENSIONS];
                kiln_sobol_next(&sobol, u);
                queries[count++] = (kiln_light_query){point, u[0], u[1]};
            }
            count = kiln_sample_lights(world, &sampler, queries, count, samples);
            kiln_trace_shadows(world, samples, count);
            for (size_t i = 0; i < count; i++)
                sums[samples[i].group] =
                    kiln_rgb_add(sums[samples[i].group], samples[i].irradiance);
            for (size_t group = 0; group < world->groups.count; group++)
                irradiance[group] =
                    kiln_rgb_add_scaled(irradiance[group], sums[group], 1.0f / sample_count);
        }
    }
}
