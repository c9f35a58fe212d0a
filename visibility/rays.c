#include "visibility/rays.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "scene/glass.h"
#include "visibility/bvh.h"

#include <string.h>
#include <sys/types.h>

/* Scattered rays are a seventh faster in packets of 8 than of 16, measured with AVX2. */
enum { PACKET = 8, SMALLEST_PACKET = 3, MOST_LAYERS = 64 };
enum {
    ALL_CLASSES = (1 << CLASS_COUNT) - 1,
    TRANSPARENT_ONLY = 1 << TRANSPARENT,
    UNFILTERED = 1 << CLASS_COUNT,
    SIGHT = UNFILTERED << 1
};

static kiln_element_class class_of(const kiln_rays *rays, size_t element)
{
    const kiln_element *piece = &rays->mesh->elements[element];
    const kiln_material *material = kiln_face_material(rays->scene, piece->face);
    if (kiln_rays_quadric(rays, piece->face))
        return TESSELLATED;
    if (kiln_face_is_pane(rays->scene, piece->face))
        return TRANSPARENT;
    if (material->opacity_map.texture)
        return MASKED;
    if (material->opacity < 1)
        return TRANSPARENT;
    return piece->twin != KILN_NONE || !kiln_face_meets_all_rays(rays->scene, piece->face) ? MASKED
                                                                                           : SOLID;
}

static float opacity_at(const kiln_rays *rays, const kiln_element *element, kiln_uv at)
{
    const kiln_material *material = kiln_face_material(rays->scene, element->face);
    if (!material->opacity_map.texture)
        return material->opacity;
    return kiln_material_opacity(material, kiln_face_uv(&rays->scene->model, element->face,
                                                        kiln_interpolate_uv(element->at, at)));
}

void kiln_read_lane(const void *lanes, unsigned count, unsigned lane, void *single, size_t size)
{
    for (size_t field = 0; field < size / 4; field++)
        memcpy((char *)single + 4 * field, (const char *)lanes + 4 * (field * count + lane), 4);
}

static bool stops_ray(const struct RTCFilterFunctionNArguments *query, unsigned lane)
{
    const kiln_element_run *run = query->geometryUserPtr;
    const kiln_rays *rays = run->rays;
    struct RTCRay ray;
    struct RTCHit hit;
    kiln_read_lane(query->ray, query->N, lane, &ray, sizeof ray);
    kiln_read_lane(query->hit, query->N, lane, &hit, offsetof(struct RTCHit, geomID));
    const kiln_element *element = &rays->mesh->elements[run->first + hit.primID];
    if (element->twin != KILN_NONE &&
        hit.Ng_x * ray.dir_x + hit.Ng_y * ray.dir_y + hit.Ng_z * ray.dir_z > 0)
        return false;
    if (!(ray.mask & SIGHT ? kiln_face_is_in_sight(rays->scene, element->face)
                           : kiln_face_casts_shadow(rays->scene, element->face)))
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

/* Every geometry lists all of the run, so that Embree's index is ours. Elements of another class
 * point at the last vertex, which is NaN and makes Embree leave them out. */
static void attach_class(kiln_rays *rays, kiln_element_run *run, RTCScene bvh,
                         kiln_element_class class)
{
    const kiln_mesh *mesh = rays->mesh;
    size_t skipped = 0;
    while (skipped < run->count && class_of(rays, run->first + skipped) != class)
        skipped++;
    RTCGeometry geometry =
        skipped < run->count ? rtcNewGeometry(rays->device, RTC_GEOMETRY_TYPE_TRIANGLE) : NULL;
    if (!geometry)
        return;
    rays->has_transparent |= class == TRANSPARENT;
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               rays->vertices, 0, sizeof *rays->vertices, mesh->vertex_count + 1);
    uint32_t(*indices)[3] = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                                                    RTC_FORMAT_UINT3, sizeof *indices, run->count);
    for (size_t i = 0; indices && i < run->count; i++) {
        const bool belongs = class_of(rays, run->first + i) == class;
        for (int k = 0; k < 3; k++)
            indices[i][k] =
                belongs ? mesh->elements[run->first + i].vertex[k] : (uint32_t)mesh->vertex_count;
    }
    rtcSetGeometryMask(geometry, 1u << class);
    if (class != SOLID) {
        rtcSetGeometryUserData(geometry, run);
        rtcSetGeometryIntersectFilterFunction(
            geometry, class == TESSELLATED ? kiln_quadrics_filter_elements : filter_hits);
        rtcSetGeometryOccludedFilterFunction(geometry, filter_hits);
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(bvh, geometry, class);
    rtcReleaseGeometry(geometry);
}

