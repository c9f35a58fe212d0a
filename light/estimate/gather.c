#include "light/estimate/gather.h"

#include "light/light_sampler.h"
#include "light/sources/sky.h"
#include "light/specular.h"

#include <string.h>

/* A traced path ends on the stored radiance once so little rides on it. */
#define FAINT_THROUGHPUT 0.1f

enum {
    DEEPEST = 8,
    VERTEX_CUT_NODES = 8, /* a cut for one light sample must be cheap */
    RAYS_PER_LIGHT_SAMPLE = 4
};

/* One ray's weights: for the irradiance, and for the two components of its rotational gradient. */
typedef struct {
    float weight, rotation[2];
    float seen; /* the radiance found so far */
} ray_account;

/* A batch of rays on their way. Light samples wait, so that their shadow rays go out together. */
typedef struct {
    const kiln_world *world;
    const kiln_gather_options *options;
    kiln_gathered *bands;
    size_t band_stride; /* from one ray's bands to the next's; 0 if all add to the same */
    ray_account accounts[KILN_RAY_BATCH];
    size_t waiting;
    kiln_light_sample lights[KILN_RAY_BATCH]; /* each `query` names an account */
} gather_batch;

static void credit(gather_batch *batch, size_t ray, size_t group, int layer, kiln_rgb radiance)
{
    kiln_gathered *band =
        &batch->bands[ray * batch->band_stride + KILN_GATHERED_LAYERS * group + layer];
    ray_account *account = &batch->accounts[ray];
    band->irradiance = kiln_rgb_add_scaled(band->irradiance, radiance, account->weight);
    for (int axis = 0; axis < 2; axis++)
        band->rotation_gradient[axis] =
            kiln_rgb_add_scaled(band->rotation_gradient[axis], radiance, account->rotation[axis]);
    account->seen += kiln_rgb_mean(radiance);
}

static void credit_reflected(gather_batch *batch, size_t ray, size_t side, kiln_rgb throughput)
{
    const size_t group_count = batch->world->groups.count;
    const kiln_rgb *radiance = &batch->options->reflected->radiance[side * group_count];
    for (size_t group = 0; group < group_count; group++)
        credit(batch, ray, group, KILN_BOUNCE, kiln_rgb_mul(throughput, radiance[group]));
}

static void flush_lights(gather_batch *batch)
{
    kiln_trace_shadows(batch->world, batch->lights, batch->waiting);
    *batch->world->ray_count += batch->waiting;
    for (const kiln_light_sample *light = batch->lights; light < batch->lights + batch->waiting;
         light++) {
        const kiln_rgb found = kiln_sample_irradiance(light);
        if (light->lamp && light->lamp->face == KILN_NONE)
            credit_reflected(batch, light->query, light->lamp->side, found);
        else
            credit(batch, light->query, light->group, KILN_BOUNCE, found);
    }
    batch->waiting = 0;
}

static void queue_light(gather_batch *batch, size_t ray, const kiln_light_sampler *sampler,
                        const kiln_light_query *query, kiln_rgb throughput)
{
    kiln_light_sample *light = &batch->lights[batch->waiting];
    if (!kiln_sample_lights(batch->world, sampler, query, 1, light))
        return;
    light->weight = kiln_rgb_mul(light->weight, throughput);
    light->query = (uint32_t)ray;
    if (++batch->waiting == KILN_RAY_BATCH)
        flush_lights(batch);
}

/* Next-event estimation at a vertex of a traced path: one sample of each source, one of the
 * secondary lamps, and one of those that are bounce only. */
static void light_vertex(gather_batch *batch, size_t ray, const kiln_shading_point *point,
                         kiln_specular_path *path)
{
    const kiln_receiver_bounds bounds = kiln_point_bounds(point);
    const kiln_rgb throughput = kiln_rgb_scale(path->throughput, (float)(1 / KILN_PI));
    const kiln_lamps *const sets[] = {[KILN_SOURCE_LAMPS] = &batch->world->lamps,
                                      [KILN_SOURCE_COUNT] = &batch->options->reflected->secondary,
                                      &batch->world->bounce_lamps};
    const unsigned count = KILN_SOURCE_COUNT + 1 + (batch->world->bounce_lamps.count > 0);
    for (unsigned source = 0; source < count; source++) {
        const kiln_lamps *lamps = sets[source];
        kiln_light_sampler sampler;
        if (lamps ? !kiln_lamp_sampler_for(lamps, &bounds, VERTEX_CUT_NODES, true, &sampler)
                  : !kiln_light_sampler_for(batch->world, source, &bounds, &sampler))
            continue;
        const double u = kiln_random(&path->random), v = kiln_random(&path->random);
        queue_light(batch, ray, &sampler, &(kiln_light_query){point, u, v}, throughput);
    }
}

