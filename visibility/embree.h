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
static inline void kiln_intersect_in(kiln_query_context *context, RTCScene bvh,
                                     struct RTCRayHit *query)
{
#if KILN_EMBREE >= 4
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    rtcInitRayQueryContext(context);
    arguments.context = context;
    rtcIntersect1(bvh, query, &arguments);
#else
    rtcInitIntersectContext(context);
    rtcIntersect1(bvh, context, query);
#endif
}

/* A device whose memory counts against the context's budget, or NULL. */
RTCDevice kiln_embree_device(kiln_context *ctx);

/* Fails if the device or the BVH is missing, or something went wrong in building it. */
bool kiln_embree_check(kiln_context *ctx, RTCDevice device, RTCScene bvh);

/* Elements go into one Embree geometry per class, so that solid ones pay for no callback. */
typedef enum {
    SOLID,
    MASKED,      /* has a cut-out map, or a twin that stands for its back */
    TRANSPARENT, /* a pane, or evenly see-through: it dims shadow rays */
    CLASS_COUNT,
    TESSELLATED = CLASS_COUNT /* of a quadric: only in the BVH of tessellations */
} kiln_element_class;

/* A geometry's number is its class, or one of these. Instance i has FIRST_INSTANCE + i. */
enum { QUADRICS = TESSELLATED + 1, FIRST_INSTANCE };

/* Elements that are in one BVH, which counts them from `first`. */
typedef struct {
    const kiln_rays *rays;
    uint32_t first, count;
    RTCScene bvh;
} kiln_element_run;

struct kiln_rays {
    kiln_context *ctx;
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    RTCDevice device;
    kiln_element_run own; /* all but the instances' */
    float (*vertices)[3];
    double ray_offset;
    bool has_transparent;

    kiln_element_run *originals; /* per placed shape; empty unless it has instances */
    size_t quadric_count;
    kiln_quadric *quadrics;
    uint32_t *quadric_of_face;  /* or KILN_NONE; NULL if there are no quadrics */
    uint32_t *quadric_elements; /* one of each quadric's */
    RTCScene tessellation;
};

/* A callback's N rays and hits come as the single structs with each 32-bit field repeated N times.
 */
void kiln_read_lane(const void *lanes, unsigned count, unsigned lane, void *single, size_t size);

/* Before the BVHs are built: these list the quadrics, and give the mesh the instances' elements. */
bool kiln_quadrics_choose(kiln_rays *rays);
bool kiln_instances_extend(kiln_rays *rays, kiln_mesh *mesh);

/* Both add to the main BVH; the second once the originals have theirs. */
void kiln_quadrics_attach(kiln_rays *rays);
void kiln_instances_attach(kiln_rays *rays);

/* Leaves a ray that seeks the elements of quadric `id` no other hit. */
void kiln_quadrics_filter_elements(const struct RTCFilterFunctionNArguments *query);

/* The hit on the element that stands for the quadric where the ray met it. */
kiln_hit kiln_quadrics_hit(const kiln_rays *rays, const kiln_ray *ray, uint32_t quadric,
                           float distance);
