#include "light/estimate/direct.h"

#include "light/sources/sky.h"

bool kiln_aim_at(const kiln_world *world, kiln_source source, kiln_vec3 centre, double radius,
                 kiln_vec3 normal, double normal_slack, kiln_aim *aim)
{
    aim->source = source;
    aim->with_broad_share = false;
    if (source == KILN_SOURCE_LAMPS) {
        kiln_lamps_choose(&world->lamps, centre, radius, normal, normal_slack, KILN_MOST_CHOICES,
                          &aim->lamps);
        return aim->lamps.count > 0;
    }
    if (source == KILN_SOURCE_SKY)
        return kiln_sky_has_excess(world->scene);
    const kiln_sky *sky = &world->scene->sky;
    aim->sun = kiln_frame_about(sky->sun);
    return kiln_sun_shines(world->scene) &&
           kiln_dot(normal, sky->sun) + normal_slack + sky->sun_radius > 0;
}

kiln_vec3 kiln_site_lifted(const kiln_world *world, const kiln_site *site)
{
    const kiln_model *model = &world->scene->model;
    const kiln_uv corner_at[3] = {{0, 0}, {1, 0}, {0, 1}};
    kiln_vec3 corners[3], lifts[3];
    kiln_face_corners(model, site->face, corners);
    const kiln_affine back = site->moved ? kiln_affine_inverse(site->moved) : (kiln_affine){0};
    const kiln_vec3 flat = site->moved ? kiln_affine_normal(&back, site->flat) : site->flat;
    for (int i = 0; i < 3; i++) {
        kiln_vec3 normal = kiln_face_normal(model, site->face, corner_at[i], flat);
        if (site->moved) {
            normal = kiln_affine_normal(site->moved, normal);
            corners[i] = kiln_affine_point(site->moved, corners[i]);
        }
        lifts[i] =
            kiln_scale(normal, kiln_max(kiln_dot(kiln_sub(corners[i], site->position), normal), 0));
    }
    const kiln_vec3 lift = kiln_interpolate(lifts, site->at);
    const kiln_ray up = {site->position, kiln_unit(lift), kiln_length(lift), 0};
    kiln_hit hit = {0};
    if (up.reach > world->clearance)
        kiln_rays_cast(world->rays, &up, 1, &hit);
    return hit.side == KILN_NONE ? kiln_add(site->position, lift) : site->position;
}

static bool draw_sun(const kiln_world *world, const kiln_aim *aim, const kiln_site *site, double u,
                     double v, kiln_beam *beam)
{
    const kiln_sky *sky = &world->scene->sky;
    const kiln_vec3 direction = kiln_sun_direction(sky, &aim->sun, u, v);
    const double cosine = kiln_dot(direction, site->normal);
    if (cosine <= 0)
        return false;
    beam->ray = (kiln_ray){kiln_start_toward(world, site, direction), direction, INFINITY, 0};
    beam->irradiance = kiln_rgb_scale(sky->sun_irradiance, (float)cosine);
    beam->set = world->sets.sun;
    return true;
}

static bool draw_sky(const kiln_world *world, const kiln_site *site, double u, double v,
                     kiln_beam *beam)
{
    const kiln_sky_sample sky = kiln_sky_draw(world->scene, u, v);
    const double cosine = kiln_dot(sky.direction, site->normal);
    if (cosine <= 0)
        return false;
    beam->ray =
        (kiln_ray){kiln_start_toward(world, site, sky.direction), sky.direction, INFINITY, 0};
    beam->irradiance = kiln_rgb_scale(sky.excess, (float)(cosine / sky.density));
    beam->set = world->sets.sky;
    return true;
}

/* E = I cos / distance^2 / probability */
static bool draw_point(const kiln_world *world, const kiln_point_lamp *lamp, double probability,
                       const kiln_site *site, kiln_beam *beam)
{
    const kiln_rgb irradiance = kiln_point_lamp_irradiance(lamp, site->position, site->normal);
    if (!(kiln_rgb_peak(irradiance) > 0))
        return false;
    const kiln_vec3 origin =
        kiln_start_toward(world, site, kiln_sub(lamp->position, site->position));
    const kiln_vec3 path = kiln_sub(lamp->position, origin);
    const double reach = kiln_length(path) * (1 - 1e-6) - kiln_point_lamp_gap(world);
    beam->ray = (kiln_ray){origin, kiln_unit(path), reach, 0};
    beam->irradiance = kiln_rgb_scale(irradiance, (float)(1 / probability));
    beam->set = (uint32_t)kiln_point_lamp_set(world, lamp);
    beam->lamp_face = KILN_NONE;
    return reach > 0;
}

/* A place on a lamp. */
typedef struct {
    const kiln_lamp *lamp;
    kiln_uv at;
    double probability; /* of the lamp */
} lamp_spot;

static lamp_spot draw_spot(const kiln_world *world, const kiln_aim *aim, double u, double v)
{
    lamp_spot spot;
    spot.lamp = kiln_lamps_draw(&world->lamps, &aim->lamps, &u, &spot.probability);
    spot.at = kiln_sample_triangle(u, v);
    return spot;
}

