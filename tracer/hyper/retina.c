#include "tracer/hyper/retina.h"

#include <stdlib.h>

#define DARKEST 0.004f   /* the share of light at which a view ray stops */
#define SKIN 0.02        /* how far into its span an opaque image is read */
#define RETINA_GLOW 0.35 /* of the backdrop, per unit of length */

enum { FEWEST_SAMPLES = 4, MIRROR_FINENESS = 3 };

kiln_chord kiln_chord_through(const kiln_gaze *gaze, double x, double y)
{
    kiln_vec3 origin, direction;
    kiln_view_ray(&gaze->view, x, y, (kiln_vec3){0, 0, 0}, &origin, &direction);
    const double distance = -kiln_dot(origin, direction);
    const kiln_vec3 middle = kiln_add_scaled(origin, direction, distance);
    const double half = sqrt(kiln_max(1 - kiln_dot(middle, middle), 0));
    return (kiln_chord){kiln_observer_ray(&gaze->observer, middle),
                        kiln_observer_sweep(&gaze->observer, direction),
                        {kiln_clamp(-distance, -half, half), half}};
}

void kiln_smoke_add(kiln_smoke *smoke, kiln_sight sight, double length)
{
    if (!(sight.extinction > 0))
        return;
    const double lost = -expm1(-sight.extinction * length);
    smoke->radiance =
        kiln_rgb_add_scaled(smoke->radiance, sight.glow, smoke->clear * lost / sight.extinction);
    smoke->clear *= 1 - lost;
}

kiln_rgb kiln_smoke_color(const kiln_gaze *gaze, const kiln_chord *chord, kiln_smoke smoke)
{
    const kiln_space *space = gaze->space;
    const float glow = RETINA_GLOW * (chord->window.high - chord->window.low);
    const kiln_rgb pale = kiln_rgb_min(space->backdrop, kiln_grey(0.03f * space->strength));
    return kiln_rgb_add_scaled(smoke.radiance, kiln_rgb_add_scaled(space->backdrop, pale, glow),
                               smoke.clear);
}

static kiln_hit4 nearest(const kiln_crossing *crossings, size_t count, const kiln_ray4 *ray)
{
    kiln_hit4 hit = {NULL, INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double distance = kiln_solid_distance(crossings[i].solid, ray);
        if (distance < hit.distance)
            hit = (kiln_hit4){crossings[i].solid, distance};
    }
    return hit;
}

/* What a mirror or glass shows is smaller than its own image. */
static double step_within(const kiln_gaze *gaze, const kiln_crossing *crossing)
{
    const kiln_material_kind kind = kiln_space_material(gaze->space, crossing->solid, 0)->kind;
    return kiln_min(gaze->step / (kind == KILN_MATERIAL_DIFFUSE ? 1 : MIRROR_FINENESS),
                    (crossing->span.high - crossing->span.low) / FEWEST_SAMPLES * (1 + 1e-6));
}

/* A stretch over which the same solids are met. */
static void cross_stretch(const kiln_gaze *gaze, const kiln_chord *chord,
                          const kiln_crossing *crossings, size_t count, kiln_span stretch,
                          kiln_smoke *smoke)
{
    double step = INFINITY;
    for (size_t i = 0; i < count; i++)
        step = kiln_min(step, step_within(gaze, &crossings[i]));
    const int samples = (int)ceil((stretch.high - stretch.low) / step);
    const double length = (stretch.high - stretch.low) / samples;
    for (int i = 0; i < samples && smoke->clear > DARKEST; i++) {
        const kiln_ray4 ray = kiln_chord_ray(chord, stretch.low + (i + 0.5) * length);
        const kiln_hit4 hit = nearest(crossings, count, &ray);
        if (hit.solid)
            kiln_smoke_add(smoke, kiln_shade(gaze->space, &gaze->observer, &ray, hit), length);
    }
}