/* Lights the path's hit, and aims the path onward by the diffuse BSDF. */
static void scatter(gather_batch *batch, size_t ray, kiln_specular_path *path)
{
    const kiln_scene *scene = batch->world->scene;
    const kiln_shading_point point = kiln_hit_point(batch->world, path->hit);
    const float cap =
        batch->options->reflected->albedo_caps[scene->model.faces[point.face].material];
    const kiln_rgb albedo =
        kiln_face_albedo(scene, kiln_face_material(scene, point.face), point.face, point.at, 0);
    path->throughput = kiln_rgb_mul(path->throughput, kiln_rgb_min(albedo, kiln_grey(cap)));
    light_vertex(batch, ray, &point, path);
    const kiln_frame frame = kiln_frame_about(point.normal);
    const double u = kiln_random(&path->random), v = kiln_random(&path->random);
    path->ray = (kiln_ray){
        point.position,
        kiln_out_of_face(kiln_from_frame(&frame, kiln_sample_cosine(u, v)), point.geometric_normal),
        INFINITY, (uint32_t)(path->random >> 8)};
}

static void read_emission(gather_batch *batch, size_t ray, const kiln_specular_path *path,
                          int depth)
{
    const kiln_world *world = batch->world;
    const kiln_element *element = &world->mesh.elements[path->hit.side / 2];
    const kiln_uv uv = kiln_face_uv(&world->scene->model, element->face,
                                    kiln_interpolate_uv(element->at, path->hit.at));
    const kiln_rgb emitted =
        kiln_material_emission(kiln_face_material(world->scene, element->face), uv, 0);
    const double extent = kiln_face_extent(&world->lamps, element->face, emitted);
    float weight = kiln_bsdf_weight(extent, path->length);
    if (!path->is_deflected)
        weight *= kiln_receiver_weight(batch->options->photon_area,
                                       KILN_PI * path->length * path->length + extent);
    credit(batch, ray, kiln_face_group(world, element->face),
           depth ? KILN_BOUNCE : KILN_BSDF_DIRECT,
           kiln_rgb_scale(kiln_rgb_mul(path->throughput, emitted), weight));
}

static bool is_traced_on(const kiln_gather_options *options, const kiln_specular_path *path,
                         int depth)
{
    const kiln_reflected_light *reflected = options->reflected;
    const uint32_t side = path->hit.side;
    if (options->is_paired || depth >= DEEPEST || reflected->roles[side] == KILN_SIDE_SECONDARY ||
        kiln_rgb_peak(path->throughput) <= FAINT_THROUGHPUT)
        return false;
    return (reflected->roles[side] == KILN_SIDE_TRACED && !options->skips_clutter) ||
           (depth == 0 && reflected->too_near && path->length < reflected->too_near[side]);
}

static kiln_gather_sample sample_of(const gather_batch *batch, const kiln_ray *ray, kiln_hit hit,
                                    ray_account account)
{
    const kiln_reflected_light *reflected = batch->options->reflected;
    const size_t group_count = batch->world->groups.count;
    kiln_gather_sample sample = {ray->origin, ray->direction, hit.distance, account.seen,
                                 .weight = account.weight};
    if (!reflected || hit.side == KILN_NONE || reflected->roles[hit.side] != KILN_SIDE_TRACED)
        return sample;
    sample.meets_clutter = true;
    sample.traced_gain = account.seen;
    for (size_t group = 0; group < group_count; group++)
        sample.traced_gain -= kiln_rgb_mean(reflected->radiance[hit.side * group_count + group]);
    return sample;
}