/* E = L cos cos' / distance^2 * area / probability */
static inline bool draw_lamp(const kiln_world *world, const kiln_aim *aim, const kiln_site *site,
                             const lamp_spot *spot, kiln_beam *beam)
{
    const kiln_lamp *lamp = spot->lamp;
    if (lamp->point)
        return draw_point(world, lamp->point, spot->probability, site, beam);
    const kiln_vec3 target = kiln_add_scaled(kiln_interpolate(lamp->corners, spot->at),
                                             lamp->normal, 2 * world->clearance);
    const kiln_vec3 toward = kiln_sub(target, site->position);
    const double arriving = kiln_dot(toward, site->normal);
    const double leaving = -kiln_dot(toward, lamp->normal);
    if (arriving <= 0 || leaving <= 0)
        return false;
    const double falloff = 1 / kiln_dot(toward, toward);
    const double broad =
        aim->with_broad_share ? 0 : kiln_broad_share(world->lamps.extent[lamp->face] * falloff);
    if (broad == 1)
        return false;
    double weight =
        (1 - broad) * arriving * leaving * falloff * falloff * (lamp->area / spot->probability);
    const kiln_material *material = kiln_face_material(world->scene, lamp->face);
    kiln_rgb radiance = material->emission;
    if (material->emission_map.texture || kiln_material_has_holes(material)) {
        const kiln_uv uv =
            kiln_face_uv(&world->scene->model, lamp->face, kiln_interpolate_uv(lamp->at, spot->at));
        radiance = kiln_material_emission(material, uv, 0);
        weight *= kiln_material_opacity(material, uv);
    }
    const kiln_vec3 origin = kiln_start_toward(world, site, toward),
                    path = kiln_sub(target, origin);
    const double reach = kiln_length(path);
    beam->ray = (kiln_ray){origin, kiln_scale(path, 1 / reach), reach * (1 - 1e-6), 0};
    beam->irradiance = kiln_rgb_scale(radiance, (float)weight);
    beam->set = (uint32_t)kiln_face_set(world, lamp->face);
    beam->lamp_face = lamp->face;
    return true;
}

/* Each step is a loop of its own. One beam is a long chain of divisions, and short loops let the
 * processor work on several at once. */
size_t kiln_beams_draw(const kiln_world *world, const kiln_aim *aim, const kiln_beam_start *starts,
                       size_t count, kiln_beam *beams)
{
    const kiln_source source = aim->source;
    lamp_spot spots[KILN_RAY_BATCH];
    for (size_t i = 0; source == KILN_SOURCE_LAMPS && i < count; i++)
        spots[i] = draw_spot(world, aim, starts[i].u, starts[i].v);
    size_t drawn = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_site *site = starts[i].site;
        const double u = starts[i].u, v = starts[i].v;
        kiln_beam *beam = &beams[drawn];
        drawn += source == KILN_SOURCE_LAMPS ? draw_lamp(world, aim, site, &spots[i], beam)
                 : source == KILN_SOURCE_SUN ? draw_sun(world, aim, site, u, v, beam)
                                             : draw_sky(world, site, u, v, beam);
        beam->ray.seed = (uint32_t)(u * 0x1p32) ^ (uint32_t)(v * 0x1p23);
        beam->start = (uint32_t)i;
    }
    return drawn;
}

void kiln_beams_shade(const kiln_world *world, kiln_beam *beams, size_t count)
{
    kiln_ray rays[KILN_RAY_BATCH];
    kiln_rgb shares[KILN_RAY_BATCH];
    if (count == 0)
        return;
    rays[0] = beams[0].ray;
    for (size_t i = 1; i < count; i++)
        rays[i] = beams[i].ray;
    kiln_rays_transmit(world->rays, rays, count, shares);
    for (size_t i = 0; i < count; i++)
        beams[i].irradiance = kiln_rgb_mul(beams[i].irradiance, shares[i]);
}

void kiln_direct_at(const kiln_world *world, const kiln_site *site, size_t samples, uint64_t seed,
                    kiln_rgb *irradiance)
{
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_aim aim;
        if (!kiln_aim_at(world, source, site->position, 0, site->normal, 0, &aim))
            continue;
        kiln_sobol sobol = kiln_sobol_start(kiln_seed_for(seed, source));
        for (size_t done = 0; done < samples;) {
            kiln_beam beams[KILN_RAY_BATCH];
            kiln_rgb sums[KILN_MOST_SETS] = {0};
            kiln_beam_start starts[KILN_RAY_BATCH];
            size_t count = 0;
            for (; done < samples && count < KILN_RAY_BATCH; done++) {
                double u[KILN_SOBOL_DIMENSIONS];
                kiln_sobol_next(&sobol, u);
                starts[count++] = (kiln_beam_start){site, u[0], u[1]};
            }
            count = kiln_beams_draw(world, &aim, starts, count, beams);
            kiln_beams_shade(world, beams, count);
            for (size_t i = 0; i < count; i++)
                sums[beams[i].set] = kiln_rgb_add(sums[beams[i].set], beams[i].irradiance);
            for (size_t set = 0; set < world->sets.count; set++)
                irradiance[set] = kiln_rgb_add_scaled(irradiance[set], sums[set], 1.0f / samples);
        }
    }
}
