#include "visibility/rays.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "scene/glass.h"

#include <string.h>
#include <sys/types.h>

#if KILN_EMBREE >= 4
#include <embree4/rtcore.h>
#define QUERY(call, scene, rays, ...) call(__VA_ARGS__ scene, rays, NULL)
#else
#include <embree3/rtcore.h>
#define QUERY(call, scene, rays, ...)                                                              \
    do {                                                                                           \
        struct RTCIntersectContext context;                                                        \
        rtcInitIntersectContext(&context);                                                         \
        call(__VA_ARGS__ scene, &context, rays);                                                   \
    } while (0)
#endif

/* Elements go into one Embree geometry per class, so that solid ones pay for no callback. */
typedef enum {
    SOLID,
    MASKED, /* has a cut-out map, or a twin that stands for its back */
    VEIL,   /* a pane, or evenly see-through: shadow rays multiply these up instead of stopping */
    CLASS_COUNT
} element_class;

enum { PACKET = 16, SMALLEST_PACKET = 4, MOST_VEILS = 64 };
enum {
    ALL_CLASSES = (1 << CLASS_COUNT) - 1,
    VEILS_ONLY = 1 << VEIL,
    UNFILTERED = 1 << CLASS_COUNT
};

struct kiln_rays {
    kiln_context *ctx;
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    RTCDevice device;
    RTCScene tree;
    float (*vertices)[3];
    double clearance;
    bool has_veils;
};

static element_class class_of(const kiln_rays *rays, size_t element)
{
    const kiln_element *piece = &rays->mesh->elements[element];
    const kiln_material *material = kiln_face_material(rays->scene, piece->face);
    if (kiln_face_is_pane(rays->scene, piece->face))
        return VEIL;
    if (material->opacity_map.texture)
        return MASKED;
    if (material->opacity < 1)
        return VEIL;
    return piece->twin != KILN_NONE ? MASKED : SOLID;
}

static float opacity_at(const kiln_rays *rays, const kiln_element *element, kiln_uv at)
{
    const kiln_material *material = kiln_face_material(rays->scene, element->face);
    if (!material->opacity_map.texture)
        return material->opacity;
    return kiln_material_opacity(material, kiln_face_uv(&rays->scene->model, element->face,
                                                        kiln_interpolate_uv(element->at, at)));
}

/* A filter's N rays and hits come as the single structs with each 32-bit field repeated N times. */
static void read_lane(const void *lanes, unsigned count, unsigned lane, void *single, size_t size)
{
    for (size_t field = 0; field < size / 4; field++)
        memcpy((char *)single + 4 * field, (const char *)lanes + 4 * (field * count + lane), 4);
}

static bool stops_ray(const struct RTCFilterFunctionNArguments *query, unsigned lane)
{
    const kiln_rays *rays = query->geometryUserPtr;
    struct RTCRay ray;
    struct RTCHit hit;
    read_lane(query->ray, query->N, lane, &ray, sizeof ray);
    read_lane(query->hit, query->N, lane, &hit, offsetof(struct RTCHit, geomID));
    const kiln_element *element = &rays->mesh->elements[hit.primID];
    if (element->twin != KILN_NONE &&
        hit.Ng_x * ray.dir_x + hit.Ng_y * ray.dir_y + hit.Ng_z * ray.dir_z > 0)
        return false;
    if (ray.mask & UNFILTERED)
        return true;
    const float opacity = opacity_at(rays, element, (kiln_uv){hit.u, hit.v});
    return opacity >= 1 ||
           kiln_unit_interval((uint32_t)kiln_seed_for(ray.id, element->face)) < opacity;
}

static void filter_hits(const struct RTCFilterFunctionNArguments *query)
{
    for (unsigned i = 0; i < query->N; i++)
        if (query->valid[i] && !stops_ray(query, i))
            query->valid[i] = 0;
}

static bool count_memory(void *user, ssize_t bytes, bool already_done)
{
    kiln_context *ctx = user;
    if (bytes > 0 && !already_done)
        return kiln_memory_claim(ctx, (size_t)bytes);
    kiln_memory_release(ctx, (size_t)-bytes); /* wraps round to a gain if it cannot be refused */
    return true;
}

/* Every geometry lists all elements, so that Embree's index is ours. Those of another class point
 * at the last vertex, which is NaN and makes Embree leave them out. */