/* What the sun adds to a standard sky's ground belongs to the sun's group. */
static void read_sky(gather_batch *batch, size_t ray, const kiln_specular_path *path, int depth)
{
    const kiln_world *world = batch->world;
    const int layer = depth ? KILN_BOUNCE : KILN_BSDF_DIRECT;
    const kiln_rgb all = kiln_sky_clamped(world->scene, path->ray.direction);
    const kiln_rgb sunlit = kiln_sunlit_ground(world->scene, path->ray.direction);
    credit(batch, ray, world->groups.sky, layer,
           kiln_rgb_mul(path->throughput, kiln_rgb_sub(all, sunlit)));
    if (kiln_rgb_peak(sunlit) > 0)
        credit(batch, ray, world->groups.sun, layer, kiln_rgb_mul(path->throughput, sunlit));
}

/* Credits what the path has met, and returns true if it is to be traced on from there. */
static bool read_hit(gather_batch *batch, size_t ray, const kiln_specular_path *path, int depth)
{
    const kiln_world *world = batch->world;
    const kiln_reflected_light *reflected = batch->options->reflected;
    const uint32_t side = path->hit.side;
    if (side == KILN_NONE) {
        read_sky(batch, ray, path, depth);
        return false;
    }
    if (side % 2 == 0 && world->traits[side / 2] & KILN_EMITS)
        read_emission(batch, ray, path, depth);
    if (!reflected)
        return false;
    const kiln_side_role role = reflected->roles[side];
    if (is_traced_on(batch->options, path, depth))
        return true;
    /* No light sample finds a secondary lamp by way of a mirror. */
    const float weight = role == KILN_SIDE_SECONDARY && !path->is_deflected
                             ? kiln_bsdf_weight(reflected->extents[side], path->length)
                             : 1;
    credit_reflected(batch, ray, side, kiln_rgb_scale(path->throughput, weight));
    return false;
}

static bool follow_specular(gather_batch *batch, size_t ray, kiln_specular_path *path, int depth)
{
    while (!read_hit(batch, ray, path, depth))
        if (!kiln_hit_is_specular(batch->world, path->hit) ||
            !kiln_specular_bounce(batch->world, path))
            return false;
    return true;
}

/* Hits are scattered over memory. Asking for all at once overlaps the waits. */
static void prefetch_sides(const gather_batch *batch, const kiln_hit *hits, size_t count)
{
    const kiln_reflected_light *reflected = batch->options->reflected;
    for (const kiln_hit *hit = hits; reflected && hit < hits + count; hit++) {
        const size_t side = hit->side == KILN_NONE ? 0 : hit->side;
        __builtin_prefetch(&reflected->radiance[side * batch->world->groups.count]);
        __builtin_prefetch(&reflected->roles[side]);
        __builtin_prefetch(&batch->world->traits[side / 2]);
        if (reflected->too_near)
            __builtin_prefetch(&reflected->too_near[side]);
    }
}

/* Most first hits are on a diffuse side whose radiance can simply be read. */
static bool is_plain(const gather_batch *batch, kiln_hit hit)
{
    const kiln_reflected_light *reflected = batch->options->reflected;
    return hit.side != KILN_NONE &&
           !(batch->world->traits[hit.side / 2] & (KILN_EMITS | KILN_SPECULAR)) &&
           (!reflected || (reflected->roles[hit.side] == KILN_SIDE_PLAIN &&
                           !(reflected->too_near && hit.distance < reflected->too_near[hit.side])));
}

/* Paths that are traced on: each has the ray and the hit of the same index. */
typedef struct {
    size_t count;
    uint8_t owners[KILN_RAY_BATCH]; /* their accounts */
    kiln_rgb throughputs[KILN_RAY_BATCH];
    kiln_ray rays[KILN_RAY_BATCH];
    kiln_hit hits[KILN_RAY_BATCH];
} open_paths;

/* Reads the plain hits, and leaves the others as paths. */
static void read_first_hits(gather_batch *batch, const kiln_ray *rays, const kiln_hit *hits,
                            size_t count, open_paths *paths)
{
    const kiln_element *elements = batch->world->mesh.elements;
    prefetch_sides(batch, hits, count);
    paths->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_plain(batch, hits[i])) {
            if (batch->options->reflected)
                credit_reflected(batch, i, hits[i].side, kiln_grey(1));
            continue;
        }
        if (hits[i].side != KILN_NONE)
            __builtin_prefetch(&elements[hits[i].side / 2]);
        paths->owners[paths->count] = (uint8_t)i;
        paths->throughputs[paths->count] = kiln_grey(1);
        paths->rays[paths->count] = rays[i];
        paths->hits[paths->count++] = hits[i];
    }
}

