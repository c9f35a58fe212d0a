#include "tracer/sources.h"

#include "light/sources/sky.h"

#define SMALLEST_SUN 1e-6
#define WIDEST_GLINT 0.25
#define SHARED_PIXELS 24 /* the reach of one choice of lamps */
#define SHARED_SLACK 0.1

enum { EXACT_CHOICES = 8 };

static void choose_lamps(const kiln_walk *walk, const kiln_outlook *outlook,
                         kiln_lamp_choice *choice)
{
    kiln_lamps_choose(&walk->renderer->world.lamps, outlook->centre, outlook->radius,
                      outlook->normal, outlook->slack,
                      outlook->radius > 0 ? KILN_MOST_CHOICES : EXACT_CHOICES, choice);
}

void kiln_walk_look(kiln_walk *walk, const kiln_surface *surface)
{
    const kiln_site *site = &surface->site;
    kiln_outlook *outlook = &walk->outlook;
    const double reach = walk->tracing->is_exact ? 0 : SHARED_PIXELS * surface->width;
    if (walk->renderer->world.lamps.count == 0 ||
        (outlook->radius < 2 * reach &&
         kiln_distance(outlook->centre, site->position) < outlook->radius &&
         kiln_distance(outlook->normal, site->normal) < outlook->slack))
        return;
    *outlook = (kiln_outlook){site->position, site->normal, reach, reach > 0 ? SHARED_SLACK : 0};
    walk->lamps.source = KILN_SOURCE_LAMPS;
    choose_lamps(walk, outlook, &walk->lamps.lamps);
}

static float power_share(double own, double other)
{
    const double ratio = other / own;
    return (float)(1 / (1 + ratio * ratio));
}

kiln_rgb kiln_reflection_toward(const kiln_reflection *reflection, kiln_vec3 normal,
                                kiln_vec3 direction, double *density)
{
    const double lambert = kiln_max(kiln_dot(normal, direction), 0) / KILN_PI;
    double lobe_density = 0;
    const double lobe =
        reflection->lobe ? kiln_lobe_value(reflection->lobe, direction, &lobe_density) : 0;
    *density = reflection->diffuse_odds * lambert + reflection->gloss_odds * lobe_density;
    return kiln_rgb_add_scaled(kiln_rgb_scale(reflection->albedo, (float)lambert),
                               reflection->gloss, (float)lobe);
}

/* The sun is a disc of this radius on the plane at distance 1, sampled evenly. Its radiance is its
 * irradiance times the density. */
static double sun_density(const kiln_sky *sky, kiln_vec3 direction, double radius)
{
    const double cosine = kiln_dot(direction, sky->sun);
    const kiln_vec3 off = kiln_cross(direction, sky->sun);
    if (cosine <= 0 || kiln_dot(off, off) > radius * radius * cosine * cosine)
        return 0;
    return 1 / (KILN_PI * radius * radius * cosine * cosine * cosine);
}

static bool sight_sun(const kiln_scene *scene, kiln_pair at, kiln_sighting *sight)
{
    const kiln_sky *sky = &scene->sky;
    const kiln_frame frame = kiln_frame_about(sky->sun);
    const kiln_vec3 direction = kiln_sun_direction(sky, &frame, at.u, at.v);
    *sight = (kiln_sighting){direction, INFINITY,
                             sun_density(sky, direction, kiln_max(sky->sun_radius, SMALLEST_SUN)),
                             sky->sun_irradiance};
    return sight->density > 0;
}

static kiln_sighting sight_sky(const kiln_scene *scene, kiln_pair at)
{
    const kiln_sky_sample sky = kiln_sky_draw(scene, at.u, at.v);
    return (kiln_sighting){sky.direction, INFINITY, sky.density,
                           kiln_rgb_scale(sky.excess, (float)(1 / sky.density))};
}

static double lamp_density(const kiln_lamp *lamp, double probability, kiln_vec3 direction,
                           double distance)
{
    return probability * distance * distance / (lamp->area * -kiln_dot(direction, lamp->normal));
}

/* No scattered ray can find a point, so its density is infinite. */
static bool sight_point(const kiln_world *world, const kiln_point_lamp *lamp, double probability,
                        kiln_vec3 from, kiln_sighting *sight)
{
    const kiln_vec3 path = kiln_sub(lamp->position, from), direction = kiln_unit(path);
    const kiln_rgb intensity = kiln_point_lamp_toward(lamp, kiln_scale(direction, -1));
    *sight = (kiln_sighting){
        direction, kiln_length(path) - kiln_point_lamp_gap(world), INFINITY,
        kiln_rgb_scale(intensity, (float)(1 / (kiln_dot(path, path) * probability)))};
    return sight->distance > 0 && kiln_rgb_peak(intensity) > 0;
}

static bool sight_lamp(const kiln_walk *walk, kiln_vec3 from, kiln_pair at, kiln_sighting *sight)
{
    const kiln_world *world = &walk->renderer->world;
    double probability;
    const kiln_lamp *lamp = kiln_lamps_draw(&world->lamps, &walk->lamps.lamps, &at.u, &probability);
    if (lamp->point)
        return sight_point(world, lamp->point, probability, from, sight);
    const kiln_uv point = kiln_sample_triangle(at.u, at.v);
    const kiln_vec3 target =
        kiln_add_scaled(kiln_interpolate(lamp->corners, point), lamp->normal, 2 * world->clearance);
    sight->distance = kiln_distance(target, from);
    sight->direction = kiln_scale(kiln_sub(target, from), 1 / sight->distance);
    if (!(kiln_dot(sight->direction, lamp->normal) < 0))
        return false;
    sight->density = lamp_density(lamp, probability, sight->direction, sight->distance);
    const kiln_material *material = kiln_face_material(world->scene, lamp->face);
    const kiln_uv uv =
        kiln_face_uv(&world->scene->model, lamp->face, kiln_interpolate_uv(lamp->at, point));
    sight->light = kiln_rgb_scale(kiln_material_emission(material, uv, 0),
                                  (float)(kiln_material_opacity(material, uv) / sight->density));
    return true;
}

