/* The emissive triangles and point lamps of a scene, in a light BVH (Conty Estevez and Kulla,
 * 2018), so that a receiver can sample any number of them by how much each may give it. */
#pragma once

#include "mesh/mesh.h"
#include "scene/scene.h"

#include <float.h>

typedef struct {
    kiln_vec3 corners[3]; /* counter-clockwise from the front */
    kiln_vec3 normal;
    double area, ray_offset;
    double power;         /* area times mean radiance */
    double surface_power; /* of all the lamps that it is joined to by vertices */
    double extent;        /* the least over it; see kiln_bsdf_weight */
    kiln_rgb radiance;    /* less what holes take; of no use if it `varies` over the lamp */
    bool varies;
    float peak;      /* its greatest radiance */
    uint32_t face;   /* KILN_NONE if it emits a radiance of 1, for the caller to scale */
    uint32_t side;   /* of the mesh: the first of those that it stands for */
    uint32_t listed; /* its index before the BVH sorted the lamps */
    kiln_uv at[3];   /* of the corners, in the face */
    /* If not NULL, the corners are all at this lamp, the power is its intensity or a luminaire's
     * flux over pi, and there is no area, face or side. */
    const kiln_point_lamp *point;
} kiln_lamp;

/* A lamp in the shape of one side of an element, with no power yet. */
kiln_lamp kiln_lamp_on(const kiln_model *model, const kiln_mesh *mesh, size_t side);

/* A range of lamps, bounded by a sphere, by a cone of normals, and by a slab about the cone's axis.
 */
typedef struct {
    kiln_vec3 centre, axis;
    double radius, cone_cosine, half_thickness;
    double cutoff_cosine; /* no light leaves farther than this from the cone */
    double power;
    double least_extent; /* see kiln_bsdf_weight */
    uint32_t first, count;
    uint32_t second_child; /* the first follows its parent; a single lamp has neither */
    /* If it holds a luminaire: a bound on its intensity in each kiln_beam_ring about the cone. */
    const float *envelope;
} kiln_light_bvh_node;

typedef struct {
    size_t count;
    kiln_lamp *lamps;
    double *power_ends; /* the power of all lamps up to and including each */
    kiln_light_bvh_node *nodes;
    float *envelopes; /* that the nodes point to */
    uint32_t *places; /* of each lamp, by its `listed` index */

    /* Only from kiln_lamps_collect. The references are as light/sources/emission.h has them. */
    uint32_t *of_element;
    uint32_t (*quadtree)[KILN_QUARTERS];
    float *surface_power; /* per face */
} kiln_lamps;

/* The lamps of a scene, but for those that are bounce only, which the second collects. Free them
 * after failure too. */
bool kiln_lamps_collect(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                        kiln_lamps *lamps);
bool kiln_lamps_collect_bounce_only(kiln_context *ctx, const kiln_scene *scene,
                                    const kiln_mesh *mesh, kiln_lamps *lamps);

/* Their last step, for lamps of positive power that the caller has listed on the sides of `mesh`.
 */
bool kiln_lamps_build(kiln_context *ctx, const kiln_mesh *mesh, kiln_lamps *lamps);
void kiln_lamps_free(kiln_lamps *lamps);

/* The lamp at a point of an element of the mesh that they were collected from, or KILN_NONE. */
uint32_t kiln_lamp_at(const kiln_lamps *lamps, size_t element, kiln_uv at);

/* A receiver that faces only a few lamps gets each as a node of its own. */
enum { KILN_FEW_LAMPS = 12, KILN_MOST_CUT_NODES = 32 };

/* A light cut: the nodes of the BVH that one receiver samples. Together they hold every lamp that
 * it can see. */
typedef struct {
    size_t count; /* 0 if no lamp faces the receiver */
    uint32_t nodes[KILN_MOST_CUT_NODES];
    double ends[KILN_MOST_CUT_NODES]; /* cumulative probability */
} kiln_light_cut;

/* A receiver lies within `radius` of `centre`, and its normals within `slack` of `normal`, as a
 * distance between unit vectors. */
typedef struct {
    kiln_vec3 centre, normal;
    double radius, slack;
} kiln_receiver_bounds;

/* Whether a cut for `wide` also serves `part`. */
static inline bool kiln_bounds_hold(const kiln_receiver_bounds *wide,
                                    const kiln_receiver_bounds *part)
{
    return kiln_distance(wide->centre, part->centre) + part->radius <= wide->radius &&
           kiln_distance(wide->normal, part->normal) + part->slack <= wide->slack;
}

