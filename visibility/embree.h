/* Devices and queries, alike for Embree 3 and 4. */
#pragma once

#include "base/context.h"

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

/* Builds on this thread alone, so that the winner among equally near hits is always the same. */
void kiln_embree_build(RTCScene bvh);

/* Fails if the device or the BVH is missing, or something went wrong in building it. */
bool kiln_embree_check(kiln_context *ctx, RTCDevice device, RTCScene bvh);
