#include "measure/verify/walk.h"

#define SURE_SHARE 0.7 /* of the light: a walk that carries less plays Russian roulette */
#define MOST_SURVIVAL 0.98
#define BLIND_SHARE 0.2 /* of the steps ignore the baked light, which may be missing somewhere */

enum { FIRST_STEP_RAYS = 64 };

static kiln_landing open_landing(kiln_rgb throughput, kiln_rgb light)
{
    return (kiln_landing){.floor =
                              (float)(BLIND_SHARE * kiln_max(SURE_SHARE / kiln_rgb_peak(throughput),
                                                             kiln_rgb_mean(light)))};
}

/* Doubles the rays until they are spent, so that each round is guided by all before it. The last
 * round finds the landing. */
static kiln_rgb measure_residual(const kiln_bounce_tracer *tracer, kiln_station *station,
                                 uint32_t rays, kiln_rgb throughput, uint64_t seed,
                                 kiln_landing *landing)
{
    kiln_rgb light = {0};
    double weight = 0;
    for (uint32_t count = rays < KILN_PILOT_RAYS ? rays : KILN_PILOT_RAYS; station->rays < rays;
         count *= 2) {
        *landing = open_landing(throughput, light);
        const kiln_rgb found = kiln_last_bounce(tracer, station, count, kiln_seed_for(seed, count),
                                                station->rays + count < rays ? NULL : landing);
        const double own = kiln_rays_weight(count, weight == 0);
        weight += own;
        light = kiln_rgb_add_scaled(light, kiln_rgb_sub(found, light), (float)(own / weight));
    }
    return kiln_rgb_sub(light, kiln_side_irradiance(tracer->renderer->solution, station->hit.side,
                                                    station->hit.at, KILN_ALL_LAYERS));
}

kiln_residual_walk kiln_residual_walk_from(const kiln_bounce_tracer *tracer,
                                           const kiln_station *start, double light, uint32_t rays,
                                           uint64_t seed)
{
    kiln_station station = *start;
    kiln_rgb throughput = kiln_grey((float)(1 / light));
    kiln_landing landing = open_landing(throughput, kiln_grey(0));
    kiln_last_bounce(tracer, &station, FIRST_STEP_RAYS, ~seed, &landing);
    kiln_residual_walk walk = {.rays = FIRST_STEP_RAYS};
    for (;;) {
        const double survival =
            kiln_min(kiln_rgb_peak(throughput) * landing.total / SURE_SHARE, MOST_SURVIVAL);
        if (!(kiln_random(&seed) < survival))
            return walk;
        throughput =
            kiln_rgb_scale(kiln_rgb_mul(throughput, landing.weight), (float)(1 / survival));
        if (!isfinite(kiln_rgb_mean(throughput)))
            return walk;
        kiln_station_start(landing.hit, landing.media, &station);
        const kiln_rgb residual =
            measure_residual(tracer, &station, rays, throughput, ~seed, &landing);
        walk.inherited = kiln_rgb_add(walk.inherited, kiln_rgb_mul(throughput, residual));
        walk.rays += station.rays;
    }
}
