/* Following one ray off mirrors and through glass. */
#pragma once

#include "light/world.h"

typedef struct {
    kiln_ray ray;
    kiln_hit hit;    /* where `ray` ends */
    kiln_rgb weight; /* what the radiance that comes back along `ray` is worth at the start */
    double length;   /* from the start to the hit */
    int turns;
    bool bent; /* it has done more than cross panes */
    uint64_t random;
} kiln_path;

static inline kiln_path kiln_path_start(const kiln_ray *ray, kiln_hit hit)
{
    return (kiln_path){.ray = *ray,
                       .hit = hit,
                       .weight = kiln_grey(1),
                       .length = hit.distance,
                       .random = ray->seed};
}

static inline bool kiln_hit_is_specular(const kiln_world *world, kiln_hit hit)
{
    return hit.side != KILN_NONE && world->traits[hit.side / 2] & KILN_SPECULAR;
}

/* If the path's hit is a mirror or glass, takes one way on from it at random, finds the next hit
 * and returns true. */
bool kiln_path_turn(const kiln_world *world, kiln_path *path);