size_t kiln_sources_sight(const kiln_walk *walk, const kiln_branch *branch, const kiln_site *site,
                          kiln_sighting sightings[KILN_MOST_SIGHTINGS])
{
    const kiln_scene *scene = walk->renderer->world.scene;
    const kiln_sample sample = branch->sample;
    size_t count = 0;
    if (kiln_sun_shines(scene))
        count += sight_sun(scene, kiln_sample_pair(sample, KILN_USE_SUN), &sightings[count]);
    if (walk->lamps.lamps.count > 0)
        count += sight_lamp(walk, site->position, kiln_sample_pair(sample, KILN_USE_LAMPS),
                            &sightings[count]);
    if (kiln_sky_has_excess(scene))
        sightings[count++] = sight_sky(scene, kiln_sample_pair(sample, KILN_USE_SKY));
    return count;
}

void kiln_sighting_add(kiln_walk *walk, const kiln_branch *branch, const kiln_site *site,
                       const kiln_sighting *sight, kiln_rgb reflected)
{
    if (!(kiln_rgb_peak(reflected) > 0))
        return;
    kiln_ray ray = {kiln_start_toward(&walk->renderer->world, site, sight->direction),
                    sight->direction, sight->distance * (1 - 1e-6),
                    kiln_sample_bits(branch->sample)};
    if (isfinite(sight->distance) && kiln_dot(sight->direction, site->flat) <= 0) {
        const kiln_vec3 target = kiln_add_scaled(site->position, ray.direction, ray.reach);
        ray.reach = kiln_distance(target, ray.origin);
        ray.direction = kiln_unit(kiln_sub(target, ray.origin));
    }
    kiln_walk_add_beam(walk, branch, &ray, kiln_rgb_mul(reflected, sight->light));
}

void kiln_sources_aim(kiln_walk *walk, const kiln_branch *branch, const kiln_site *site,
                      const kiln_reflection *reflection)
{
    kiln_sighting sightings[KILN_MOST_SIGHTINGS];
    const size_t count = kiln_sources_sight(walk, branch, site, sightings);
    for (const kiln_sighting *sight = sightings; sight < sightings + count; sight++) {
        double scattered;
        const kiln_rgb reflected =
            kiln_reflection_toward(reflection, site->normal, sight->direction, &scattered);
        kiln_sighting_add(walk, branch, site, sight,
                          kiln_rgb_scale(reflected, power_share(sight->density, scattered)));
    }
}

kiln_rgb kiln_lamp_met(const kiln_walk *walk, const kiln_branch *branch,
                       const kiln_surface *surface)
{
    const kiln_rgb radiance =
        kiln_material_emission(surface->material, surface->uv, surface->uv_width);
    const kiln_lamps *lamps = &walk->renderer->world.lamps;
    const kiln_rival *rival = &branch->rival;
    const uint32_t lamp = lamps->of_element[surface->hit.side / 2];
    if (rival->density == 0 || lamp == KILN_NONE)
        return radiance;
    kiln_lamp_choice choice;
    choose_lamps(walk, &rival->outlook, &choice);
    const double probability = kiln_lamps_probability(lamps, &choice, lamp);
    if (probability == 0)
        return radiance;
    return kiln_rgb_scale(
        radiance, power_share(rival->density,
                              lamp_density(&lamps->lamps[lamp], probability, branch->ray.direction,
                                           rival->length + surface->hit.distance)));
}

/* In a curved mirror the sun is a speck that few of a pixel's samples find. Spread over the
 * pixel's cone, it gives the same light with less noise. */
static kiln_rgb sun_met(const kiln_walk *walk, const kiln_branch *branch)
{
    const kiln_sky *sky = &walk->renderer->world.scene->sky;
    double radius = kiln_max(sky->sun_radius, SMALLEST_SUN);
    if (branch->rival.density == 0 && !walk->tracing->is_exact)
        radius = kiln_max(radius, kiln_min(branch->spread / 2 + branch->blur, WIDEST_GLINT));
    const double density = sun_density(sky, branch->ray.direction, radius);
    const float share = branch->rival.density > 0 ? power_share(branch->rival.density, density) : 1;
    return kiln_rgb_scale(sky->sun_irradiance, (float)density * share);
}

kiln_rgb kiln_sky_met(const kiln_walk *walk, const kiln_branch *branch)
{
    const kiln_scene *scene = walk->renderer->world.scene;
    const kiln_vec3 direction = branch->ray.direction;
    const double scattered = branch->rival.density;
    kiln_rgb sky =
        scattered > 0 ? kiln_sky_radiance(scene, direction) : kiln_sky_backdrop(scene, direction);
    if (scattered > 0 && kiln_sky_has_excess(scene)) {
        const kiln_rgb glow = kiln_sky_glow(scene, direction);
        sky = kiln_rgb_add_scaled(glow, kiln_rgb_sub(sky, glow),
                                  power_share(scattered, kiln_sky_density(scene, direction)));
    }
    return kiln_sun_shines(scene) ? kiln_rgb_add(sky, sun_met(walk, branch)) : sky;
}
