#include "light/light_sampler.h"

#include "light/sources/sky.h"
#include "light/sources/spherical_triangle.h"

bool kiln_has_light_to_sample(const kiln_scene *scene)
{
    return kiln_scene_has_lamps(scene) || kiln_sun_shines(scene) || kiln_sky_has_excess(scene);
}

bool kiln_lamp_sampler_for(const kiln_lamps *lamps, const kiln_receiver_bounds *receiver,
                           size_t most, bool is_weighted, kiln_light_sampler *sampler)
{
    kiln_lamp_sampler_start(lamps, is_weighted, sampler);
    kiln_light_cut_choose(lamps, receiver, most, is_weighted, &sampler->cut);
    return sampler->cut.count > 0;
}

bool kiln_light_sampler_for(const kiln_world *world, kiln_source source,
                            const kiln_receiver_bounds *receiver, kiln_light_sampler *sampler)
{
    if (source == KILN_SOURCE_LAMPS)
        return kiln_lamp_sampler_for(&world->lamps, receiver, KILN_MOST_CUT_NODES, true, sampler);
    sampler->source = source;
    if (source == KILN_SOURCE_SKY)
        return kiln_sky_has_excess(world->scene);
    const kiln_sky *sky = &world->scene->sky;
    if (!kiln_sun_shines(world->scene))
        return false;
    sampler->sun = kiln_frame_about(sky->sun);
    return kiln_dot(receiver->normal, sky->sun) + receiver->slack + sky->sun_radius > 0;
}

kiln_rgb kiln_lamp_mapped_radiance(const kiln_world *world, const kiln_lamp *lamp, kiln_uv at,
                                   double *extent)
{
    const kiln_material *material = kiln_face_material(world->scene, lamp->face);
    const kiln_uv uv =
        kiln_face_uv(&world->scene->model, lamp->face, kiln_interpolate_uv(lamp->at, at));
    const kiln_rgb radiance = kiln_material_emission(material, uv, 0);
    *extent = kiln_face_extent(&world->lamps, lamp->face, radiance);
    return kiln_rgb_scale(radiance, kiln_material_opacity(material, uv));
}

/* Avoids the shadow terminator: the point's place on the curved surface that the smooth normals
 * imply (Hanika, 2021), unless another surface lies in between. */
static kiln_vec3 terminator_origin(const kiln_world *world, const kiln_shading_point *point)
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
    if (up.tmax > point->ray_offset)
        kiln_rays_cast(world->rays, &up, 1, &hit);
    return hit.side == KILN_NONE ? kiln_add(point->position, lift) : point->position;
}

/* Sets the direction, and tells whether it lies above the point's horizon. */
static inline bool set_direction(const kiln_shading_point *point, kiln_vec3 direction,
                                 double distance, kiln_light_sample *sample)
{
    sample->direction = direction;
    sample->distance = distance;
    sample->cosine = (float)kiln_dot(direction, point->normal);
    sample->ray = (kiln_ray){point->position, direction, distance * (1 - 1e-6), 0};
    sample->lamp = NULL;
    sample->extent = 0;
    return sample->cosine > 0;
}

static inline bool set_target(const kiln_shading_point *point, kiln_vec3 target,
                              kiln_light_sample *sample)
{
    const kiln_vec3 toward = kiln_sub(target, point->position);
    const double distance = kiln_length(toward);
    return set_direction(point, kiln_scale(toward, 1 / distance), distance, sample);
}

/* A shading normal can face light that its flat face is turned away from. The shadow ray then
 * starts above the face, and ends where it did. */
static void lift_ray(const kiln_world *world, const kiln_shading_point *point, kiln_ray *ray)
{
    ray->origin = terminator_origin(world, point);
    if (isinf(ray->tmax))
        return;
    const kiln_vec3 end = kiln_add_scaled(point->position, ray->direction, ray->tmax);
    ray->tmax = kiln_distance(end, ray->origin);
    ray->direction = kiln_unit(kiln_sub(end, ray->origin));
}

/* The sun's radiance is its irradiance times the pdf. */
static bool sample_sun(const kiln_world *world, const kiln_frame *frame,
                       const kiln_light_query *query, kiln_light_sample *sample)
{
    const kiln_sky *sky = &world->scene->sky;
    kiln_vec3 local = kiln_scale(kiln_sample_disc(query->u, query->v), sky->sun_radius);
    local.z = 1;
    const kiln_vec3 direction = kiln_unit(kiln_from_frame(frame, local));
    sample->pdf = kiln_sun_pdf(kiln_sun_radius(sky), kiln_dot(direction, sky->sun));
    sample->weight = sky->sun_irradiance;
    sample->group = world->groups.sun;
    return set_direction(query->point, direction, INFINITY, sample);
}

static bool sample_sky(const kiln_world *world, const kiln_light_query *query,
                       kiln_light_sample *sample)
{
    const kiln_sky_sample sky = kiln_sky_draw(world->scene, query->u, query->v);
    sample->pdf = sky.pdf;
    sample->weight = kiln_rgb_scale(sky.excess, (float)(1 / sky.pdf));
    sample->group = world->groups.sky;
    return set_direction(query->point, sky.direction, INFINITY, sample);
}

