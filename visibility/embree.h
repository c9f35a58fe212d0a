/* What the files that talk to Embree share. */
#pragma once

#include "scene/quadrics.h"
#include "visibility/rays.h"

#if KILN_EMBREE >= 4
#include <embree4/rtcore.h>
#define QUERY(call, scene, rays, ...) call(__VA_ARGS__ scene, rays, NULL)
typedef struct RTCRayQueryContext kiln_query_context;
#else
#include <embree3/rtcore.h>
#define QUERY(call, scene, rays, ...)                                                              \
    do {                                                                                           \
        struct RTCIntersectContext context;                                                        \
        rtcInitIntersectContext(&context);                                                         \
        call(__VA_ARGS__ scene, &context, rays);                                                   \
    } while (0)
typedef struct RTCIntersectContext kiln_query_context;
#endif

/* Casts one ray, and hands `context` on to the filters. */
static inline void kiln_intersect_in(kiln_query_context *context, RTCScene tree,
                                     struct RTCRayHit *query)
{
#if KILN_EMBREE >= 4
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    rtcInitRayQueryContext(context);
    arguments.context = context;
    rtcIntersect1(tree, query, &arguments);
#else
    rtcInitIntersectContext(context);
    rtcIntersect1(tree, context, query);
#endif
}

/* A device whose memory counts against the context's budget, or NULL. */
RTCDevice kiln_embree_device(kiln_context *ctx);

/* Fails if the device or the tree is missing, or something went wrong in building it. */
bool kiln_embree_check(kiln_context *ctx, RTCDevice device, RTCScene tree);

/* Elements go into one Embree geometry per class, so that solid ones pay for no callback. */
typedef enum {
    SOLID,
    MASKED, /* has a cut-out map, or a twin that stands for its back */
    VEIL,   /* a pane, or evenly see-through: shadow rays multiply these up instead of stopping */
    CLASS_COUNT,
    FACET = CLASS_COUNT /* of a round: only in the tree of facets */
} kiln_element_class;

/* A geometry's number is its class, or one of these. Replica i has FIRST_REPLICA + i. */
enum { ROUNDS = FACET + 1, FIRST_REPLICA };

/* Elements that are in one tree, which counts them from `first`. */
typedef struct {
    const kiln_rays *rays;
    uint32_t first, count;
    RTCScene tree;
} kiln_element_run;

struct kiln_rays {
    kiln_context *ctx;
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    RTCDevice device;
    kiln_element_run own; /* all but the replicas' */
    float (*vertices)[3];
    double clearance;
    bool has_veils;

    kiln_element_run *originals; /* per instance; empty unless it has replicas */
    size_t round_count;
    kiln_round *rounds;
    uint32_t *round_of_face;  /* or KILN_NONE; NULL if there are no rounds */
    uint32_t *round_elements; /* one of each round's */
    RTCScene facets;
};

/* A callback's N rays and hits come as the single structs with each 32-bit field repeated N times.
 */
void kiln_read_lane(const void *lanes, unsigned count, unsigned lane, void *single, size_t size);

/* Before the trees are built: these list the rounds, and give the mesh the replicas' elements. */
bool kiln_rounds_choose(kiln_rays *rays);
bool kiln_replicas_extend(kiln_rays *rays, kiln_mesh *mesh);

/* Both add to the main tree; the second once the originals have theirs. */
void kiln_rounds_attach(kiln_rays *rays);
void kiln_replicas_attach(kiln_rays *rays);

/* Leaves a ray that seeks the facets of round `id` no other hit. */
void kiln_rounds_filter_facets(const struct RTCFilterFunctionNArguments *query);

/* The hit on the element that stands for the round where the ray met it. */
kiln_hit kiln_rounds_hit(const kiln_rays *rays, const kiln_ray *ray, uint32_t round,
                         float distance);
