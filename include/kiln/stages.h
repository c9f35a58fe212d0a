/* A bake, stage by stage: subdivide, form factors, solve, gather. Run in that order, they give just
 * what kiln_bake gives. A stage may be repeated, and those after it must then be repeated too.
 *
 * Stages change, so use them only with the context that made them. A call that comes too early or
 * has a bad argument fails with KILN_ERR_ARGUMENT and changes nothing. After any other failure the
 * same call may be tried again. */
#pragma once

#include "kiln/bake.h"

typedef struct kiln_stages kiln_stages;

/* A connected and nearly flat piece of one side of a surface, in the input's coordinates. */
typedef struct {
    double centre[3], normal[3];
    double area;
    size_t triangle_count;
    const double *corners; /* nine numbers a triangle, counter-clockwise as seen from this side */
    float albedo[3], irradiance[3]; /* means, from the last solve; zero before it */
} kiln_patch;

/* The share of one patch's view that `patch` fills. */
typedef struct {
    uint32_t patch;
    float factor;
} kiln_factor;

/* Sparse rows: patch i has factors[first[i]] to factors[first[i + 1] - 1], in any order. What a row
 * lacks of 1 escapes. Glass and mirrors end a view; Kiln keeps the light beyond them apart. */
typedef struct {
    size_t count;
    const size_t *first;
    const kiln_factor *factors;
} kiln_matrix;

/* Repairs the scene and divides it into patches, which are finer where its light matters more. The
 * options hold for all stages, and NULL selects the defaults. The scene must outlive the stages and
 * their solutions. The caller frees *out with kiln_stages_free; on failure it is NULL. */
kiln_status kiln_stages_subdivide(kiln_context *ctx, const kiln_scene *scene,
                                  const kiln_bake_options *options, kiln_stages **out);
void kiln_stages_free(kiln_stages *stages);

/* The array lives as long as the stages, and each solve updates it. */
const kiln_patch *kiln_stages_patches(const kiln_stages *stages, size_t *count);

/* Finds the form factors, or copies those of `own` if it is not NULL. They must be finite and not
 * negative, and no row may sum to more than 1.001. */
kiln_status kiln_stages_form_factors(kiln_context *ctx, kiln_stages *stages,
                                     const kiln_matrix *own);

/* Valid until the form factors are next found or given. All zeros while there are none. */
kiln_matrix kiln_stages_matrix(const kiln_stages *stages);

/* Gives the materials of that name another albedo or emitted radiance, from the next solve on.
 * NULL leaves either as it is, and textures still multiply both. Only a material that emits in the
 * scene can emit here, since repairs depend on which faces do. */
kiln_status kiln_stages_set_material(kiln_context *ctx, kiln_stages *stages, const char *name,
                                     const double albedo[3], const double emission[3]);

/* Lights the patches. The direct solver keeps its factors until an albedo or the matrix changes.
 * `stats` may be NULL. */
kiln_status kiln_stages_solve(kiln_context *ctx, kiln_stages *stages, kiln_bake_stats *stats);

/* Makes a solution of the last solve, which later changes leave alone and which may outlive the
 * stages. The caller frees *out with kiln_solution_free; on failure it is NULL. */
kiln_status kiln_stages_gather(kiln_context *ctx, kiln_stages *stages, kiln_solution **out);