/* A sphere of intensity I has the radiance I / (pi r^2), and fills a cone of 2 pi (1 - cos) with
 * sin = r / d. Their product is I / d^2 times 2 / (1 + cos), and that factor goes in *gain. Returns
 * where a uniform direction in the cone meets the sphere. From inside, the lamp is a point. */
static kiln_vec3 point_on_sphere(const kiln_point_lamp *lamp, kiln_vec3 from, kiln_uv uniform,
                                 double *gain)
{
    const kiln_vec3 toward = kiln_sub(lamp->position, from);
    const double squared = kiln_dot(toward, toward), widest = lamp->radius * lamp->radius / squared;
    if (!(widest < 1))
        return lamp->position;
    *gain = 2 / (1 + sqrt(1 - widest));
    const double drop = uniform.u * widest * *gain / 2, sine_squared = drop * (2 - drop);
    const double turn = 2 * KILN_PI * uniform.v, sine = sqrt(sine_squared);
    const kiln_frame frame = kiln_frame_about(kiln_unit(toward));
    return kiln_add_scaled(
        from, kiln_from_frame(&frame, (kiln_vec3){sine * cos(turn), sine * sin(turn), 1 - drop}),
        sqrt(squared) * (1 - drop - sqrt(kiln_max(widest - sine_squared, 0))));
}

/* A point lamp is a delta light, of weight I / (distance^2 probability). It may be mounted on a
 * surface, so the shadow ray stops short of it. */
static bool sample_point(const kiln_world *world, const kiln_lamp_draw *draw, double v,
                         double photon_area, const kiln_shading_point *point,
                         kiln_light_sample *sample)
{
    const kiln_point_lamp *lamp = draw->lamp->point;
    const kiln_uv uniform = {(float)draw->u, (float)v};
    double gain = 1;
    const bool is_luminaire = lamp->luminaire.photometry != NULL;
    const bool is_sphere = lamp->radius > 0 && !is_luminaire;
    const kiln_vec3 target =
        is_luminaire
            ? kiln_add(lamp->position, kiln_luminaire_point(&lamp->luminaire, uniform.u, uniform.v))
        : is_sphere ? point_on_sphere(lamp, point->position, uniform, &gain)
                    : lamp->position;
    if (!set_target(point, target, sample))
        return false;
    sample->ray.tmax -= kiln_point_lamp_gap(world, lamp);
    sample->pdf = INFINITY;
    const double to_centre =
        is_sphere ? kiln_distance(lamp->position, point->position) : sample->distance;
    const double squared = to_centre * to_centre;
    const kiln_rgb intensity = kiln_point_lamp_toward(lamp, kiln_scale(sample->direction, -1));
    const float weight =
        kiln_receiver_weight(photon_area, kiln_point_lamp_spread(lamp, intensity) *
                                              (sample->distance * sample->distance));
    sample->weight = kiln_rgb_scale(intensity, (float)(gain * weight * draw->weight / squared));
    sample->group = (uint32_t)kiln_point_lamp_group(world, lamp);
    return sample->ray.tmax > 0 && kiln_rgb_peak(sample->weight) > 0;
}

/* A place on a triangular lamp, as seen from a point. */
typedef struct {
    kiln_uv at;         /* barycentric */
    double solid_angle; /* of the lamp, if the place is even over that; else 0 */
    kiln_vec3 direction;
    double distance, nearness; /* 1 / distance */
} lamp_target;

/* Whether the distance to a lamp may vary so much over it as to make noise. */
static bool looks_long(const kiln_vec3 *corners, kiln_vec3 from)
{
    const kiln_vec3 toward = kiln_sub(corners[0], from);
    const kiln_vec3 first = kiln_sub(corners[1], corners[0]),
                    second = kiln_sub(corners[2], corners[0]);
    return kiln_dot(first, first) + kiln_dot(second, second) > 0.5 * kiln_dot(toward, toward);
}

static inline void choose_target(const kiln_light_sampler *sampler, const kiln_light_query *query,
                                 const kiln_lamp_draw *draw, lamp_target *target)
{
    const kiln_vec3 from = query->point->position;
    const kiln_vec3 *corners = draw->lamp->corners;
    const bool is_long = sampler->by_solid_angle && looks_long(corners, from);
    target->solid_angle =
        is_long ? kiln_spherical_triangle_sample(corners, from, draw->u, query->v, &target->at) : 0;
    if (!is_long || target->solid_angle == 0)
        target->at = kiln_sample_triangle(draw->u, query->v);
    /* The rounding of the ray's origin moves its end too. */
    const double size = fabs(from.x) + fabs(from.y) + fabs(from.z);
    target->direction =
        kiln_sub(kiln_lamp_point(draw->lamp, target->at, KILN_HIT_ERROR * size), from);
}

