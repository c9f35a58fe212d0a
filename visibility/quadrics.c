/* Spheres and cylinders as analytic quadrics in the BVH. Their tessellations go into a BVH of their
 * own, where a second short ray finds the element that holds the texture and the solved light. */
#include "base/memory.h"
#include "scene/glass.h"
#include "visibility/bvh.h"
#include "visibility/rays.h"

#include <string.h>

typedef struct {
    double faces, elements; /* areas */
    uint32_t element;
    bool has_twin, is_plain;
} placed_tally;

static void tally_faces(const kiln_scene *scene, uint32_t number, uint32_t *of_face,
                        placed_tally *tally)
{
    const kiln_placed_shape *placed = &scene->placed[number];
    tally->is_plain =
        placed->primitive != KILN_PRIMITIVE_FACES && kiln_affine_handedness(&placed->matrix) != 0;
    for (uint32_t face = placed->first_face; face - placed->first_face < placed->face_count;
         face++) {
        of_face[face] = number;
        if (!tally->is_plain)
            continue;
        const kiln_material *material = kiln_face_material(scene, face);
        kiln_vec3 corners[3];
        kiln_face_corners(&scene->model, face, corners);
        tally->faces += kiln_length(kiln_area_normal(corners));
        tally->is_plain = !kiln_material_emits(material) && !kiln_material_has_alpha(material) &&
                          !kiln_face_is_pane(scene, face) && kiln_face_meets_all_rays(scene, face);
    }
}

/* A shape keeps its faces if it glows or lets rays through, if the repair took part of it for a
 * double, or if it is glass that shares a surface with something else. */
static bool is_exact(const kiln_scene *scene, size_t number, const placed_tally *tally)
{
    return tally->is_plain && tally->elements > 0.999 * tally->faces &&
           !(tally->has_twin && kiln_face_glass(scene, scene->placed[number].first_face));
}

bool kiln_quadrics_choose(kiln_rays *rays)
{
    const kiln_scene *scene = rays->scene;
    size_t count = 0;
    for (size_t i = 0; i < scene->placed_count; i++)
        count += scene->placed[i].primitive != KILN_PRIMITIVE_FACES;
    if (count == 0)
        return true;
    placed_tally *tallies;
    if (!KILN_NEW(rays->ctx, rays->quadrics, count) ||
        !KILN_NEW(rays->ctx, rays->quadric_elements, count) ||
        !KILN_NEW(rays->ctx, rays->quadric_of_face, scene->model.face_count) ||
        !KILN_NEW(rays->ctx, tallies, scene->placed_count))
        return false;
    uint32_t *of_face = rays->quadric_of_face; /* the placed shape, to begin with */
    for (uint32_t i = 0; i < scene->placed_count; i++)
        tally_faces(scene, i, of_face, &tallies[i]);
    for (uint32_t i = 0; i < rays->own.count; i++) {
        placed_tally *tally = &tallies[of_face[rays->mesh->elements[i].face]];
        tally->elements += kiln_element_area(rays->mesh, i);
        tally->has_twin |= rays->mesh->elements[i].twin != KILN_NONE;
        tally->element = i;
    }
    for (size_t i = 0; i < scene->placed_count; i++) {
        const kiln_placed_shape *placed = &scene->placed[i];
        const bool exact = is_exact(scene, i, &tallies[i]);
        for (uint32_t face = 0; face < placed->face_count; face++)
            of_face[placed->first_face + face] = exact ? (uint32_t)rays->quadric_count : KILN_NONE;
        if (exact) {
            rays->quadric_elements[rays->quadric_count] = tallies[i].element;
            rays->quadrics[rays->quadric_count++] = kiln_quadric_of(scene, placed);
        }
    }
    kiln_free(tallies);
    return true;
}

static void bound_quadric(const struct RTCBoundsFunctionArguments *query)
{
    const kiln_rays *rays = query->geometryUserPtr;
    const kiln_box box = kiln_quadric_bounds(&rays->quadrics[query->primID]);
    const double pad = kiln_box_tolerance(&rays->scene->model, box) / 2;
    *query->bounds_o = (struct RTCBounds){
        (float)(box.low.x - pad),  (float)(box.low.y - pad),  (float)(box.low.z - pad),  0,
        (float)(box.high.x + pad), (float)(box.high.y + pad), (float)(box.high.z + pad), 0};
}

