#include "light/estimate/gather.h"

#include "light/sources/sky.h"
#include "light/specular.h"

#include <string.h>

/* One ray's weights: for the irradiance, and for the two components of its rotational gradient. */
typedef struct {
    float weight, rotation[2];
    float seen; /* the radiance found so far */
} ray_account;

static void credit(kiln_gathered *band, kiln_rgb radiance, ray_account *account)
{
    band->irradiance = kiln_rgb_add_scaled(band->irradiance, radiance, account->weight);
    for (int axis = 0; axis < 2; axis++)
        band->rotation_gradient[axis] =
            kiln_rgb_add_scaled(band->rotation_gradient[axis], radiance, account->rotation[axis]);
    account->seen += kiln_rgb_mean(radiance);
}

static void read_hit(const kiln_world *world, const kiln_rgb *reflected,
                     const kiln_specular_path *path, kiln_gathered *bands, ray_account *account)
{
    const uint32_t side = path->hit.side;
    if (side == KILN_NONE) {
        credit(&bands[2 * world->groups.sky + KILN_BSDF_DIRECT],
               kiln_rgb_mul(path->throughput, kiln_sky_clamped(world->scene, path->ray.direction)),
               account);
        return;
    }
    for (size_t group = 0; reflected && group < world->groups.count; group++)
        credit(&bands[2 * group + KILN_BOUNCE],
               kiln_rgb_mul(path->throughput, reflected[side * world->groups.count + group]),
               account);
    if (side % 2 || !(world->traits[side / 2] & KILN_EMITS))
        return;
    const kiln_element *element = &world->mesh.elements[side / 2];
    const kiln_uv uv = kiln_face_uv(&world->scene->model, element->face,
                                    kiln_interpolate_uv(element->at, path->hit.at));
    const kiln_rgb emitted =
        kiln_material_emission(kiln_face_material(world->scene, element->face), uv, 0);
    credit(&bands[2 * kiln_face_group(world, element->face) + KILN_BSDF_DIRECT],
           kiln_rgb_scale(kiln_rgb_mul(path->throughput, emitted),
                          kiln_lamps_bsdf_weight(&world->lamps, element->face, path->length)),
           account);
}

/* The rotational irradiance gradient is the sum of L tan(theta) along the axis (Ward and Heckbert,
 * 1992). The tangent is capped, which tames its noise and fits the finite rotations that it is used
 * for. */
static ray_account open_account(const kiln_hemisphere_sample *direction)
{
    const float slope = direction->weight / (float)kiln_max(direction->local.z, 0.3);
    return (ray_account){direction->weight,
                         {slope * (float)direction->local.x, slope * (float)direction->local.y},
                         0};
}

double kiln_gather(const kiln_world *world, const kiln_receiver *receiver,
                   const kiln_gather_options *options, kiln_gathered *bands)
{
    const size_t band_count = KILN_GATHERED_LAYERS * world->groups.count;
    memset(bands, 0, band_count * sizeof *bands);
    kiln_hemisphere_sampler hemisphere;
    kiln_hemisphere_open(world, receiver, options->guide, true, options->ray_count, options->seed,
                         &hemisphere);
    double weight = 0, rotation[2] = {0}, variance = 0;
    ray_account previous = {0};
    for (size_t done = 0; done < options->ray_count;) {
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_hemisphere_sample directions[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        const size_t count = kiln_hemisphere_cast(&hemisphere, rays, directions, hits);
        for (size_t i = 0; i < count; i++, done++) {
            ray_account account = open_account(&directions[i]);
            kiln_specular_path path = kiln_specular_path_start(&rays[i], hits[i]);
            do
                read_hit(world, options->reflected, &path, bands, &account);
            while (kiln_hit_is_specular(world, path.hit) && kiln_specular_bounce(world, &path));
            /* With one ray to a stratum, the noise shows in the steps between neighbours. */
            const double step =
                (account.seen - previous.seen) * kiln_min(account.weight, previous.weight);
            variance += step * step / 2;
            previous = account;
            weight += account.weight;
            rotation[0] += account.rotation[0];
            rotation[1] += account.rotation[1];
            if (options->samples)
                options->samples[done] =
                    (kiln_gather_sample){rays[i].origin, rays[i].direction, hits[i].distance,
                                         account.seen, account.weight};
        }
    }
    /* A ratio estimator: dividing by the weights as drawn makes even light come out exactly, and
     * with no gradient. */
    const float scale = (float)(KILN_PI / weight);
    for (kiln_gathered *band = bands; band < bands + band_count; band++) {
        for (int axis = 0; axis < 2; axis++)
            band->rotation_gradient[axis] =
                kiln_rgb_scale(kiln_rgb_add_scaled(band->rotation_gradient[axis], band->irradiance,
                                                   (float)(-rotation[axis] / weight)),
                               scale);
        band->irradiance = kiln_rgb_scale(band->irradiance, scale);
    }
    return variance * scale * scale;
}
