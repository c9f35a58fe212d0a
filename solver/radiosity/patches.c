/* The steps of radiosity that need no light: the patches, and their form factors. */
#include "base/memory.h"
#include "base/sampler.h"
#include "solver/radiosity/radiosity.h"
#include "solver/transport/form_factors.h"
#include "solver/transport/hemicube.h"

#define PATCH_FLATNESS 0.7

enum { MOST_WIDENINGS = 8 };

static bool grow(kiln_context *ctx, const kiln_surfels *surfels, const float *sizes,
                 kiln_clusters *patches)
{
    kiln_clusters_free(patches);
    return kiln_clusters_grow(
        ctx, surfels, &(kiln_cluster_options){sizes, PATCH_FLATNESS, .scraps = KILN_SCRAPS_WRAP},
        patches);
}

/* Grows wider patches until there are few enough. No patch spans two pieces of a scene or crosses a
 * wall, so that may never be. */
static bool widen(kiln_context *ctx, const kiln_surfels *surfels,
                  const kiln_radiosity_options *options, kiln_clusters *patches)
{
    const size_t sides = surfels->count, most = options->most_patches;
    const size_t wanted = patches->count;
    float *sizes = kiln_copy(ctx, options->sizes, sides, sizeof *sizes);
    bool ok = sizes != NULL;
    for (int round = 0; ok && round < MOST_WIDENINGS && patches->count > most; round++) {
        const float factor = (float)((1.05 + 0.05 * round) * sqrt((double)patches->count / most));
        for (size_t side = 0; side < sides; side++)
            sizes[side] *= factor;
        ok = grow(ctx, surfels, sizes, patches);
    }
    kiln_free(sizes);
    if (ok && patches->count > most)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "this scene needs at least %zu patches, and the direct solver takes %zu "
                         "at this --quality and --memory; use --solver gauss-seidel",
                         patches->count, most);
    if (ok)
        kiln_report(ctx, KILN_NOTE_INFO, "fewer-patches",
                    "the direct solver works on %zu patches, where Gauss-Seidel would have %zu",
                    patches->count, wanted);
    return ok;
}

bool kiln_radiosity_patches(kiln_context *ctx, const kiln_world *world,
                            const kiln_radiosity_options *options, kiln_radiosity *radiosity)
{
    *radiosity = (kiln_radiosity){.options = *options};
    radiosity->options.sizes = NULL;
    kiln_clusters *patches = &radiosity->patches;
    kiln_surfels sides;
    bool ok = kiln_surfels_of_mesh(ctx, &world->scene->model, &world->mesh, &sides) &&
              grow(ctx, &sides, options->sizes, patches);
    if (ok && options->solver == KILN_SOLVER_DIRECT && patches->count > options->most_patches)
        ok = widen(ctx, &sides, options, patches);
    kiln_surfels_free(&sides);
    ok = ok && KILN_NEW(ctx, radiosity->ray_counts, patches->count);
    for (size_t i = 0; ok && i < patches->count; i++) {
        const double size = options->sizes[kiln_cluster_first(patches, i)];
        const double fill = kiln_min(patches->shapes[i].area / (size * size), 4);
        radiosity->ray_counts[i] = 16 * (uint32_t)ceil(options->rays * pow(fill, 0.7) / 16 + 1e-9);
    }
    return ok;
}

bool kiln_radiosity_form_factors(kiln_context *ctx, const kiln_world *world,
                                 kiln_radiosity *radiosity)
{
    const uint64_t seed = kiln_seed_for(radiosity->options.seed, 0);
    kiln_lu_drop(&radiosity->lu);
    kiln_transport_free(&radiosity->transport);
    return radiosity->options.form_factors == KILN_FORM_FACTORS_HEMICUBE
               ? kiln_form_factors_by_hemicubes(ctx, world, &radiosity->patches,
                                                radiosity->ray_counts, KILN_USUAL_HEMICUBES, seed,
                                                &radiosity->transport)
               : kiln_form_factors_by_rays(ctx, world, &radiosity->patches, radiosity->ray_counts,
                                           seed, &radiosity->transport);
}