/* The distance if the lane's ray meets the quadric within its tmax, else 0. */
static float intersect_lane(const kiln_rays *rays, unsigned quadric, const struct RTCRayN *lanes,
                            unsigned count, unsigned lane)
{
    struct RTCRay ray;
    kiln_read_lane(lanes, count, lane, &ray, sizeof ray);
    const double distance = kiln_quadric_distance(
        &rays->quadrics[quadric], (kiln_vec3){ray.org_x, ray.org_y, ray.org_z},
        (kiln_vec3){ray.dir_x, ray.dir_y, ray.dir_z}, ray.tnear);
    return distance < ray.tfar ? (float)distance : 0;
}

/* `field` is its offset in the single struct. */
static void write_lane(void *lanes, unsigned count, unsigned lane, size_t field, const void *value)
{
    memcpy((char *)lanes + field * count + 4 * (size_t)lane, value, 4);
}

static void intersect_quadric(const struct RTCIntersectFunctionNArguments *query)
{
    const unsigned geometry = QUADRICS, none = RTC_INVALID_GEOMETRY_ID, count = query->N;
    void *lanes = query->rayhit, *hits = (char *)lanes + count * sizeof(struct RTCRay);
    for (unsigned i = 0; i < count; i++) {
        const float distance =
            query->valid[i] ? intersect_lane(query->geometryUserPtr, query->primID, lanes, count, i)
                            : 0;
        if (distance == 0)
            continue;
        write_lane(lanes, count, i, offsetof(struct RTCRay, tfar), &distance);
        write_lane(hits, count, i, offsetof(struct RTCHit, primID), &query->primID);
        write_lane(hits, count, i, offsetof(struct RTCHit, geomID), &geometry);
        write_lane(hits, count, i, offsetof(struct RTCHit, instID), &none);
    }
}

static void occlude_by_quadric(const struct RTCOccludedFunctionNArguments *query)
{
    const float blocked = -INFINITY;
    for (unsigned i = 0; i < query->N; i++)
        if (query->valid[i] &&
            intersect_lane(query->geometryUserPtr, query->primID, query->ray, query->N, i) > 0)
            write_lane(query->ray, query->N, i, offsetof(struct RTCRay, tfar), &blocked);
}

void kiln_quadrics_attach(kiln_rays *rays)
{
    RTCGeometry geometry = rtcNewGeometry(rays->device, RTC_GEOMETRY_TYPE_USER);
    if (!geometry)
        return;
    rtcSetGeometryUserPrimitiveCount(geometry, (unsigned)rays->quadric_count);
    rtcSetGeometryUserData(geometry, rays);
    rtcSetGeometryBoundsFunction(geometry, bound_quadric, NULL);
    rtcSetGeometryIntersectFunction(geometry, intersect_quadric);
    rtcSetGeometryOccludedFunction(geometry, occlude_by_quadric);
    rtcSetGeometryMask(geometry, 1u << SOLID);
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(rays->own.bvh, geometry, QUADRICS);
    rtcReleaseGeometry(geometry);
}

void kiln_quadrics_filter_elements(const struct RTCFilterFunctionNArguments *query)
{
    const kiln_rays *rays = ((const kiln_element_run *)query->geometryUserPtr)->rays;
    const struct RTCRay *ray = (const struct RTCRay *)query->ray; /* these rays come singly */
    const struct RTCHit *hit = (const struct RTCHit *)query->hit;
    if (rays->quadric_of_face[rays->mesh->elements[hit->primID].face] != ray->id)
        query->valid[0] = 0;
}

kiln_hit kiln_quadrics_hit(const kiln_rays *rays, const kiln_ray *ray, uint32_t quadric,
                           float distance)
{
    const kiln_quadric_point point = kiln_quadric_at(
        &rays->quadrics[quadric], kiln_add_scaled(ray->origin, ray->direction, distance));
    const kiln_vec3 down = kiln_sub(point.beneath, point.above);
    struct RTCRayHit query = {{.org_x = (float)point.above.x,
                               .org_y = (float)point.above.y,
                               .org_z = (float)point.above.z,
                               .dir_x = (float)down.x,
                               .dir_y = (float)down.y,
                               .dir_z = (float)down.z,
                               .tfar = 1,
                               .mask = 1u << TESSELLATED,
                               .id = quadric},
                              {.primID = rays->quadric_elements[quadric]}};
    QUERY(rtcIntersect1, rays->tessellation, &query, );
    const bool from_within = kiln_dot(ray->direction, point.normal) > 0;
    return (kiln_hit){2 * query.hit.primID + from_within, {query.hit.u, query.hit.v}, distance, 0};
}

const kiln_quadric *kiln_rays_quadric(const kiln_rays *rays, size_t face)
{
    const uint32_t quadric = rays->quadric_of_face ? rays->quadric_of_face[face] : KILN_NONE;
    return quadric == KILN_NONE ? NULL : &rays->quadrics[quadric];
}
