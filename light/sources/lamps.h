/* The emissive triangles and point lamps of a scene, in a light BVH (Conty Estevez and Kulla,
 * 2018), so that a receiver can sample any number of them by how much each may give it. */
#pragma once

#include "mesh/mesh.h"
#include "scene/scene.h"

typedef struct {
    kiln_vec3 corners[3]; /* counter-clockwise from the front */
    kiln_vec3 normal;
    double area, ray_offset;
    double power;           /* area times mean radiance */
    uint32_t face, element; /* the first of those that it stands for */
    kiln_uv at[3];          /* of the corners, in the face */
    /* If not NULL, the corners are all at this lamp, the power is its intensity, and there is no
     * area, face or element. */
    const kiln_point_lamp *point;
} kiln_lamp;

/* A range of lamps, bounded by a sphere and by a cone of normals. */
typedef struct {
    kiln_vec3 centre, axis;
    double radius, cone_cosine;
    double cutoff_cosine; /* no light leaves farther than this from the cone */
    double power;
    uint32_t first, count;
    uint32_t second_child; /* the first follows its parent; a single lamp has neither */
} kiln_light_bvh_node;

typedef struct {
    size_t count;
    kiln_lamp *lamps;
    double *power_ends; /* the power of all lamps up to and including each */
    kiln_light_bvh_node *nodes;
    uint32_t *of_element; /* in the mesh that they came from; KILN_NONE if it is no lamp */
    float *extent; /* per face: the area of the whole emissive surface that it is part of, or 0 */
} kiln_lamps;

/* Free the lamps after failure too. */
bool kiln_lamps_collect(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                        kiln_lamps *lamps);
void kiln_lamps_free(kiln_lamps *lamps);

/* A receiver that faces only a few lamps gets each as a node of its own. */
enum { KILN_FEW_LAMPS = 12, KILN_MOST_CUT_NODES = 32 };

/* A light cut: the nodes of the BVH that one receiver samples. Together they hold every lamp that
 * it can see. */
typedef struct {
    size_t count; /* 0 if no lamp faces the receiver */
    uint32_t nodes[KILN_MOST_CUT_NODES];
    double ends[KILN_MOST_CUT_NODES]; /* cumulative probability */
} kiln_light_cut;

/* For a receiver within `radius` of `centre`, whose normals lie within `normal_slack` (as a
 * distance between unit vectors) of `normal`. More nodes, up to `most`, cost more and fit
 * better. */
void kiln_light_cut_choose(const kiln_lamps *lamps, kiln_vec3 centre, double radius,
                           kiln_vec3 normal, double normal_slack, size_t most, kiln_light_cut *cut);

/* Draws a lamp by the uniform number *u, and leaves a fresh uniform number there. */
const kiln_lamp *kiln_light_cut_sample(const kiln_lamps *lamps, const kiln_light_cut *cut,
                                       double *u, double *probability);

/* The probability with which that draws the lamp of this index. */
double kiln_light_cut_pmf(const kiln_lamps *lamps, const kiln_light_cut *cut, size_t lamp);

/* The pdf per solid angle of a uniform point on a lamp that was drawn with `probability`. */
static inline double kiln_lamp_pdf(const kiln_lamp *lamp, double probability, kiln_vec3 direction,
                                   double distance)
{
    return probability * distance * distance / (lamp->area * -kiln_dot(direction, lamp->normal));
}

/* BSDF sampling finds a lamp that looks large with less noise than light sampling does. This is the
 * fixed MIS weight of BSDF sampling for a face's light at a distance; light sampling takes the
 * rest. It rises from 0 to 1 as the lamp's extent / distance^2 goes from 1 to 3. */
static inline float kiln_lamps_bsdf_weight(const kiln_lamps *lamps, size_t face, double distance)
{
    if (face == KILN_NONE || lamps->extent[face] <= distance * distance)
        return 0;
    const double t = kiln_min((lamps->extent[face] / (distance * distance) - 1) / 2, 1);
    return (float)(t * t * (3 - 2 * t));
}
