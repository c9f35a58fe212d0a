/* Baking small scenes, and reading the result as a viewer would see it. */
#pragma once

#include "kiln/kiln.h"
#include "scene/scene.h"
#include "tests/support/check.h"
#include "tests/support/drafts.h"

typedef struct {
    kiln_scene *scene;
    kiln_solution *solution;
    kiln_lit_mesh *lit;
} baked;

/* The draft's faces as a scene. `materials` has DRAFT_MATERIALS entries. */
kiln_scene *scene_of_draft(const draft *d, const kiln_material_data *materials,
                           const kiln_scene_options *options);

/* Takes over the scene, and fails the test if the bake does. */
baked bake_scene(kiln_context *ctx, kiln_scene *scene, kiln_bake_options options, kiln_sides sides);
void baked_free(baked *result);

/* The radiance on the nearest exported triangle that faces the way of `normal`. False if there is
 * none at the point. */
bool baked_find(const baked *result, kiln_vec3 point, kiln_vec3 normal, kiln_rgb *radiance);

/* The irradiance there; the point must be found. */
kiln_rgb baked_irradiance(const baked *result, kiln_vec3 point, kiln_vec3 normal);

static inline float largest_gap(kiln_rgb a, kiln_rgb b)
{
    return kiln_rgb_peak(kiln_rgb_max(kiln_rgb_sub(a, b), kiln_rgb_sub(b, a)));
}

/* The radiance in the draft's own space, as a mean of the channels; the point must be found. */
double baked_at(const baked *result, const draft *d, kiln_vec3 point, kiln_vec3 normal);
