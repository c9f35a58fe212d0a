/* A ray, and what it hits. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

typedef struct kiln_rays kiln_rays;

enum { KILN_RAY_BATCH = 64 }; /* a good size for batches on the stack */

typedef struct {
    kiln_vec3 origin;
    kiln_vec3 direction; /* of unit length */
    double tmax;
    uint32_t seed; /* decides which partly opaque surfaces stop this ray */
} kiln_ray;

typedef struct {
    uint32_t side; /* KILN_NONE if the ray met nothing */
    kiln_uv at;    /* barycentric, in the element */
    float distance;
    uint32_t instance; /* counted from 1; 0 if the element was met where it lies */
} kiln_hit;
