/* The inside of a kiln_rays, which the files that build its BVHs share. */
#pragma once

#include "mesh/mesh.h"
#include "scene/quadrics.h"
#include "visibility/embree.h"
#include "visibility/ray.h"

/* Elements go into one Embree geometry per class, so that solid ones pay for no callback. */
typedef enum {
    SOLID,
    MASKED, /* has a cut-out map, a twin that stands for its back, or lets one kind of ray by */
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
