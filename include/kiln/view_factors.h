/* View factors between surfaces, to engineering accuracy. F_ij is the share of the diffuse
 * radiation from the front of surface i that arrives directly at the front of surface j. Every
 * face blocks on both sides, whatever its material, and keeps the winding that it was given. */
#pragma once

#include "kiln/outputs.h"
#include "kiln/scene.h"

#define KILN_MOST_SURFACES 10000
#define KILN_FINEST_TOLERANCE 1e-6
#define KILN_COARSEST_TOLERANCE 1e-2

typedef enum {
    KILN_FACTORS_AUTO, /* exact, unless that is much work and rays are less */
    KILN_FACTORS_EXACT,
    KILN_FACTORS_RAYS,
} kiln_view_factor_method;

/* All zeros are the defaults. */
typedef struct {
    double tolerance; /* of each factor and each row's sum; 0: a .vs3 file's `eps`, else 1e-4 */
    bool per_face;    /* a surface for each face, not for each group or combination */
    bool enclosure;   /* nothing escapes: scale the factors until every row sums to 1 */
    kiln_view_factor_method method;
} kiln_view_factor_options;

typedef struct {
    size_t count;
    char **names; /* distinct, and each one line of valid UTF-8 */
    double *areas;
    double *emittances; /* from a .vs3 file; else 1 */
    double *factors;    /* F_ij is factors[i * count + j] */
    double *escaped;    /* what each row lacks: it leaves the model, or meets a back side */
    double tolerance;
    bool is_sampled;       /* by rays */
    double standard_error; /* then: of the roughest row; no factor or row's sum has a larger one */
    bool is_closed;        /* the rows were scaled to sum to 1 */
    /* The factors are Hottel's total exchange factors, which a .vs3 file asks for with `emit=1`.
     * They include reflections, and a row with its `escaped` sums to its emittance. */
    bool is_total_exchange;
    /* The row whose view factors, as integrated, sum furthest from 1. */
    size_t worst_row;
    double worst_row_sum;
    double reciprocity_error; /* the largest |A_i F_ij - A_j F_ji| / min(A_i, A_j) */
} kiln_view_factors;

/* Both make factors that the caller frees with kiln_view_factors_free; on failure *out is NULL.
 * NULL `options` selects the defaults. A scene's surfaces are its OBJ groups, else its objects.
 * The second reads an input file of View3D, and follows its controls. */
kiln_status kiln_view_factors_of_scene(kiln_context *ctx, const kiln_scene *scene,
                                       const kiln_view_factor_options *options,
                                       kiln_view_factors **out);
kiln_status kiln_view_factors_of_vs3(kiln_context *ctx, const char *path,
                                     const kiln_view_factor_options *options,
                                     kiln_view_factors **out);
void kiln_view_factors_free(kiln_view_factors *factors);

typedef enum {
    KILN_FACTORS_CSV,    /* surface,area,NAME...,escaped */
    KILN_FACTORS_VIEW3D, /* View3D's text output */
} kiln_view_factor_format;

/* The file joins `outputs`, for the caller to commit; if that is NULL it is committed here. */
kiln_status kiln_view_factors_write(kiln_context *ctx, const kiln_view_factors *factors,
                                    const char *path, kiln_view_factor_format format,
                                    kiln_outputs *outputs);
