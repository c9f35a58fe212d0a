#include "tests/support/march.h"

kiln_rgb march_pixel(const kiln_gaze *gaze, double x, double y, double step)
{
    const kiln_space *space = gaze->space;
    const kiln_chord chord = kiln_chord_through(gaze, x, y);
    const double length = chord.window.high - chord.window.low;
    const int count = (int)ceil(length / step);
    kiln_smoke smoke = {.clear = 1};
    for (int i = 0; i < count; i++) {
        const kiln_ray4 ray = kiln_chord_ray(&chord, chord.window.low + (i + 0.5) * length / count);
        kiln_hit4 hit = {NULL, INFINITY};
        for (size_t k = 0; k < space->solid_count; k++) {
            const double distance = kiln_solid_distance(&space->solids[k], &ray);
            if (distance < hit.distance)
                hit = (kiln_hit4){&space->solids[k], distance};
        }
        if (hit.solid)
            kiln_smoke_add(&smoke, kiln_shade(space, &gaze->observer, &ray, hit), length / count);
    }
    return kiln_smoke_color(gaze, &chord, smoke);
}
