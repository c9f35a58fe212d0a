/* What the steps of kiln_make_flush share. mesh/flush/flush.c runs them in order. */
#pragma once

#include "base/memory.h"
#include "base/sort.h"
#include "mesh/flush/plane_fit.h"
#include "mesh/mesh.h"
#include "mesh/spatial/box_tree.h"

/* In errors of rounding: the least height of a triangle whose plane means anything, and the least
 * length of a surface or an edge that others are moved to. What is smaller is either lost in the
 * rounding, or was written by hand in round numbers and is exact. */
enum { KILN_FLUSH_HEIGHT = 8, KILN_FLUSH_LENGTH = 64 };

/* A vertex can still move by any sum of these three, each weighted by about -1 to 1. */
typedef struct {
    kiln_vec3 ways[3];
} kiln_freedom;

/* Vertices that belong in one plane. */
typedef struct {
    uint32_t seed;       /* an element in the plane */
    size_t first, count; /* in the job's `listed` */
} kiln_flush_plane;

typedef struct {
    kiln_context *ctx;
    const kiln_model *model; /* about its own origin */
    kiln_mesh mesh;          /* welded, and its vertices move */
    kiln_vec3 *written;      /* per vertex: where it was */
    kiln_vec3 *roundings;    /* per vertex: as kiln_rounding_at */
    kiln_box_tree tree;      /* of the vertices */
    long tries_left;         /* bounds the work in a tangle */

    size_t plane_count, listed_count;
    kiln_flush_plane *planes;
    float *areas; /* per plane */
    uint32_t *listed;
    bool *is_in_plane; /* per element */

    uint8_t *fixed_axes;  /* per vertex: a bit for each coordinate that must stay */
    uint32_t *freedom_of; /* per vertex: 1 + its place in `freedoms`, or 0 if it has all */
    size_t freedom_count;
    kiln_freedom *freedoms;
} kiln_flush_job;

/* Lists the oblique flat surfaces that something else lies in or touches. */
bool kiln_flush_find_planes(kiln_flush_job *job);

/* Fits the plane to the vertices, and moves them onto it, each within the planes that it has been
 * moved to before. */
bool kiln_flush_align(kiln_flush_job *job, const uint32_t *vertices, size_t count, kiln_frame frame,
                      bool is_line);

/* Moves onto each open edge the vertices that lie within rounding of it. */
bool kiln_flush_close_cracks(kiln_flush_job *job);

/* The most that rounding can have moved a vertex along a direction. */
static inline double kiln_flush_error(const kiln_flush_job *job, uint32_t vertex, kiln_vec3 along)
{
    return kiln_dot(job->roundings[vertex],
                    (kiln_vec3){fabs(along.x), fabs(along.y), fabs(along.z)});
}

/* The same for the worst corner of an element. */
static inline double kiln_flush_element_error(const kiln_flush_job *job, size_t element,
                                              kiln_vec3 along)
{
    const uint32_t *v = job->mesh.elements[element].vertex;
    return kiln_max(
        kiln_flush_error(job, v[0], along),
        kiln_max(kiln_flush_error(job, v[1], along), kiln_flush_error(job, v[2], along)));
}

static inline bool kiln_flush_is_wide(const kiln_flush_job *job, size_t element, double error)
{
    return 2 * kiln_element_area(&job->mesh, element) >
           KILN_FLUSH_HEIGHT * error * kiln_element_longest_edge(&job->mesh, element);
}

/* Whether an error can part two points by more than the repair's tolerance, in an element that is
 * wide enough to tell. */
static inline bool kiln_flush_matters(const kiln_flush_job *job, size_t element, double error)
{
    return 2 * error > job->model->tolerance.low && kiln_flush_is_wide(job, element, error);
}

/* A bit for each axis along which a box has no width. */
static inline unsigned kiln_box_flat_axes(kiln_box box)
{
    return (box.low.x == box.high.x) | (box.low.y == box.high.y) << 1 |
           (box.low.z == box.high.z) << 2;
}

/* Rounding keeps the order of numbers, so a point of a face stays in the box of its corners. */
static inline kiln_box kiln_flush_box(const kiln_flush_job *job, const uint32_t *vertices,
                                      size_t count)
{
    kiln_box box = kiln_box_empty();
    for (size_t i = 0; i < count; i++)
        box = kiln_box_with(box, job->written[vertices[i]]);
    return box;
}

static inline kiln_region kiln_flush_region(const kiln_flush_job *job, kiln_box box)
{
    return (kiln_region){kiln_box_grown(box, kiln_box_least_tolerance(job->model, box)),
                         .skipped_label = KILN_NONE};
}
