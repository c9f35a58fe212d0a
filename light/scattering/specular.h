/* Following one ray off mirrors and through glass. */
#pragma once

#include "light/world.h"

enum { KILN_MOST_MEDIA = 4 };

/* The bodies of glass that a ray is in, by their indices of refraction; the one entered last
 * counts. All zeros serves at any start: a ray that begins under water learns so as it leaves. */
typedef struct {
    float indices[KILN_MOST_MEDIA];
    int count;
    float at_start; /* 0 while no more is known than that it may be air */
} kiln_media;

/* One way on from a mirror or from glass. */
typedef struct {
    kiln_ray ray;   /* the caller sets its seed */
    kiln_rgb share; /* of the power */
    float squeeze;  /* radiance that comes back is worth share * squeeze, as L / index^2 is kept */
    bool bends;     /* false only through a pane */
    kiln_media media;
} kiln_way;

enum { KILN_MOST_WAYS = 2 };

/* Lists the ways on, the one through the surface first, for a ray in `direction` that has met a
 * specular face. `site` is the hit's; its normal may have been tilted by a bump or by roughness. */
size_t kiln_specular_ways(const kiln_world *world, kiln_hit hit, const kiln_site *site,
                          kiln_vec3 direction, const kiln_media *media,
                          kiln_way ways[KILN_MOST_WAYS]);

typedef struct {
    kiln_ray ray;
    kiln_hit hit;    /* where `ray` ends */
    kiln_rgb weight; /* what the radiance that comes back along `ray` is worth at the start */
    float squeeze;   /* power that goes out along the path is scaled by weight / squeeze */
    double length;   /* from the start to the hit */
    int turns;
    bool bent; /* it has done more than cross panes */
    kiln_media media;
    uint64_t random;
} kiln_path;

static inline kiln_path kiln_path_start(const kiln_ray *ray, kiln_hit hit)
{
    return (kiln_path){.ray = *ray,
                       .hit = hit,
                       .weight = kiln_grey(1),
                       .squeeze = 1,
                       .length = hit.distance,
                       .random = ray->seed};
}

static inline bool kiln_hit_is_specular(const kiln_world *world, kiln_hit hit)
{
    return hit.side != KILN_NONE && world->traits[hit.side / 2] & KILN_SPECULAR;
}

/* If the path's hit is a mirror or glass, takes one way on from it at random, finds the next hit
 * and returns true. A rough mirror scatters by GGX, and faint paths end by Russian roulette. */
bool kiln_path_turn(const kiln_world *world, kiln_path *path);

/* The same, but only by a way that bends: what crosses a pane is left to shadow rays. */
bool kiln_path_bend(const kiln_world *world, kiln_path *path);
