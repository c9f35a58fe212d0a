/* A walk follows a batch of camera rays, and all that branch from them, to the end. Rays wait in
 * queues so that they can be cast together. A method only says what happens at one surface. */
#pragma once

#include "base/sequence.h"
#include "light/estimate/direct.h"
#include "light/scattering/specular.h"
#include "tracer/renderer.h"

/* The bounds that lamps were chosen for, as kiln_lamps_choose takes them. */
typedef struct {
    kiln_vec3 centre, normal;
    double radius, slack;
} kiln_outlook;

/* Light that a scattered ray finds could also have been found by a ray aimed from the same point.
 * This is what it takes to weigh the two against each other. */
typedef struct {
    double density; /* of the scattered direction; 0 if no aimed ray could come this way */
    double length;  /* from that point to the ray's origin, across panes */
    kiln_outlook outlook;
} kiln_rival;

typedef struct {
    kiln_ray ray;
    kiln_sample sample;
    kiln_rgb weight; /* what the radiance along the ray is worth to the pixel */
    float squeeze;   /* the part of the weight that comes of being in another medium */
    uint16_t slot;   /* in the batch */
    uint16_t depth;
    float width, spread; /* of the pixel's cone: at the origin, and its growth with distance */
    float blur;          /* the summed widths of the glossy lobes on the way */
    bool is_diffused;    /* it has been scattered by a diffuse term */
    kiln_media media;
    kiln_rival rival;
} kiln_branch;

/* Where a branch ends. */
typedef struct {
    kiln_hit hit;
    kiln_site site; /* with the bump in its normal */
    const kiln_material *material;
    kiln_uv uv;
    float width, uv_width; /* of the pixel's cone here */
    kiln_rgb albedo;
    kiln_rgb gloss;   /* the reflectance of a highlight or a rough metal, as seen along the ray */
    bool is_polished; /* a smooth mirror, or glass */
} kiln_surface;

typedef struct kiln_walk kiln_walk;

typedef struct {
    void (*meet)(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface);
    /* Whether the method must give the exact mean. If not, textures and the sun's glints are
     * filtered over the pixel's cone. */
    bool is_exact;
    bool is_data; /* lamps and the sky add nothing */
} kiln_tracing;

extern const kiln_tracing kiln_tracing_radiosity, kiln_tracing_path, kiln_tracing_whitted,
    kiln_tracing_normals, kiln_tracing_irradiance, kiln_tracing_patches;

enum { KILN_MOST_BRANCHES = 8 * KILN_RAY_BATCH };

struct kiln_walk {
    const kiln_renderer *renderer;
    const kiln_tracing *tracing;
    kiln_rgb radiance[KILN_RAY_BATCH]; /* per slot */
    bool covered[KILN_RAY_BATCH];      /* the camera ray met a surface */
    size_t endless;                    /* paths that have lost no light in hundreds of bounces */

    size_t branch_count;
    kiln_branch branches[KILN_MOST_BRANCHES];

    size_t beam_count;
    kiln_beam beams[KILN_RAY_BATCH];
    uint16_t beam_slots[KILN_RAY_BATCH];

    kiln_outlook outlook; /* neighbouring points share one choice of lamps */
    kiln_aim lamps;
};

/* Follows the queued branches, and adds what they find to `radiance`. */
void kiln_walk_finish(kiln_walk *walk);

static inline void kiln_walk_add(kiln_walk *walk, const kiln_branch *branch, kiln_rgb radiance)
{
    kiln_rgb *sum = &walk->radiance[branch->slot];
    *sum = kiln_rgb_add(*sum, kiln_rgb_mul(branch->weight, radiance));
}

/* Adds `radiance` too, dimmed by whatever stands in the way of `ray`. */
void kiln_walk_add_beam(kiln_walk *walk, const kiln_branch *branch, const kiln_ray *ray,
                        kiln_rgb radiance);

/* Queues a branch that goes on by a way off a mirror or through glass, chosen with that
 * probability. `number` tells it from its siblings. There is always room for the first of them. */
void kiln_walk_turn(kiln_walk *walk, const kiln_branch *parent, const kiln_surface *surface,
                    unsigned number, const kiln_way *way, float probability);

/* The same for a direction that was drawn with `density`, after kiln_walk_look. Returns the branch,
 * for the caller to complete. */
kiln_branch *kiln_walk_scatter(kiln_walk *walk, const kiln_branch *parent,
                               const kiln_surface *surface, kiln_vec3 direction, double density,
                               kiln_rgb share);

/* Whether one surface may still queue all the branches that it can have. */
static inline bool kiln_walk_has_room(const kiln_walk *walk)
{
    return walk->branch_count + KILN_RAY_BATCH + KILN_MOST_WAYS < KILN_MOST_BRANCHES;
}

/* The share of the light that a branch carries, whatever medium it is in. */
static inline float kiln_branch_strength(const kiln_branch *branch)
{
    return kiln_rgb_peak(branch->weight) / branch->squeeze;
}
