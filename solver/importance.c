#include "solver/importance.h"

#include "base/memory.h"
#include "solver/tune.h"

/* A geometric mean of the irradiance that leaves out what is far darker than the mean itself. It is
 * found from above, so that it settles on the lit rooms and not on the cavities in their walls. */
static double typical_irradiance(const kiln_radiosity *radiosity, const float *density)
{
    double typical = 0, total = 0;
    for (size_t i = 0; i < radiosity->patches.count; i++) {
        const double weight = radiosity->transport.areas[i] * density[i];
        const double light = kiln_rgb_mean(radiosity->irradiance[i]);
        typical += weight * light;
        total += light > 0 ? weight : 0;
    }
    typical = typical > 0 ? typical / total : 0;
    for (int round = 0; round < 8 && typical > 0; round++) {
        double logs = 0, weights = 0;
        for (size_t i = 0; i < radiosity->patches.count; i++) {
            const double light = kiln_rgb_mean(radiosity->irradiance[i]);
            const double weight =
                radiosity->transport.areas[i] * density[i] * light / (light + 0.05 * typical);
            logs += light > 0 ? weight * log(light) : 0;
            weights += weight;
        }
        typical = exp(logs / weights);
    }
    return typical;
}

static double lit_share(const kiln_radiosity *radiosity, size_t patch, double typical)
{
    const double light = kiln_rgb_mean(radiosity->irradiance[patch]);
    return light > 0 ? light / (light + KILN_DIM * typical) : 0;
}

/* The size of the space at each patch is the length of the rays from it and, two bounces deep, from
 * what it sees: a crack takes after the room that it opens on. Outdoors, rays escape, and `shut`
 * (the chance to survive two bounces) fades with the distance from any object. */
static void measure_space(const kiln_transport *transport, const float *shut_in, float *space,
                          float *shut, float *spare)
{
    kiln_transport_apply(transport, shut_in, shut);
    for (size_t i = 0; i < transport->count; i++) {
        shut[i] = 0.9f * shut[i] + 0.1f * shut_in[i];
        space[i] = transport->distance[i];
    }
    for (int bounce = 0; bounce < 2; bounce++) {
        kiln_transport_apply(transport, space, spare);
        for (size_t i = 0; i < transport->count; i++)
            if (shut_in[i] > 0)
                space[i] = kiln_max(space[i], 0.3f * space[i] + 0.7f * spare[i] / shut_in[i]);
    }
}

/* Nooks are many and small; none counts as narrower than a share of the usual space. */
static double least_space(const kiln_radiosity *radiosity, const float *space, const float *shut)
{
    const double typical = typical_irradiance(radiosity, shut);
    double logs = 0, weights = 0;
    for (size_t i = 0; i < radiosity->patches.count; i++) {
        const double weight =
            radiosity->transport.areas[i] * shut[i] * lit_share(radiosity, i, typical);
        if (space[i] > 0) {
            logs += weight * log(space[i]);
            weights += weight;
        }
    }
    return weights > 0 ? TUNE(LEASTSPACE, 0.7) * exp(logs / weights) : INFINITY;
}

static void weigh_by_light(const kiln_radiosity *radiosity, kiln_importance *importance)
{
    importance->irradiance = typical_irradiance(radiosity, importance->density);
    double albedo = 0;
    for (size_t i = 0; i < radiosity->patches.count; i++) {
        const kiln_rgb light = radiosity->irradiance[i];
        importance->density[i] *= (float)lit_share(radiosity, i, importance->irradiance);
        const double weight = importance->density[i] * radiosity->transport.areas[i];
        importance->total += weight;
        if (weight > 0)
            albedo += weight * kiln_luminance(kiln_rgb_mul(radiosity->albedo[i], light)) /
                      kiln_rgb_mean(light);
    }
    if (importance->total > 0)
        importance->radiance = albedo / importance->total * importance->irradiance / KILN_PI;
}

bool kiln_importance_weigh(kiln_context *ctx, const kiln_world *world,
                           const kiln_radiosity *radiosity, kiln_importance *importance)
{
    const size_t count = radiosity->patches.count;
    const double diagonal = kiln_box_diagonal(world->scene->model.bounds);
    *importance = (kiln_importance){0};
    float *space = NULL, *shut = NULL;
    const bool ok = KILN_NEW(ctx, importance->density, count) &&
                    KILN_NEW(ctx, importance->shut_in, count) && KILN_NEW(ctx, space, count) &&
                    KILN_NEW(ctx, shut, count);
    if (ok) {
        for (size_t i = 0; i < count; i++)
            importance->shut_in[i] = fmaxf(1 - radiosity->transport.escaped[i], 0);
        measure_space(&radiosity->transport, importance->shut_in, space, shut, importance->density);
        const double least = least_space(radiosity, space, shut);
        for (size_t i = 0; i < count; i++) {
            const double size = kiln_max(space[i], least);
            importance->density[i] = (float)(shut[i] / (size * size) + 1 / (diagonal * diagonal));
        }
        weigh_by_light(radiosity, importance);
        TRACE("importance %.1f least %.3g E %.3g", importance->total, least,
              importance->irradiance);
    }
    kiln_free(shut);
    kiln_free(space);
    return ok;
}

void kiln_importance_free(kiln_importance *importance)
{
    kiln_free(importance->shut_in);
    kiln_free(importance->density);
    *importance = (kiln_importance){0};
}
