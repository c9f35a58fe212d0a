#include "solver/importance.h"

#include "base/histogram.h"
#include "base/memory.h"

/* The irradiance below which the share `quantile` of the weight lies. Each patch's weight fades
 * where its light is under `faint`. */
static double quantile_of_light(const kiln_radiosity *radiosity, const float *weights, double faint,
                                double quantile)
{
    kiln_histogram histogram = {0};
    for (size_t i = 0; i < radiosity->patches.count; i++) {
        const double light = kiln_rgb_mean(radiosity->irradiance[i]);
        if (light > 0)
            kiln_histogram_add(&histogram, light, weights[i] * light / (light + faint));
    }
    return kiln_histogram_quantile(&histogram, quantile);
}

/* Weighs the places where a viewer may stand: a patch counts by the enclosed volume
 * before it. */
static void weigh_by_volume(const kiln_radiosity *radiosity, const float *free_path,
                            const float *enclosure, double diagonal, float *weights)
{
    double area = 0;
    for (size_t i = 0; i < radiosity->patches.count; i++)
        area += radiosity->transport.areas[i];
    for (size_t i = 0; i < radiosity->patches.count; i++)
        weights[i] =
            (float)(radiosity->transport.areas[i] / area *
                    (enclosure[i] * enclosure[i] * enclosure[i] * free_path[i] / diagonal + 1e-9));
}

/* Errors are judged against the dimmer places. Returns the irradiance to expose for: that of the
 * brighter ones, and up to a stop less where the light is even and leaves room for it. Places far
 * darker than the brightest are taken for cavities. */
static double find_typical_light(const kiln_radiosity *radiosity, const float *weights,
                                 kiln_importance *importance)
{
    const double faint = 0.005 * quantile_of_light(radiosity, weights, 0, 0.9);
    const double middling = quantile_of_light(radiosity, weights, faint, 0.5);
    const double bright = quantile_of_light(radiosity, weights, faint, 0.9);
    importance->irradiance = quantile_of_light(radiosity, weights, faint, 0.3);
    if (middling == 0)
        return 0;
    return sqrt(quantile_of_light(radiosity, weights, faint, 0.7) * bright) *
           kiln_min(0.5 * pow(bright / middling, 0.2), 1);
}

static double lit_share(const kiln_radiosity *radiosity, size_t patch, double typical)
{
    const double light = kiln_rgb_mean(radiosity->irradiance[patch]);
    return light > 0 ? light / (light + KILN_ERROR_FLOOR * typical) : 0;
}

/* The mean free path at each patch is the length of the rays from it and, two bounces deep, from
 * what it sees: a crack takes after the room that it opens on. Outdoors, rays escape, and
 * `enclosure` (the chance to survive two bounces) fades with the distance from any object. */
static void measure_free_path(const kiln_transport *transport, const float *enclosed,
                              float *free_path, float *enclosure, float *spare)
{
    kiln_transport_apply(transport, enclosed, enclosure);
    for (size_t i = 0; i < transport->count; i++) {
        enclosure[i] = 0.9f * enclosure[i] + 0.1f * enclosed[i];
        free_path[i] = transport->distance[i];
    }
    for (int bounce = 0; bounce < 2; bounce++) {
        kiln_transport_apply(transport, free_path, spare);
        for (size_t i = 0; i < transport->count; i++)
            if (enclosed[i] > 0)
                free_path[i] =
                    kiln_max(free_path[i], 0.3f * free_path[i] + 0.7f * spare[i] / enclosed[i]);
    }
}

/* A back is hidden, as in an attic or a wall, unless it is about as bright as its front or more. */
static float shown_share(const kiln_world *world, const kiln_radiosity *radiosity, size_t patch)
{
    const kiln_clusters *patches = &radiosity->patches;
    const double own = kiln_rgb_mean(radiosity->irradiance[patch]);
    double shown = 0;
    for (uint32_t i = patches->members.first[patch]; i < patches->members.first[patch + 1]; i++) {
        const uint32_t side = patches->members.items[i];
        const double front = kiln_rgb_mean(radiosity->irradiance[patches->of_side[side & ~1u]]);
        shown += kiln_element_area(&world->mesh, side / 2) *
                 (own < front ? kiln_max(own / front, 0.02) : 1);
    }
    return (float)(shown / patches->shapes[patch].area);
}

/* Nooks are many and small; none counts as narrower than a share of the usual space. */
static double least_free_path(const kiln_radiosity *radiosity, const float *free_path,
                              const float *enclosure, double typical)
{
    double logs = 0, weights = 0;
    for (size_t i = 0; i < radiosity->patches.count; i++) {
        const double weight =
            radiosity->transport.areas[i] * enclosure[i] * lit_share(radiosity, i, typical);
        if (free_path[i] > 0) {
            logs += weight * logf(free_path[i]);
            weights += weight;
        }
    }
    return weights > 0 ? 0.7 * exp(logs / weights) : INFINITY;
}