/* With the run's elements of the classes from `first` up to `end`; the caller commits it. */
static RTCScene new_bvh(kiln_rays *rays, kiln_element_run *run, int first, int end)
{
    RTCScene bvh = rtcNewScene(rays->device);
    if (bvh)
        rtcSetSceneFlags(bvh, RTC_SCENE_FLAG_ROBUST);
    for (int class = first; bvh && class < end; class ++)
        attach_class(rays, run, bvh, class);
    return bvh;
}

static void build_bvhs(kiln_rays *rays)
{
    for (size_t i = 0; rays->originals && i < rays->scene->placed_count; i++) {
        kiln_element_run *run = &rays->originals[i];
        if (run->count > 0 && (run->bvh = new_bvh(rays, run, SOLID, CLASS_COUNT)))
            kiln_embree_build(run->bvh);
    }
    if (!(rays->own.bvh = new_bvh(rays, &rays->own, SOLID, CLASS_COUNT)))
        return;
    if (rays->quadric_count > 0 &&
        (rays->tessellation = new_bvh(rays, &rays->own, TESSELLATED, TESSELLATED + 1))) {
        kiln_embree_build(rays->tessellation);
        kiln_quadrics_attach(rays);
    }
    if (rays->originals)
        kiln_instances_attach(rays);
    kiln_embree_build(rays->own.bvh);
}

static bool build_bvh(kiln_rays *rays)
{
    const kiln_mesh *mesh = rays->mesh;
    if (!KILN_NEW(rays->ctx, rays->vertices, mesh->vertex_count + 2)) /* Embree reads 16 bytes */
        return false;
    for (size_t i = 0; i <= mesh->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++)
            rays->vertices[i][axis] =
                i < mesh->vertex_count ? (float)kiln_component(mesh->positions[i], axis) : NAN;
    if ((rays->device = kiln_embree_device(rays->ctx)))
        build_bvhs(rays);
    return kiln_embree_check(rays->ctx, rays->device, rays->own.bvh);
}

/* `extended` is the same mesh if the rays are to be exact, else NULL. */
static kiln_rays *new_rays(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                           kiln_mesh *extended)
{
    kiln_rays *rays = kiln_alloc(ctx, 1, sizeof *rays);
    if (!rays)
        return NULL;
    *rays = (kiln_rays){.ctx = ctx, .scene = scene, .mesh = mesh};
    rays->own = (kiln_element_run){.rays = rays, .count = (uint32_t)mesh->element_count};
    if ((!extended || (kiln_quadrics_choose(rays) && kiln_instances_extend(rays, extended))) &&
        build_bvh(rays))
        return rays;
    kiln_rays_free(rays);
    return NULL;
}

kiln_rays *kiln_rays_new(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh)
{
    return new_rays(ctx, scene, mesh, NULL);
}

kiln_rays *kiln_rays_new_exact(kiln_context *ctx, const kiln_scene *scene, kiln_mesh *mesh)
{
    return new_rays(ctx, scene, mesh, mesh);
}

void kiln_rays_set_scene(kiln_rays *rays, const kiln_scene *scene)
{
    rays->scene = scene;
}

bool kiln_rays_are_plain(const kiln_rays *rays)
{
    return rays->quadric_count == 0 && !rays->originals;
}

void kiln_rays_free(kiln_rays *rays)
{
    if (!rays)
        return;
    if (rays->own.bvh)
        rtcReleaseScene(rays->own.bvh);
    if (rays->tessellation)
        rtcReleaseScene(rays->tessellation);
    for (size_t i = 0; rays->originals && i < rays->scene->placed_count; i++)
        if (rays->originals[i].bvh)
            rtcReleaseScene(rays->originals[i].bvh);
    if (rays->device)
        rtcReleaseDevice(rays->device);
    kiln_free(rays->originals);
    kiln_free(rays->quadric_elements);
    kiln_free(rays->quadric_of_face);
    kiln_free(rays->quadrics);
    kiln_free(rays->vertices);
    kiln_free(rays);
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
                           .tfar = (float)ray->tmax,
                           .mask = mask,
                           .id = ray->seed};
}

/* Lanes past `count` repeat the last ray, and are marked as unused. */
static void fill_packet(const kiln_ray *batch, size_t count, unsigned mask, int used[PACKET],
                        struct RTCRay8 *packet)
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

/* Within an instance, Embree gives the normal as it is on the original. */
static kiln_hit hit_of(const kiln_rays *rays, const kiln_ray *ray, const struct RTCHit *hit,
                       float distance)
{
    if (hit->geomID == RTC_INVALID_GEOMETRY_ID)
        return (kiln_hit){.side = KILN_NONE, .distance = distance};
    if (hit->geomID == QUADRICS)
        return kiln_quadrics_hit(rays, ray, hit->primID, distance);
    kiln_hit found = {.side = 2 * hit->primID, .at = {hit->u, hit->v}, .distance = distance};
    kiln_vec3 normal = {hit->Ng_x, hit->Ng_y, hit->Ng_z};
    if (hit->instID[0] != RTC_INVALID_GEOMETRY_ID) {
        const kiln_instance *instance = &rays->scene->instances[hit->instID[0] - FIRST_INSTANCE];
        found.instance = hit->instID[0] - FIRST_INSTANCE + 1;
        found.side += 2 * rays->originals[instance->original].first;
        normal = kiln_affine_normal(&instance->matrix, normal);
    }
    found.side += kiln_dot(normal, ray->direction) > 0;
    return found;
}

