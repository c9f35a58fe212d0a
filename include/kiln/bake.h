/* Baking: from a scene to a solution, and from a solution to a mesh with light at its vertices. */
#pragma once

#include "kiln/scene.h"

typedef struct kiln_solution kiln_solution;

typedef enum { KILN_QUALITY_NORMAL, KILN_QUALITY_DRAFT, KILN_QUALITY_FINAL } kiln_quality;

typedef enum { KILN_FORM_FACTORS_RAYS, KILN_FORM_FACTORS_HEMICUBE } kiln_form_factor_method;
typedef enum { KILN_SOLVER_GAUSS_SEIDEL, KILN_SOLVER_DIRECT } kiln_solver;

/* The one use that a solution is for, if either is set. Its light is then rough wherever that use
 * does not need it, so it is made sooner, and is not to be exported or saved. */
typedef struct {
    const struct kiln_probes *probes;          /* for kiln_probes_measure */
    const struct kiln_render_options *picture; /* for kiln_render; an eye and a target save most */
} kiln_bake_focus;

/* All zeros are the defaults. */
typedef struct {
    kiln_quality quality;
    uint64_t seed;
    size_t max_triangles; /* cap on the refined mesh; 0: by the quality and the scene */
    bool keep_mesh;       /* light the input's own vertices and add none */
    int lightmap_size;    /* of one that will be made, so that the bake can prepare for it */
    bool light_groups;    /* keep each group of lights apart, for kiln_solution_mix */
    kiln_form_factor_method form_factors;
    kiln_solver solver;
    kiln_bake_focus focus;
} kiln_bake_options;

/* Power in each channel, as irradiance times area. Up to the error of the solve,
 * emitted + received = absorbed + escaped. */
typedef struct {
    double emitted[3];  /* by glowing faces */
    double received[3]; /* from the sun, the sky and point lamps: what lands on a surface */
    double absorbed[3];
    double escaped[3]; /* out of the scene, or lost in glass */
} kiln_energy_balance;

#define KILN_MOST_SWEEPS 400

typedef struct {
    size_t input_triangles;
    size_t triangles;
    size_t patches;
    size_t form_factors; /* those that are not zero */
    uint64_t rays;
    int sweeps;
    double residual;  /* the last sweep's change, relative to the light in the scene */
    bool has_details; /* those below; a solution that was read from a file lacks them */
    float residuals[KILN_MOST_SWEEPS]; /* of each sweep, or each step of the direct solver */
    int factorisations;                /* by the direct solver */
    kiln_energy_balance energy;
    struct {
        double mean;   /* the bake's own estimate of kiln_verdict's `mean_error` */
        size_t points; /* at which it was checked; 0 if no diffuse surface is in view */
    } error;
    struct {
        const char *limit; /* "triangles", "records" or "rays", if that ended refinement; or NULL */
        double at[3];      /* the place that was then in most need of more */
    } ceiling;
} kiln_bake_stats;

/* Solves for the light in `scene`, which must outlive the solution. NULL `options` selects the
 * defaults. The caller frees *out with kiln_solution_free; on failure it is NULL. */
kiln_status kiln_bake(kiln_context *ctx, const kiln_scene *scene, const kiln_bake_options *options,
                      kiln_solution **out);
void kiln_solution_free(kiln_solution *solution);
kiln_bake_stats kiln_solution_stats(const kiln_solution *solution);

/* Makes a copy whose refined mesh has at most `max_triangles`, by removing the vertices whose light
 * matters least. No surface changes its shape, so the input's own triangles stay; if they are too
 * many, the failure is KILN_ERR_ARGUMENT and names the fewest. `solution` must be no mix, and must
 * outlive *out, which the caller frees with kiln_solution_free. On failure *out is NULL. */
kiln_status kiln_solution_simplify(kiln_context *ctx, const kiln_solution *solution,
                                   size_t max_triangles, kiln_solution **out);

typedef enum {
    KILN_SIDES_ONE,    /* the side of each face that is meant to be seen */
    KILN_SIDES_SHEETS, /* and both sides of free-standing sheets that are lit on both */
    KILN_SIDES_BOTH,
} kiln_sides;

typedef struct {
    double position[3]; /* in the input's coordinates */
    float normal[3];
    float uv[2];
    float light[3];    /* irradiance / pi */
    float radiance[3]; /* emission + albedo * light, with textures filtered at the vertex */
    float color[3];    /* the input's vertex colour, which is part of the albedo; white for none */
} kiln_lit_vertex;

/* Wound counter-clockwise as seen from the side whose light it holds. */
typedef struct {
    uint32_t vertex[3];
    uint32_t object;
    uint32_t material;
    bool emits; /* false on the back of a lamp */
} kiln_lit_triangle;

/* Triangles that share a vertex agree in object, material and `emits`. */
typedef struct {
    size_t vertex_count;
    kiln_lit_vertex *vertices;
    size_t triangle_count;
    kiln_lit_triangle *triangles;
    double typical_radiance; /* a luminance that the main subject has, for exposure; may be 0 */
} kiln_lit_mesh;

/* The caller frees *out with kiln_lit_mesh_free; on failure it is NULL. */
kiln_status kiln_solution_mesh(kiln_context *ctx, const kiln_solution *solution, kiln_sides sides,
                               kiln_lit_mesh **out);
void kiln_lit_mesh_free(kiln_lit_mesh *mesh);
