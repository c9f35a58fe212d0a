/* What an ordinary camera sees of the observer's retina. */
#pragma once

#include "scene/camera.h"
#include "tracer/hyper/shade.h"

enum { KILN_MOST_STRIPS = 2 + KILN_AXES };

/* Strips of the picture, in pixels, which all hold a solid's image. */
typedef struct {
    int count; /* 0 if the image may be anywhere */
    struct {
        double x, y; /* the unit normal */
        kiln_span range;
    } strips[KILN_MOST_STRIPS];
} kiln_strips;

typedef struct {
    const kiln_space *space;
    kiln_observer observer;
    kiln_view view; /* in the retina's coordinates */
    double step;    /* the longest between samples of smoke */
    bool opaque;
} kiln_gaze;

/* The part of a view ray that lies within the retina: the 4-D rays `ray` + s `sweep`. */
typedef struct {
    kiln_ray4 ray;
    kiln_vec4 sweep;
    kiln_span window;
} kiln_chord;

typedef struct {
    kiln_span span;
    const kiln_solid *solid;
} kiln_crossing;

/* The light gathered along a view ray so far, and the share that still gets through. */
typedef struct {
    kiln_rgb radiance;
    float clear;
} kiln_smoke;

kiln_strips kiln_strips_of(const kiln_gaze *gaze, const kiln_solid *solid);

/* False only if the image misses the square that reaches `half` each way from (x, y). */
static inline bool kiln_strips_touches(const kiln_strips *outline, double x, double y, double half)
{
    for (int i = 0; i < outline->count; i++) {
        const double nx = outline->strips[i].x, ny = outline->strips[i].y;
        const double along = nx * x + ny * y, reach = half * (fabs(nx) + fabs(ny));
        if (along + reach < outline->strips[i].range.low ||
            along - reach > outline->strips[i].range.high)
            return false;
    }
    return true;
}

kiln_chord kiln_chord_through(const kiln_gaze *gaze, double x, double y);

static inline kiln_ray4 kiln_chord_ray(const kiln_chord *chord, double s)
{
    return (kiln_ray4){chord->ray.origin, kiln_add_scaled4(chord->ray.direction, chord->sweep, s)};
}

/* Beer's law, for a further stretch of the given length. */
void kiln_smoke_add(kiln_smoke *smoke, kiln_sight sight, double length);

/* The smoke in front of the backdrop, on which the retina is a paler disc. */
kiln_rgb kiln_smoke_color(const kiln_gaze *gaze, const kiln_chord *chord, kiln_smoke smoke);

/* What a chord sees, given every solid whose image it crosses. Reorders the crossings. */
kiln_rgb kiln_chord_color(const kiln_gaze *gaze, const kiln_chord *chord, kiln_crossing *crossings,
                          size_t count);

/* The colour of one point of the retina. */
kiln_rgb kiln_retina_color(const kiln_gaze *gaze, kiln_vec3 point);
