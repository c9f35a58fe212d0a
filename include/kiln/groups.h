/* Relighting and passes. Light is linear, so a solution that keeps its groups of lights apart gives
 * any mix of them with no new solve. */
#pragma once

#include "kiln/bake.h"

enum { KILN_MAX_LIGHT_GROUPS = 16 };

/* The groups' names: "sun", "sky", and those of emitting materials and lamps. Past the limit the
 * weakest share the group "others". There are none unless the bake had `light_groups`. */
const char *const *kiln_solution_groups(const kiln_solution *solution, size_t *count);

typedef struct {
    const char *group;
    double factor[3];
} kiln_dimmer;

typedef enum {
    KILN_PASS_COMBINED,
    KILN_PASS_DIRECT,   /* what surfaces emit, and reflect straight from lamps, sun and sky */
    KILN_PASS_INDIRECT, /* the rest */
    KILN_PASS_AO,       /* on white surfaces, the share of the view that is open nearby */
} kiln_pass;

/* All zeros give the solution's own light. */
typedef struct {
    /* A group with no dimmer keeps its light; with several, the last counts. */
    const kiln_dimmer *dimmers;
    size_t dimmer_count;
    kiln_pass pass;     /* for exports; a render redoes the direct light whatever this is */
    double ao_distance; /* how near is nearby; 0: by the size of the scene's detail */
} kiln_mix_options;

/* Checks the options against the groups that a bake of `scene` would have, ahead of that bake. */
kiln_status kiln_mix_check(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_mix_options *options);

/* Makes a solution with the light mixed as asked, whose scene has its lights dimmed alike. It keeps
 * the automatic exposure of `solution`, which must outlive it, and cannot be saved. The caller
 * frees *out with kiln_solution_free; on failure it is NULL. */
kiln_status kiln_solution_mix(kiln_context *ctx, const kiln_solution *solution,
                              const kiln_mix_options *options, kiln_solution **out);

/* The scene that such a mix would have, for the methods of rendering that need no solution. Only
 * the dimmers are read. `scene` must outlive *out, which the caller frees with kiln_scene_free; on
 * failure it is NULL. */
kiln_status kiln_scene_dim(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_mix_options *options, kiln_scene **out);
