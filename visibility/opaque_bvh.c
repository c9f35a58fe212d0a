#include "visibility/opaque_bvh.h"

#include "base/memory.h"
#include "mesh/mesh.h"
#include "visibility/embree.h"

struct kiln_opaque_bvh {
    const kiln_opaque_triangle *items;
    kiln_vec3 centre; /* Embree's origin, about which single precision does best */
    double blur;      /* more than any slack, and than Embree's rounding errors */
    RTCDevice device;
    RTCScene tree;
};

typedef struct {
    kiln_query_context context; /* first, so that the filter finds the rest from it */
    const kiln_opaque_triangle *source;
    kiln_vec3 origin, direction;
    double nearest, reach; /* beyond `reach`, no hit can be level with the nearest */
    int count;
    struct {
        double earliest; /* its distance, less the slack */
        uint32_t label;
    } fronts[KILN_MOST_OVERLAPS];
} search;

/* Notes a hit, and leaves the ray just long enough to find those that are level with it. That end
 * lies beyond the hit, which Embree's manual does not provide for; a test watches over it. */
static void note_hit(const struct RTCFilterFunctionNArguments *query)
{
    const kiln_opaque_bvh *bvh = query->geometryUserPtr;
    search *s = (search *)query->context;
    /* There is one lane, so hit and ray are the single structs. */
    const kiln_opaque_triangle *triangle = &bvh->items[((const struct RTCHit *)query->hit)->primID];
    const double height = kiln_dot(triangle->normal, kiln_sub(s->origin, triangle->corners[0]));
    const double descent = -kiln_dot(triangle->normal, s->direction);
    const bool in_source_plane = fabs(height) <= kiln_min(triangle->slack, s->source->slack) &&
                                 fabs(kiln_dot(triangle->normal, s->source->normal)) > 0.999;
    if (in_source_plane || height * descent <= 0) {
        query->valid[0] = 0;
        return;
    }
    const double stretch = 1 / fabs(descent), distance = fabs(height) * stretch;
    const double reach = distance + bvh->blur * stretch;
    if (reach < s->nearest)
        s->count = 0;
    s->nearest = kiln_min(s->nearest, distance);
    s->reach = kiln_min(s->reach, reach);
    if (height > 0 && s->count < KILN_MOST_OVERLAPS) {
        s->fronts[s->count].earliest = distance - triangle->slack * stretch;
        s->fronts[s->count++].label = triangle->label;
    }
    ((struct RTCRay *)query->ray)->tfar = (float)s->reach;
}

int kiln_opaque_bvh_cast(const kiln_opaque_bvh *bvh, const kiln_opaque_triangle *source,
                         kiln_vec3 origin, kiln_vec3 direction, uint32_t labels[KILN_MOST_OVERLAPS])
{
    search s;
    s.source = source;
    s.origin = origin;
    s.direction = direction;
    s.nearest = s.reach = INFINITY;
    s.count = 0;
    const kiln_vec3 start = kiln_sub(origin, bvh->centre);
    struct RTCRayHit query = {
        {.org_x = (float)start.x,
         .org_y = (float)start.y,
         .org_z = (float)start.z,
         .dir_x = (float)direction.x,
         .dir_y = (float)direction.y,
         .dir_z = (float)direction.z,
         .tnear = 1e-3f * (float)bvh->blur,
         .tfar = INFINITY,
         .mask = UINT32_MAX},
        {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    kiln_intersect_in(&s.context, bvh->tree, &query);
    int count = 0;
    for (int i = 0; i < s.count; i++)
        if (s.fronts[i].earliest <= s.nearest)
            labels[count++] = s.fronts[i].label;
    return count;
}

static void attach_triangles(kiln_opaque_bvh *bvh, size_t count)
{
    RTCGeometry geometry = rtcNewGeometry(bvh->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry)
        return;
    float(*vertices)[3] = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                                  RTC_FORMAT_FLOAT3, sizeof *vertices, 3 * count);
    uint32_t *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                                                RTC_FORMAT_UINT3, 3 * sizeof *indices, count);
    for (uint32_t i = 0; vertices && indices && i < 3 * count; i++) {
        const kiln_vec3 corner = kiln_sub(bvh->items[i / 3].corners[i % 3], bvh->centre);
        for (int axis = 0; axis < 3; axis++)
            vertices[i][axis] = (float)kiln_component(corner, axis);
        indices[i] = i;
    }
    rtcSetGeometryUserData(geometry, bvh);
    rtcSetGeometryIntersectFilterFunction(geometry, note_hit);
    rtcCommitGeometry(geometry);
    if (vertices && indices)
        rtcAttachGeometry(bvh->tree, geometry);
    rtcReleaseGeometry(geometry);
}

kiln_opaque_bvh *kiln_opaque_bvh_new(kiln_context *ctx, const kiln_opaque_triangle *items,
                                     size_t count, kiln_box bounds)
{
    kiln_opaque_bvh *bvh;
    if (!KILN_NEW(ctx, bvh, 1))
        return NULL;
    *bvh = (kiln_opaque_bvh){.items = items,
                             .centre = kiln_box_centre(bounds),
                             .blur = 2 * KILN_COINCIDENT * kiln_box_diagonal(bounds),
                             .device = kiln_embree_device(ctx)};
    if (bvh->device && (bvh->tree = rtcNewScene(bvh->device))) {
        rtcSetSceneFlags(bvh->tree, RTC_SCENE_FLAG_ROBUST);
        attach_triangles(bvh, count);
        kiln_embree_build(bvh->tree);
    }
    if (kiln_embree_check(ctx, bvh->device, bvh->tree))
        return bvh;
    kiln_opaque_bvh_free(bvh);
    return NULL;
}

void kiln_opaque_bvh_free(kiln_opaque_bvh *bvh)
{
    if (!bvh)
        return;
    if (bvh->tree)
        rtcReleaseScene(bvh->tree);
    if (bvh->device)
        rtcReleaseDevice(bvh->device);
    kiln_free(bvh);
}