static void prefetch_faces(const kiln_world *world, const open_paths *paths)
{
    for (const kiln_hit *hit = paths->hits; hit < paths->hits + paths->count; hit++) {
        if (hit->side == KILN_NONE)
            continue;
        const kiln_element *element = &world->mesh.elements[hit->side / 2];
        __builtin_prefetch(&world->scene->model.faces[element->face]);
        for (int i = 0; i < 3; i++)
            __builtin_prefetch(&world->mesh.positions[element->vertex[i]]);
    }
}

/* Follows the batch's rays to their ends, one bounce of all that go on at a time. */
static void follow_rays(gather_batch *batch, const kiln_ray *rays, const kiln_hit *hits,
                        size_t count)
{
    open_paths paths;
    read_first_hits(batch, rays, hits, count, &paths);
    prefetch_faces(batch->world, &paths);
    for (int depth = 0; paths.count > 0; depth++) {
        size_t going_on = 0;
        for (size_t i = 0; i < paths.count; i++) {
            kiln_specular_path path = kiln_specular_path_start(&paths.rays[i], paths.hits[i]);
            path.throughput = paths.throughputs[i];
            if (!follow_specular(batch, paths.owners[i], &path, depth))
                continue;
            scatter(batch, paths.owners[i], &path);
            paths.rays[going_on] = path.ray;
            paths.throughputs[going_on] = path.throughput;
            paths.owners[going_on++] = paths.owners[i];
        }
        paths.count = going_on;
        if (paths.count == 0)
            break;
        kiln_rays_cast(batch->world->rays, paths.rays, paths.count, paths.hits);
        prefetch_sides(batch, paths.hits, paths.count);
        *batch->world->ray_count += paths.count;
    }
    if (batch->waiting > 0)
        flush_lights(batch);
}

/* The rotational irradiance gradient is the sum of L tan(theta) along the axis (Ward and Heckbert,
 * 1992). The tangent is capped, which tames its noise and fits the finite rotations that it is used
 * for. */
static ray_account open_account(kiln_vec3 local, float weight)
{
    const float slope = weight / (float)kiln_max(local.z, 0.3);
    return (ray_account){weight, {slope * (float)local.x, slope * (float)local.y}, 0};
}

/* A ratio estimator: dividing by the weights as drawn makes even light come out exactly, and with
 * no gradient. */
static void normalise(kiln_gathered *bands, size_t count, double weight, const double rotation[2])
{
    const float scale = (float)(KILN_PI / weight);
    for (kiln_gathered *band = bands; band < bands + count; band++) {
        for (int axis = 0; axis < 2; axis++)
            band->rotation_gradient[axis] =
                kiln_rgb_scale(kiln_rgb_add_scaled(band->rotation_gradient[axis], band->irradiance,
                                                   (float)(-rotation[axis] / weight)),
                               scale);
        band->irradiance = kiln_rgb_scale(band->irradiance, scale);
    }
}

