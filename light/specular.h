/* The specular BSDF of mirrors and glass, and paths that follow it. */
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

/* One delta lobe of a specular BSDF: its reflection or its transmission. */
typedef struct {
    kiln_ray ray;    /* the caller sets its seed */
    kiln_rgb weight; /* of the power */
    float eta_scale; /* radiance scales by weight * eta_scale, since L / eta^2 is kept */
    bool deflects;   /* false only through a pane */
    kiln_media media;
} kiln_specular_sample;

enum { KILN_SPECULAR_LOBES = 2 };

/* Lists the lobes, transmission first, for a ray in `direction` that has met a specular face.
 * `point` is the hit's; its normal may have been tilted by a bump or by roughness. */
size_t kiln_specular_lobes(const kiln_world *world, kiln_hit hit, const kiln_shading_point *point,
                           kiln_vec3 direction, const kiln_media *media,
                           kiln_specular_sample lobes[KILN_SPECULAR_LOBES]);

typedef struct {
    kiln_ray ray;
    kiln_hit hit;        /* where `ray` ends */
    kiln_rgb throughput; /* for the radiance that comes back along `ray` */
    float eta_scale;     /* power that goes out is scaled by throughput / eta_scale */
    double length;       /* from the start to the hit */
    int bounces;
    bool is_deflected; /* it has done more than cross panes */
    bool is_sight;     /* its rays are lines of sight, as in kiln_rays_look */
    kiln_media media;
    uint64_t random;
} kiln_specular_path;

static inline kiln_specular_path kiln_specular_path_start(const kiln_ray *ray, kiln_hit hit)
{
    return (kiln_specular_path){.ray = *ray,
                                .hit = hit,
                                .throughput = kiln_grey(1),
                                .eta_scale = 1,
                                .length = hit.distance,
                                .random = ray->seed};
}

static inline bool kiln_hit_is_specular(const kiln_world *world, kiln_hit hit)
{
    return hit.side != KILN_NONE && world->traits[hit.side / 2] & KILN_SPECULAR;
}

/* If the path's hit is a mirror or glass, samples its BSDF, finds the next hit and returns true. A
 * rough mirror scatters by GGX, and faint paths end by Russian roulette. */
bool kiln_specular_bounce(const kiln_world *world, kiln_specular_path *path);

/* The same, but only by a lobe that deflects: what crosses a pane is left to shadow rays. */
bool kiln_specular_deflect(const kiln_world *world, kiln_specular_path *path);
