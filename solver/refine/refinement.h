/* The one loop of adaptive refinement: estimate the error, split where it is above the target, and
 * go round until none is or the triangles run out. It serves the patches, the irradiance cache, the
 * caustics and the shadows, which differ only in their estimates. */
#pragma once

#include "mesh/refine/subdivide.h"

/* A mesh that is being refined. */
typedef struct {
    kiln_mesh mesh;
    kiln_triangle_budget budget;
    uint32_t *coarse; /* per element: the one that it is a piece of, in the mesh at the start */
    bool *is_new;     /* per element: the last split made it, or a stage has just begun */
    struct {
        const char *limit; /* the first thing that a stage ran out of, or NULL */
        kiln_vec3 at;      /* where it would have spent more */
        uint32_t face;
    } ceiling;
} kiln_refinement;

/* Starts from a copy of `mesh`. Free it after failure too. */
bool kiln_refinement_open(kiln_context *ctx, const kiln_mesh *mesh, kiln_triangle_budget budget,
                          kiln_refinement *refinement);
void kiln_refinement_free(kiln_refinement *refinement);

/* Notes that the ceiling on `limit` kept an element from getting what its error calls for. */
void kiln_refinement_ran_out(kiln_refinement *refinement, const char *limit, size_t element);

/* What a round asks for. */
typedef struct {
    int round;     /* from 0 */
    float *errors; /* per element, in units of the target; pieces keep their parent's */
    bool is_last;  /* for the estimate to set, if it will have no more to ask */
} kiln_demand;

/* An array with `size` bytes for each element, which its pieces inherit. */
typedef struct {
    void *address;
    size_t size;
} kiln_carried;

enum { KILN_MOST_CARRIED = 4 };

typedef struct {
    bool (*estimate)(kiln_context *ctx, void *job, kiln_demand *demand);
    int most_rounds;
    double share; /* the most that it may take of the triangles that are left */
    /* A stage that makes clusters gives their widths per side in place of errors, 0 for none. Edges
     * are then split until none is over `edge_per_width` times that. */
    float **widths;
    float edge_per_width;
    kiln_carried carried[KILN_MOST_CARRIED];
} kiln_refiner;

/* It ends with a split, so the caller samples the last new elements itself. */
bool kiln_refine(kiln_context *ctx, const kiln_refiner *refiner, void *job,
                 kiln_refinement *refinement);