static void attach_class(kiln_rays *rays, element_class class)
{
    const kiln_mesh *mesh = rays->mesh;
    size_t first = 0;
    while (first < mesh->element_count && class_of(rays, first) != class)
        first++;
    RTCGeometry geometry = first < mesh->element_count
                               ? rtcNewGeometry(rays->device, RTC_GEOMETRY_TYPE_TRIANGLE)
                               : NULL;
    if (!geometry)
        return;
    rays->has_veils |= class == VEIL;
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               rays->vertices, 0, sizeof *rays->vertices, mesh->vertex_count + 1);
    uint32_t(*indices)[3] = rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof *indices, mesh->element_count);
    for (size_t element = 0; indices && element < mesh->element_count; element++) {
        const bool belongs = class_of(rays, element) == class;
        for (int i = 0; i < 3; i++)
            indices[element][i] =
                belongs ? mesh->elements[element].vertex[i] : (uint32_t)mesh->vertex_count;
    }
    rtcSetGeometryMask(geometry, 1u << class);
    if (class != SOLID) {
        rtcSetGeometryUserData(geometry, rays);
        rtcSetGeometryIntersectFilterFunction(geometry, filter_hits);
        rtcSetGeometryOccludedFilterFunction(geometry, filter_hits);
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(rays->tree, geometry);
    rtcReleaseGeometry(geometry);
}

static bool build_tree(kiln_rays *rays)
{
    const kiln_mesh *mesh = rays->mesh;
    if (!KILN_NEW(rays->ctx, rays->vertices, mesh->vertex_count + 2)) /* Embree reads 16 bytes */
        return false;
    for (size_t i = 0; i <= mesh->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++)
            rays->vertices[i][axis] =
                i < mesh->vertex_count ? (float)kiln_component(mesh->positions[i], axis) : NAN;
    /* One build thread: the tree, and so the winner among equally near hits, is always the same. */
    rays->device = rtcNewDevice("threads=1");
    if (rays->device) {
        rtcSetDeviceMemoryMonitorFunction(rays->device, count_memory, rays->ctx);
        rays->tree = rtcNewScene(rays->device);
    }
    if (rays->tree) {
        rtcSetSceneFlags(rays->tree, RTC_SCENE_FLAG_ROBUST);
        for (element_class class = SOLID; class < CLASS_COUNT; class ++)
            attach_class(rays, class);
        rtcCommitScene(rays->tree);
    }
    const enum RTCError error = rtcGetDeviceError(rays->device);
    if (error == RTC_ERROR_NONE && rays->tree)
        return true;
    return kiln_fail(rays->ctx,
                     error == RTC_ERROR_OUT_OF_MEMORY ? KILN_ERR_MEMORY : KILN_ERR_NUMERIC,
                     "Embree could not build its tree (%s)",
                     error == RTC_ERROR_OUT_OF_MEMORY ? "out of memory" : "internal error");
}

kiln_rays *kiln_rays_new(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh)
{
    kiln_rays *rays = kiln_alloc(ctx, 1, sizeof *rays);
    if (!rays)
        return NULL;
    *rays = (kiln_rays){.ctx = ctx, .scene = scene, .mesh = mesh};
    rays->clearance = 0.5 * KILN_COINCIDENT * kiln_box_diagonal(scene->model.bounds);
    if (build_tree(rays))
        return rays;
    kiln_rays_free(rays);
    return NULL;
}

void kiln_rays_free(kiln_rays *rays)
{
    if (!rays)
        return;
    if (rays->tree)
        rtcReleaseScene(rays->tree);
    if (rays->device)
        rtcReleaseDevice(rays->device);
    kiln_free(rays->vertices);
    kiln_free(rays);
}

double kiln_rays_clearance(const kiln_rays *rays)
{
    return rays->clearance;
}

static struct RTCRay single_ray(const kiln_ray *ray, double start, unsigned mask)
{
    return (struct RTCRay){.org_x = (float)ray->origin.x,
                           .org_y = (float)ray->origin.y,
                           .org_z = (float)ray->origin.z,
                           .dir_x = (float)ray->direction.x,
                           .dir_y = (float)ray->direction.y,
                           .dir_z = (float)ray->direction.z,
                           .tnear = (float)start,
                           .tfar = (float)ray->reach,
                           .mask = mask,
                           .id = ray->seed};
}

/* Lanes past `count` repeat the last ray, and are marked as unused. */
static void fill_packet(const kiln_ray *batch, size_t count, unsigned mask, int used[PACKET],
                        struct RTCRay16 *packet)
{
    for (size_t i = 0; i < PACKET; i++) {
        const struct RTCRay ray = single_ray(&batch[i < count ? i : count - 1], 0, mask);
        used[i] = i < count ? -1 : 0;
        packet->org_x[i] = ray.org_x;
        packet->org_y[i] = ray.org_y;
        packet->org_z[i] = ray.org_z;
        packet->dir_x[i] = ray.dir_x;
        packet->dir_y[i] = ray.dir_y;
        packet->dir_z[i] = ray.dir_z;
        packet->tnear[i] = packet->time[i] = 0;
        packet->tfar[i] = ray.tfar;
        packet->mask[i] = mask;
        packet->id[i] = ray.id;
        packet->flags[i] = 0;
    }
}

