/* What one 4-D ray sees, with shadows, mirrors and glass. */
#pragma once

#include "tracer/hyper/observer.h"

typedef struct {
    kiln_rgb radiance;
    double density; /* of the smoke at this point of the retina, per unit of the retina's length */
} kiln_sight;

/* For a ray from the observer's eye that has hit something. */
kiln_sight kiln_shade(const kiln_space *space, const kiln_observer *observer, const kiln_ray4 *ray,
                      kiln_hit4 hit);