/* More nodes, up to `most`, cost more and fit better. With `is_weighted`, the cut leaves out the
 * lamps that kiln_bsdf_weight gives wholly to BSDF sampling, such as a glowing dome. */
void kiln_light_cut_choose(const kiln_lamps *lamps, const kiln_receiver_bounds *receiver,
                           size_t most, bool is_weighted, kiln_light_cut *cut);

/* Weighs the nodes of a cut again, for a small part of the receiver that it was chosen for. The
 * result is as with `is_weighted`. */
void kiln_light_cut_narrow(const kiln_lamps *lamps, const kiln_light_cut *wide,
                           const kiln_receiver_bounds *receiver, kiln_light_cut *cut);

/* For a receiver that is a point. A small node is opened at once into its lamps, which is quicker
 * than by halves and fits better. The result is as without `is_weighted`. */
void kiln_light_cut_for_point(const kiln_lamps *lamps, const kiln_receiver_bounds *point,
                              kiln_light_cut *cut);

/* Takes the nodes out of a cut that are single point lamps with at least this probability, and
 * returns how many there are. */
size_t kiln_light_cut_take_points(const kiln_lamps *lamps, double least, kiln_light_cut *cut,
                                  uint32_t taken[KILN_MOST_CUT_NODES]);

typedef struct {
    double u; /* uniform; a draw uses it, and leaves a fresh uniform number */
    const kiln_lamp *lamp;
    double weight;  /* 1 / the probability of that lamp */
    uint32_t place; /* of its node, in the cut */
} kiln_lamp_draw;

/* Draws `count` lamps. */
void kiln_light_cut_sample(const kiln_lamps *lamps, const kiln_light_cut *cut, size_t count,
                           kiln_lamp_draw *draws);

/* The probability with which that draws the lamp of this index. */
double kiln_light_cut_pmf(const kiln_lamps *lamps, const kiln_light_cut *cut, size_t lamp);

/* The solid angle that a lamp would fill, were all of it like the point in `direction`, at the
 * distance 1 / `nearness`. That is 1 / pdf of a uniform point on it. */
static inline double kiln_lamp_solid_angle(const kiln_lamp *lamp, kiln_vec3 direction,
                                           double nearness)
{
    return lamp->area * -kiln_dot(direction, lamp->normal) * nearness * nearness;
}

/* BSDF sampling finds a lamp that looks large with less noise than light sampling does, and finds
 * only what the receiver can see of it. This is its MIS weight; light sampling takes the rest.
 *
 * The extent of a point on a lamp is the power of its surface over the radiance there, so 1 /
 * extent is its pdf per area. Head on, the two pdfs are equal at extent / distance^2 = pi, and the
 * weight rises from 0 to 1 on the way there. A point lamp, the sun and the sky have an extent of 0.
 */
static inline float kiln_bsdf_weight(double extent, double distance)
{
    if (extent <= distance * distance)
        return 0;
    const double t = kiln_min((extent / (distance * distance) - 1) / 2, 1);
    return (float)(t * t * (3 - 2 * t));
}

static inline double kiln_face_extent(const kiln_lamps *lamps, size_t face, kiln_rgb radiance)
{
    const float mean = kiln_rgb_mean(radiance);
    return mean > 0 ? lamps->surface_power[face] / mean : 0;
}

/* The solid angle over which a point lamp's photons are spread, where it has this intensity. A
 * luminaire sends them as it does its light. */
static inline double kiln_point_lamp_spread(const kiln_point_lamp *lamp, kiln_rgb intensity)
{
    if (lamp->luminaire.photometry)
        return kiln_luminaire_solid_angle(&lamp->luminaire) * kiln_rgb_peak(lamp->intensity) /
               kiln_max(kiln_rgb_peak(intensity), FLT_MIN);
    return 2 * KILN_PI * (1 - lamp->outer_cosine);
}

/* Light tracing finds concentrated light with less noise than samples on the receiver do. At some
 * distance a lamp's photons fall on the `footprint`, spread distance^2 + extent; over `area` the
 * receiver has as many samples as the lamp has photons. This is the power heuristic's weight for
 * the receiver's samples, which is 1 if the area is 0. */
static inline float kiln_receiver_weight(double area, double footprint)
{
    return area > 0 ? (float)(1 / (1 + area * area / (footprint * footprint))) : 1;
}