static void weigh_by_light(const kiln_radiosity *radiosity, double exposed,
                           kiln_importance *importance)
{
    double albedo = 0;
    for (size_t i = 0; i < radiosity->patches.count; i++) {
        const kiln_rgb light = radiosity->irradiance[i];
        importance->per_area[i] *= (float)lit_share(radiosity, i, importance->irradiance);
        /* The light on a black surface is seen only when it is exported by itself. */
        const float peak = kiln_rgb_peak(radiosity->albedo[i]);
        importance->per_area[i] *= (peak + 0.001f) / (peak + 0.01f);
        const double weight = importance->per_area[i] * radiosity->transport.areas[i];
        importance->total += weight;
        if (weight > 0)
            albedo += weight * kiln_luminance(kiln_rgb_mul(radiosity->albedo[i], light)) /
                      kiln_rgb_mean(light);
    }
    if (importance->total > 0)
        importance->radiance = albedo / importance->total * exposed / KILN_PI;
}

/* One step of adjoint transport (Smits, Arvo and Salesin, 1992). Patch j gives patch i the share
 * F_ij B_j / E_i of its light. Summed over i by the importance per area I_i, and with A_i F_ij =
 * A_j F_ji, that is A_j B_j times the sum of F_ji I_i / E_i. It is large for the sunlit spot, or
 * the hall behind a door, that lights a whole room. */
static void weigh_adjoint(const kiln_radiosity *radiosity, float *spare,
                          kiln_importance *importance)
{
    for (size_t i = 0; i < radiosity->patches.count; i++) {
        const double light =
            kiln_rgb_mean(radiosity->irradiance[i]) + KILN_ERROR_FLOOR * importance->irradiance;
        spare[i] = light > 0 ? (float)(importance->per_area[i] / light) : 0;
    }
    kiln_transport_apply(&radiosity->transport, spare, importance->adjoint);
    for (size_t j = 0; j < radiosity->patches.count; j++)
        importance->adjoint[j] *=
            kiln_rgb_mean(kiln_rgb_mul(radiosity->albedo[j], radiosity->irradiance[j]));
}

bool kiln_importance_weigh(kiln_context *ctx, const kiln_world *world,
                           const kiln_radiosity *radiosity, kiln_importance *importance)
{
    const size_t count = radiosity->patches.count;
    const double diagonal = kiln_box_diagonal(world->scene->model.bounds);
    *importance = (kiln_importance){0};
    float *free_path = NULL, *enclosure = NULL;
    const bool ok = KILN_NEW(ctx, importance->per_area, count) &&
                    KILN_NEW(ctx, importance->enclosed, count) &&
                    KILN_NEW(ctx, importance->adjoint, count) && KILN_NEW(ctx, free_path, count) &&
                    KILN_NEW(ctx, enclosure, count);
    if (ok) {
        for (size_t i = 0; i < count; i++)
            importance->enclosed[i] = fmaxf(1 - radiosity->transport.escaped[i], 0);
        measure_free_path(&radiosity->transport, importance->enclosed, free_path, enclosure,
                          importance->per_area);
        for (size_t i = 0; i < count; i++)
            enclosure[i] *= shown_share(world, radiosity, i);
        weigh_by_volume(radiosity, free_path, enclosure, diagonal, importance->per_area);
        const double exposed = find_typical_light(radiosity, importance->per_area, importance);
        const double least =
            least_free_path(radiosity, free_path, enclosure, importance->irradiance);
        for (size_t i = 0; i < count; i++) {
            const double size = kiln_max(free_path[i], least);
            /* What faces a narrow gap, as the back of a cupboard does, is seldom seen. */
            const double reach =
                radiosity->transport.distance[i] + radiosity->transport.escaped[i] * size;
            const double seen = kiln_clamp(2.5 * reach / size, 0.1, 1);
            importance->per_area[i] =
                (float)(seen * enclosure[i] / (size * size) + 1 / (diagonal * diagonal));
        }
        weigh_by_light(radiosity, exposed, importance);
        weigh_adjoint(radiosity, free_path, importance);
    }
    kiln_free(enclosure);
    kiln_free(free_path);
    return ok;
}

void kiln_importance_free(kiln_importance *importance)
{
    kiln_free(importance->enclosed);
    kiln_free(importance->adjoint);
    kiln_free(importance->per_area);
    *importance = (kiln_importance){0};
}