static uint32_t side_met(const kiln_ray *ray, unsigned geometry, unsigned element, kiln_vec3 normal)
{
    return geometry == RTC_INVALID_GEOMETRY_ID
               ? KILN_NONE
               : 2 * element + (kiln_dot(normal, ray->direction) > 0);
}

static kiln_hit cast_one(const kiln_rays *rays, const kiln_ray *ray, double start, unsigned mask)
{
    struct RTCRayHit query = {single_ray(ray, start, mask), {.geomID = RTC_INVALID_GEOMETRY_ID}};
    QUERY(rtcIntersect1, rays->tree, &query, );
    const struct RTCHit *hit = &query.hit;
    return (kiln_hit){
        side_met(ray, hit->geomID, hit->primID, (kiln_vec3){hit->Ng_x, hit->Ng_y, hit->Ng_z}),
        {hit->u, hit->v},
        query.ray.tfar};
}

static void cast_packet(const kiln_rays *rays, const kiln_ray *batch, size_t count, kiln_hit *hits)
{
    _Alignas(64) int used[PACKET];
    struct RTCRayHit16 query;
    const struct RTCHit16 *hit = &query.hit;
    fill_packet(batch, count, ALL_CLASSES, used, &query.ray);
    for (size_t i = 0; i < PACKET; i++)
        query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    QUERY(rtcIntersect16, rays->tree, &query, used, );
    for (size_t i = 0; i < count; i++)
        hits[i] = (kiln_hit){side_met(&batch[i], hit->geomID[i], hit->primID[i],
                                      (kiln_vec3){hit->Ng_x[i], hit->Ng_y[i], hit->Ng_z[i]}),
                             {hit->u[i], hit->v[i]},
                             query.ray.tfar[i]};
}

void kiln_rays_cast(const kiln_rays *rays, const kiln_ray *batch, size_t count, kiln_hit *hits)
{
    size_t i = 0;
    for (; i + SMALLEST_PACKET <= count; i += PACKET)
        cast_packet(rays, batch + i, count - i < PACKET ? count - i : PACKET, hits + i);
    for (; i < count; i++)
        hits[i] = cast_one(rays, &batch[i], 0, ALL_CLASSES);
}

static kiln_rgb through_veils(const kiln_rays *rays, const kiln_ray *ray)
{
    kiln_rgb share = kiln_grey(1);
    double start = 0;
    for (int crossed = 0; crossed < MOST_VEILS; crossed++) {
        const kiln_hit hit = cast_one(rays, ray, start, VEILS_ONLY | UNFILTERED);
        if (hit.side == KILN_NONE)
            return share;
        const kiln_element *element = &rays->mesh->elements[hit.side / 2];
        const float opacity = opacity_at(rays, element, hit.at);
        kiln_rgb passed = kiln_grey(1 - opacity);
        if (kiln_face_is_pane(rays->scene, element->face)) {
            const double cosine = kiln_dot(kiln_side_normal(rays->mesh, hit.side), ray->direction);
            passed = kiln_rgb_add_scaled(
                passed, kiln_pane_optics(rays->scene, element->face, fabs(cosine)).through,
                opacity);
        }
        share = kiln_rgb_mul(share, passed);
        start = hit.distance + 2 * rays->clearance;
    }
    return kiln_grey(0);
}

/* What is left of a ray that Embree has tested: it marks a blocked one with a negative reach. */
static kiln_rgb share_left(const kiln_rays *rays, const kiln_ray *ray, float reach)
{
    return reach < 0 ? kiln_grey(0) : rays->has_veils ? through_veils(rays, ray) : kiln_grey(1);
}

void kiln_rays_transmit(const kiln_rays *rays, const kiln_ray *batch, size_t count,
                        kiln_rgb *shares)
{
    const unsigned blockers = ALL_CLASSES & ~VEILS_ONLY;
    size_t i = 0;
    for (; i + SMALLEST_PACKET <= count; i += PACKET) {
        _Alignas(64) int used[PACKET];
        struct RTCRay16 packet;
        const size_t lanes = count - i < PACKET ? count - i : PACKET;
        fill_packet(batch + i, lanes, blockers, used, &packet);
        QUERY(rtcOccluded16, rays->tree, &packet, used, );
        for (size_t lane = 0; lane < lanes; lane++)
            shares[i + lane] = share_left(rays, &batch[i + lane], packet.tfar[lane]);
    }
    for (; i < count; i++) {
        struct RTCRay ray = single_ray(&batch[i], 0, blockers);
        QUERY(rtcOccluded1, rays->tree, &ray, );
        shares[i] = share_left(rays, &batch[i], ray.tfar);
    }
}