static kiln_hit cast_one(const kiln_rays *rays, const kiln_ray *ray, double start, unsigned mask)
{
    struct RTCRayHit query = {
        single_ray(ray, start, mask),
        {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    QUERY(rtcIntersect1, rays->own.bvh, &query, );
    return hit_of(rays, ray, &query.hit, query.ray.tfar);
}

static void cast_packet(const kiln_rays *rays, const kiln_ray *batch, size_t count, unsigned mask,
                        kiln_hit *hits)
{
    _Alignas(32) int used[PACKET];
    struct RTCRayHit8 query;
    const struct RTCHit8 *hit = &query.hit;
    fill_packet(batch, count, mask, used, &query.ray);
    for (size_t i = 0; i < PACKET; i++)
        query.hit.geomID[i] = query.hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
    QUERY(rtcIntersect8, rays->own.bvh, &query, used, );
    for (size_t i = 0; i < count; i++) {
        const struct RTCHit single = {.Ng_x = hit->Ng_x[i],
                                      .Ng_y = hit->Ng_y[i],
                                      .Ng_z = hit->Ng_z[i],
                                      .u = hit->u[i],
                                      .v = hit->v[i],
                                      .primID = hit->primID[i],
                                      .geomID = hit->geomID[i],
                                      .instID = {hit->instID[0][i]}};
        hits[i] = hit_of(rays, &batch[i], &single, query.ray.tfar[i]);
    }
}

static void cast_all(const kiln_rays *rays, const kiln_ray *batch, size_t count, unsigned mask,
                     kiln_hit *hits)
{
    size_t i = 0;
    for (; i + SMALLEST_PACKET <= count; i += PACKET)
        cast_packet(rays, batch + i, count - i < PACKET ? count - i : PACKET, mask, hits + i);
    for (; i < count; i++)
        hits[i] = cast_one(rays, &batch[i], 0, mask);
}

void kiln_rays_cast(const kiln_rays *rays, const kiln_ray *batch, size_t count, kiln_hit *hits)
{
    cast_all(rays, batch, count, ALL_CLASSES, hits);
}

void kiln_rays_look(const kiln_rays *rays, const kiln_ray *batch, size_t count, kiln_hit *hits)
{
    cast_all(rays, batch, count, ALL_CLASSES | SIGHT, hits);
}

static kiln_rgb transmittance(const kiln_rays *rays, const kiln_ray *ray)
{
    kiln_rgb share = kiln_grey(1);
    double start = 0;
    for (int crossed = 0; crossed < MOST_LAYERS; crossed++) {
        const kiln_hit hit = cast_one(rays, ray, start, TRANSPARENT_ONLY | UNFILTERED);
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
        start = hit.distance +
                2 * kiln_max(kiln_element_ray_offset(&rays->scene->model, rays->mesh, hit.side / 2),
                             KILN_HIT_ERROR * hit.distance);
    }
    return kiln_grey(0);
}

/* What is left of a ray that Embree has tested: it marks a blocked one with a negative tmax. */
static kiln_rgb unoccluded(const kiln_rays *rays, const kiln_ray *ray, float tmax)
{
    return tmax < 0                ? kiln_grey(0)
           : rays->has_transparent ? transmittance(rays, ray)
                                   : kiln_grey(1);
}

void kiln_rays_transmit(const kiln_rays *rays, const kiln_ray *batch, size_t count,
                        kiln_rgb *shares)
{
    const unsigned blockers = ALL_CLASSES & ~TRANSPARENT_ONLY;
    size_t i = 0;
    for (; i + SMALLEST_PACKET <= count; i += PACKET) {
        _Alignas(32) int used[PACKET];
        struct RTCRay8 packet;
        const size_t lanes = count - i < PACKET ? count - i : PACKET;
        fill_packet(batch + i, lanes, blockers, used, &packet);
        QUERY(rtcOccluded8, rays->own.bvh, &packet, used, );
        for (size_t lane = 0; lane < lanes; lane++)
            shares[i + lane] = unoccluded(rays, &batch[i + lane], packet.tfar[lane]);
    }
    for (; i < count; i++) {
        struct RTCRay ray = single_ray(&batch[i], 0, blockers);
        QUERY(rtcOccluded1, rays->own.bvh, &ray, );
        shares[i] = unoccluded(rays, &batch[i], ray.tfar);
    }
}