static double sample_hemisphere(gather_batch *batch, const kiln_receiver *receiver)
{
    const kiln_gather_options *options = batch->options;
    kiln_hemisphere_sampler hemisphere;
    kiln_hemisphere_open(batch->world, receiver, options->guide, true, options->ray_count,
                         options->seed, &hemisphere);
    hemisphere.is_paired = options->is_paired;
    double weight = 0, rotation[2] = {0}, variance = 0;
    ray_account previous = {0};
    for (size_t done = 0; done < options->ray_count;) {
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_hemisphere_sample directions[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        const size_t count = kiln_hemisphere_cast(&hemisphere, rays, directions, hits);
        for (size_t i = 0; i < count; i++)
            batch->accounts[i] = open_account(directions[i].local, directions[i].weight);
        follow_rays(batch, rays, hits, count);
        for (size_t i = 0; i < count; i++, done++) {
            /* With one ray to a stratum, the noise shows in the steps between neighbours. A step
             * has the weight of its brighter ray, which is large if the guide did not expect it. */
            const ray_account account = batch->accounts[i];
            const float stratum = account.seen > previous.seen ? account.weight : previous.weight;
            const double step = done > 0 ? (account.seen - previous.seen) * stratum : 0;
            variance += step * step / 2;
            previous = account;
            weight += account.weight;
            rotation[0] += account.rotation[0];
            rotation[1] += account.rotation[1];
            if (options->samples)
                options->samples[done] = sample_of(batch, &rays[i], hits[i], account);
        }
    }
    normalise(batch->bands, KILN_GATHERED_LAYERS * batch->world->groups.count, weight, rotation);
    return variance * (KILN_PI / weight) * (KILN_PI / weight);
}

static double sample_secondary(gather_batch *batch, const kiln_receiver *receiver)
{
    const kiln_world *world = batch->world;
    const kiln_receiver_bounds bounds = kiln_receiver_bounds_of(world, receiver);
    kiln_light_sampler sampler;
    if (!kiln_lamp_sampler_for(&batch->options->reflected->secondary, &bounds, KILN_MOST_CUT_NODES,
                               true, &sampler))
        return 0;
    const size_t total = batch->options->ray_count / RAYS_PER_LIGHT_SAMPLE + 1;
    kiln_sobol sobol = kiln_sobol_start(~batch->options->seed);
    double sum = 0, squares = 0;
    for (size_t done = 0; done < total; done += KILN_RAY_BATCH) {
        const size_t count = total - done < KILN_RAY_BATCH ? total - done : KILN_RAY_BATCH;
        kiln_shading_point points[KILN_RAY_BATCH];
        kiln_light_query queries[KILN_RAY_BATCH];
        for (size_t i = 0; i < count; i++) {
            double u[KILN_SOBOL_DIMENSIONS];
            kiln_sobol_next(&sobol, u);
            points[i] = kiln_receiver_point(world, receiver, u + 2);
            queries[i] = (kiln_light_query){&points[i], u[0], u[1]};
        }
        const size_t drawn = batch->waiting =
            kiln_sample_lights(world, &sampler, queries, count, batch->lights);
        for (uint32_t i = 0; i < drawn; i++) {
            batch->lights[i].query = i;
            batch->accounts[i] = open_account(
                kiln_to_frame(&receiver->frame, batch->lights[i].direction), 1 / (float)total);
        }
        flush_lights(batch);
        for (size_t i = 0; i < drawn; i++) {
            sum += batch->accounts[i].seen;
            squares += (double)batch->accounts[i].seen * batch->accounts[i].seen;
        }
    }
    return kiln_max(squares - sum * sum / (double)total, 0) / (double)(total * total);
}

double kiln_gather(const kiln_world *world, const kiln_receiver *receiver,
                   const kiln_gather_options *options, kiln_gathered *bands)
{
    memset(bands, 0, KILN_GATHERED_LAYERS * world->groups.count * sizeof *bands);
    gather_batch batch; /* too large to clear for every receiver */
    batch.world = world;
    batch.options = options;
    batch.bands = bands;
    batch.band_stride = 0;
    batch.waiting = 0;
    const double variance = sample_hemisphere(&batch, receiver);
    return options->reflected && options->reflected->extents && !options->is_paired
               ? variance + sample_secondary(&batch, receiver)
               : variance;
}

void kiln_gather_along(const kiln_world *world, const kiln_reflected_light *reflected,
                       const kiln_ray *rays, size_t count, kiln_gathered *bands)
{
    const kiln_gather_options options = {.reflected = reflected};
    gather_batch batch;
    batch.world = world;
    batch.options = &options;
    batch.bands = bands;
    batch.band_stride = KILN_GATHERED_LAYERS * world->groups.count;
    batch.waiting = 0;
    memset(bands, 0, count * batch.band_stride * sizeof *bands);
    for (size_t i = 0; i < count; i++)
        batch.accounts[i] = (ray_account){.weight = 1};
    kiln_hit hits[KILN_RAY_BATCH];
    kiln_rays_cast(world->rays, rays, count, hits);
    *world->ray_count += count;
    follow_rays(&batch, rays, hits, count);
}