static inline void measure_target(lamp_target *target)
{
    target->distance = kiln_length(target->direction);
    target->nearness = 1 / target->distance;
    target->direction = kiln_scale(target->direction, target->nearness);
}

static inline bool sample_lamp(const kiln_world *world, const kiln_light_sampler *sampler,
                               const kiln_light_query *query, const kiln_lamp_draw *draw,
                               const lamp_target *target, kiln_light_sample *sample)
{
    const kiln_lamp *lamp = draw->lamp;
    if (lamp->point)
        return sample_point(world, draw, query->v, sampler->photon_area, query->point, sample);
    const double distance = target->distance;
    if (!set_direction(query->point, target->direction, distance, sample) ||
        !(kiln_dot(target->direction, lamp->normal) < 0))
        return false;
    const kiln_rgb radiance = kiln_lamp_radiance(world, lamp, target->at, &sample->extent);
    const double extent = sample->extent;
    const double weight =
        (sampler->is_weighted ? 1 - kiln_bsdf_weight(extent, distance) : 1) *
        kiln_receiver_weight(sampler->photon_area, KILN_PI * distance * distance + extent);
    const double solid_angle =
        draw->weight * (target->solid_angle > 0
                            ? target->solid_angle
                            : kiln_lamp_solid_angle(lamp, target->direction, target->nearness));
    sample->pdf = 1 / solid_angle;
    sample->weight = kiln_rgb_scale(radiance, (float)(weight * solid_angle));
    sample->group = lamp->face == KILN_NONE ? 0 : (uint32_t)kiln_face_group(world, lamp->face);
    sample->lamp = lamp;
    return weight > 0;
}

/* Each step is a loop of its own. One sample is a long chain of divisions, and short loops let the
 * processor work on several at once. */
static void find_targets(const kiln_light_sampler *sampler, const kiln_light_query *queries,
                         size_t count, kiln_lamp_draw *draws, lamp_target *targets)
{
    for (size_t i = 0; i < count; i++)
        draws[i].u = queries[i].u;
    kiln_light_cut_sample(sampler->lamps, &sampler->cut, count, draws);
    for (size_t i = 0; i < count; i++)
        if (!draws[i].lamp->point)
            choose_target(sampler, &queries[i], &draws[i], &targets[i]);
    for (size_t i = 0; i < count; i++)
        if (!draws[i].lamp->point)
            measure_target(&targets[i]);
}

size_t kiln_sample_lights(const kiln_world *world, const kiln_light_sampler *sampler,
                          const kiln_light_query *queries, size_t count, kiln_light_sample *samples)
{
    const kiln_source source = sampler->source;
    kiln_lamp_draw draws[KILN_RAY_BATCH];
    lamp_target targets[KILN_RAY_BATCH];
    if (source == KILN_SOURCE_LAMPS)
        find_targets(sampler, queries, count, draws, targets);
    size_t drawn = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_light_query *query = &queries[i];
        const kiln_shading_point *point = query->point;
        kiln_light_sample *sample = &samples[drawn];
        const bool is_lit = source == KILN_SOURCE_LAMPS
                                ? sample_lamp(world, sampler, query, &draws[i], &targets[i], sample)
                            : source == KILN_SOURCE_SUN
                                ? sample_sun(world, &sampler->sun, query, sample)
                                : sample_sky(world, query, sample);
        if (!is_lit)
            continue;
        if (kiln_dot(sample->direction, point->geometric_normal) <= 0)
            lift_ray(world, point, &sample->ray);
        sample->ray.seed = (uint32_t)(query->u * 0x1p32) ^ (uint32_t)(query->v * 0x1p23);
        sample->query = (uint32_t)i;
        sample->place = source == KILN_SOURCE_LAMPS ? draws[i].place : 0;
        drawn++;
    }
    return drawn;
}

/* Rays toward one lamp are faster when they are cast together. This is a counting sort. */
static void rank_by_lamp(const kiln_light_sample *samples, size_t count, uint8_t *ranks)
{
    uint8_t starts[KILN_MOST_CUT_NODES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ranks[i] = starts[samples[i].place + 1]++;
    for (size_t place = 1; place < KILN_MOST_CUT_NODES; place++)
        starts[place] += starts[place - 1];
    for (size_t i = 0; i < count; i++)
        ranks[i] += starts[samples[i].place];
}

void kiln_trace_shadows(const kiln_world *world, kiln_light_sample *samples, size_t count)
{
    kiln_ray rays[KILN_RAY_BATCH];
    kiln_rgb transmittance[KILN_RAY_BATCH];
    if (count == 0)
        return;
    uint8_t ranks[KILN_RAY_BATCH];
    rank_by_lamp(samples, count, ranks);
    for (size_t i = 0; i < count; i++)
        rays[ranks[i]] = samples[i].ray;
    kiln_rays_transmit(world->rays, rays, count, transmittance);
    for (size_t i = 0; i < count; i++)
        samples[i].weight = kiln_rgb_mul(samples[i].weight, transmittance[ranks[i]]);
}
