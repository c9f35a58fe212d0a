/* The 4-D eye. Its retina is the unit ball of three dimensions, and the point p of it looks along
 * forward + spread (p.x axes[0] + p.y axes[1] + p.z axes[2]). */
#pragma once

#include "tracer/hyper/space.h"

typedef struct {
    kiln_vec4 eye, forward, axes[3];
    double spread; /* the tangent of half the field of view */
} kiln_observer;

/* From the scene's camera of that name, or from its first if `name` is NULL. What that leaves open
 * is chosen so as to show the whole subject. */
bool kiln_observer_of(kiln_context *ctx, const kiln_space *space, const char *name,
                      kiln_observer *observer);

/* How the direction of sight changes with a step on the retina. */
static inline kiln_vec4 kiln_observer_sweep(const kiln_observer *observer, kiln_vec3 step)
{
    const kiln_vec4 *axes = observer->axes;
    return kiln_scale4(
        kiln_add_scaled4(kiln_add_scaled4(kiln_scale4(axes[0], step.x), axes[1], step.y), axes[2],
                         step.z),
        observer->spread);
}

/* Distances along it are depths. */
static inline kiln_ray4 kiln_observer_ray(const kiln_observer *observer, kiln_vec3 point)
{
    return (kiln_ray4){observer->eye, kiln_add_scaled4(observer->forward,
                                                       kiln_observer_sweep(observer, point), 1)};
}

/* The parts of a vector along the retina's axes. */
static inline kiln_vec3 kiln_observer_across(const kiln_observer *observer, kiln_vec4 vector)
{
    return (kiln_vec3){kiln_dot4(vector, observer->axes[0]), kiln_dot4(vector, observer->axes[1]),
                       kiln_dot4(vector, observer->axes[2])};
}
