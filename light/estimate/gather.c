#include "light/estimate/gather.h"

#include "light/scattering/specular.h"
#include "light/sources/sky.h"

#include <string.h>

/* One ray's weights: for the irradiance, and for its two tilts. */
typedef struct {
    float weight, lean[2];
    float seen; /* the radiance found so far */
} ray_account;

static void credit(kiln_gathered *band, kiln_rgb radiance, ray_account *account)
{
    band->irradiance = kiln_rgb_add_scaled(band->irradiance, radiance, account->weight);
    for (int axis = 0; axis < 2; axis++)
        band->tilt[axis] = kiln_rgb_add_scaled(band->tilt[axis], radiance, account->lean[axis]);
    account->seen += kiln_rgb_mean(radiance);
}

static void read_hit(const kiln_world *world, const kiln_rgb *reflected, const kiln_path *path,
                     kiln_gathered *bands, ray_account *account)
{
    const uint32_t side = path->hit.side;
    if (side == KILN_NONE) {
        credit(&bands[2 * world->sets.sky + KILN_GLOW],
               kiln_rgb_mul(path->weight, kiln_sky_glow(world->scene, path->ray.direction)),
               account);
        return;
    }
    for (size_t set = 0; reflected && set < world->sets.count; set++)
        credit(&bands[2 * set + KILN_BOUNCE],
               kiln_rgb_mul(path->weight, reflected[side * world->sets.count + set]), account);
    if (side % 2 || !(world->traits[side / 2] & KILN_EMITS))
        return;
    const kiln_element *element = &world->mesh.elements[side / 2];
    const kiln_uv uv = kiln_face_uv(&world->scene->model, element->face,
                                    kiln_interpolate_uv(element->at, path->hit.at));
    const kiln_rgb emitted =
        kiln_material_emission(kiln_face_material(world->scene, element->face), uv, 0);
    credit(&bands[2 * kiln_face_set(world, element->face) + KILN_GLOW],
           kiln_rgb_scale(kiln_rgb_mul(path->weight, emitted),
                          kiln_lamps_broad_share(&world->lamps, element->face, path->length)),
           account);
}

/* dE / d(tilt) is the sum of L tan(theta) along the axis (Ward and Heckbert, 1992). The tangent is
 * capped, which tames its noise and fits the finite tilts that it is used for. */
static ray_account open_account(const kiln_fan_ray *share)
{
    const float slope = share->weight / (float)kiln_max(share->local.z, 0.3);
    return (ray_account){
        share->weight, {slope * (float)share->local.x, slope * (float)share->local.y}, 0};
}

double kiln_gather(const kiln_world *world, const kiln_receiver *receiver,
                   const kiln_gather_options *options, kiln_gathered *bands)
{
    const size_t band_count = KILN_GATHERED_LAYERS * world->sets.count;
    memset(bands, 0, band_count * sizeof *bands);
    kiln_fan fan;
    kiln_fan_open(world, receiver, options->guide, true, options->ray_count, options->seed, &fan);
    double weight = 0, lean[2] = {0}, variance = 0;
    ray_account previous = {0};
    for (size_t done = 0; done < options->ray_count;) {
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_fan_ray shares[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        const size_t count = kiln_fan_cast(&fan, rays, shares, hits);
        for (size_t i = 0; i < count; i++, done++) {
            ray_account account = open_account(&shares[i]);
            kiln_path path = kiln_path_start(&rays[i], hits[i]);
            do
                read_hit(world, options->reflected, &path, bands, &account);
            while (kiln_hit_is_specular(world, path.hit) && kiln_path_turn(world, &path));
            /* With one ray to a stratum, the noise shows in the steps between neighbours. */
            const double step =
                (account.seen - previous.seen) * kiln_min(account.weight, previous.weight);
            variance += step * step / 2;
            previous = account;
            weight += account.weight;
            lean[0] += account.lean[0];
            lean[1] += account.lean[1];
            if (options->glimpses)
                options->glimpses[done] =
                    (kiln_glimpse){rays[i].origin, rays[i].direction, hits[i].distance,
                                   account.seen, account.weight};
        }
    }
    /* Dividing by the weights as drawn makes even light come out exactly, and with no tilt. */
    const float scale = (float)(KILN_PI / weight);
    for (kiln_gathered *band = bands; band < bands + band_count; band++) {
        for (int axis = 0; axis < 2; axis++)
            band->tilt[axis] =
                kiln_rgb_scale(kiln_rgb_add_scaled(band->tilt[axis], band->irradiance,
                                                   (float)(-lean[axis] / weight)),
                               scale);
        band->irradiance = kiln_rgb_scale(band->irradiance, scale);
    }
    return variance * scale * scale;
}