static int compare_starts(const void *first, const void *second)
{
    const kiln_crossing *a = first, *b = second;
    return a->span.low != b->span.low ? kiln_compare(a->span.low, b->span.low)
                                      : (a->solid > b->solid) - (a->solid < b->solid);
}

/* Sweeps from end to end of the spans. Those that are open are kept at the front of the list. */
static kiln_smoke gather_smoke(const kiln_gaze *gaze, const kiln_chord *chord,
                               kiln_crossing *crossings, size_t count)
{
    kiln_smoke smoke = {.clear = 1};
    size_t open = 0, next = 0;
    for (double s = 0; (open > 0 || next < count) && smoke.clear > DARKEST;) {
        if (open == 0)
            s = crossings[next].span.low;
        while (next < count && crossings[next].span.low <= s)
            crossings[open++] = crossings[next++];
        double end = next < count ? crossings[next].span.low : INFINITY;
        for (size_t i = 0; i < open; i++)
            end = kiln_min(end, crossings[i].span.high);
        cross_stretch(gaze, chord, crossings, open, (kiln_span){s, end}, &smoke);
        s = end;
        for (size_t i = open; i-- > 0;)
            if (crossings[i].span.high <= s)
                crossings[i] = crossings[--open];
    }
    return smoke;
}

/* A plane's image may fill the retina, so it shows only where nothing else does. */
static kiln_span first_span(const kiln_gaze *gaze, const kiln_crossing *crossings, size_t count)
{
    const kiln_shape *shapes = gaze->space->description->shapes;
    for (size_t i = 0; i < count; i++)
        if (shapes[crossings[i].solid->object->shape].kind != KILN_SHAPE_PLANE)
            return crossings[i].span;
    return crossings->span;
}

/* The skin of an image is where 4-D rays graze the solid, and half of it faces away from any lamp.
 * The normal there lies along the retina, so it is also lit from the camera, as a 3-D model is. */
static kiln_smoke find_skin(const kiln_gaze *gaze, const kiln_chord *chord,
                            const kiln_crossing *crossings, size_t count)
{
    const kiln_span first = first_span(gaze, crossings, count);
    const kiln_ray4 ray =
        kiln_chord_ray(chord, first.low + SKIN * kiln_min(first.high - first.low, gaze->step));
    const kiln_hit4 hit = nearest(crossings, count, &ray);
    if (!hit.solid)
        return (kiln_smoke){.clear = 1};
    int side;
    const kiln_vec4 normal = kiln_solid_normal(hit.solid, kiln_ray4_at(&ray, hit.distance), &side);
    const kiln_material *material = kiln_space_material(gaze->space, hit.solid, side);
    const double facing = fabs(kiln_dot4(normal, kiln_unit4(chord->sweep)));
    const kiln_rgb lit = kiln_shade(gaze->space, &gaze->observer, &ray, hit).radiance;
    return (kiln_smoke){kiln_rgb_add_scaled(kiln_rgb_scale(lit, 0.6f),
                                            kiln_rgb_add(material->albedo, material->tint),
                                            0.45 * gaze->space->strength * facing * facing),
                        0};
}

kiln_rgb kiln_chord_color(const kiln_gaze *gaze, const kiln_chord *chord, kiln_crossing *crossings,
                          size_t count)
{
    if (count > 1)
        qsort(crossings, count, sizeof *crossings, compare_starts);
    return kiln_smoke_color(gaze, chord,
                            gaze->opaque && count > 0
                                ? find_skin(gaze, chord, crossings, count)
                                : gather_smoke(gaze, chord, crossings, count));
}

kiln_rgb kiln_retina_color(const kiln_gaze *gaze, kiln_vec3 point)
{
    const kiln_ray4 ray = kiln_observer_ray(&gaze->observer, point);
    const kiln_hit4 hit = kiln_space_trace(gaze->space, &ray, INFINITY);
    return hit.solid ? kiln_shade(gaze->space, &gaze->observer, &ray, hit).radiance
                     : gaze->space->backdrop;
}
