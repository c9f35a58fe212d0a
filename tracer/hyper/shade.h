/* What one 4-D ray sees, with shadows, mirrors and glass. */
#pragma once

#include "tracer/hyper/observer.h"

/* What is seen in a mirror or through glass adds smoke of its own colour, so that it stands out. */
typedef struct {
    kiln_rgb radiance;
    double extinction; /* coefficient of the smoke at this point of the retina, per unit of the
                          retina's length */
    kiln_rgb glow;     /* the smoke's colour times its extinction */
} kiln_sight;

/* For a ray from the observer's eye that has hit something. */
kiln_sight kiln_shade(const kiln_space *space, const kiln_observer *observer, const kiln_ray4 *ray,
                      kiln_hit4 hit);
