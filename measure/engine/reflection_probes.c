#include "measure/engine/reflection_probes.h"

#include "base/memory.h"
#include "image/image.h"
#include "light/sources/sky.h"
#include "measure/engine/reflection_sites.h"
#include "solution/mix.h"
#include "tracer/film.h"
#include "tracer/render.h"

enum { NARROWEST = 16 };

static const struct {
    int width, samples;
} efforts[] = {
    [KILN_QUALITY_DRAFT] = {256, 4},
    [KILN_QUALITY_NORMAL] = {512, 8},
    [KILN_QUALITY_FINAL] = {1024, 16},
};

bool kiln_reflection_probe_options_check(kiln_context *ctx,
                                         const kiln_reflection_probe_options *options)
{
    const int width = options->width;
    if (width != 0 && (width < NARROWEST || width > KILN_MAX_PANORAMA_WIDTH || width % 2))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--reflection-size: found %d; it must be even, and from %d to %d", width,
                         NARROWEST, KILN_MAX_PANORAMA_WIDTH);
    return kiln_probe_places_check(ctx, "--reflection-probes", options->space, options->positions,
                                   KILN_MAX_REFLECTION_PROBES);
}

static int width_for(const kiln_reflection_probe_options *options, kiln_quality quality)
{
    return options->width ? options->width : efforts[quality].width;
}

static bool expect_panoramas(kiln_context *ctx, size_t probe_count, size_t group_count, int width)
{
    const int height = width / 2;
    return kiln_memory_expect(ctx, "rendering the reflection probes",
                              (double)(probe_count * (1 + group_count) * sizeof(kiln_rgb)) * width *
                                  height);
}

bool kiln_reflection_probes_foresee(kiln_context *ctx, const kiln_scene *scene,
                                    kiln_quality quality,
                                    const kiln_reflection_probe_options *options)
{
    size_t count = options->positions ? options->positions->count : 0;
    if (!options->positions && !kiln_reflection_sites_count(ctx, scene, &count))
        return false;
    kiln_groups groups = {0};
    ctx->muted = true; /* the solve reports any that are merged */
    const bool ok = !options->light_groups || kiln_groups_assign(ctx, scene, &groups);
    ctx->muted = false;
    const size_t group_count = groups.count;
    kiln_groups_free(&groups);
    return ok && expect_panoramas(ctx, count, group_count, width_for(options, quality));
}

typedef struct {
    kiln_context *ctx;
    const kiln_solution *solved;
    kiln_rgb factors[KILN_MAX_LIGHT_GROUPS]; /* that the mix has on each group */
    kiln_space_map map;
    kiln_render_options options;
    kiln_reflection_probes *probes;
    kiln_vec3 *eyes;
} rendering;

static bool new_panoramas(const rendering *job)
{
    kiln_reflection_probes *probes = job->probes;
    const size_t layers = 1 + probes->group_count;
    const int width = job->options.width, height = job->options.height;
    bool ok = expect_panoramas(job->ctx, probes->count, probes->group_count, width);
    for (size_t i = 0; ok && i < probes->count; i++) {
        ok = (probes->items[i].panoramas = kiln_alloc(job->ctx, layers, sizeof(kiln_image *)));
        for (size_t layer = 0; ok && layer < layers; layer++)
            ok = (probes->items[i].panoramas[layer] = kiln_image_new(job->ctx, width, height));
    }
    return ok;
}

static kiln_view view_from(const rendering *job, kiln_vec3 eye)
{
    const kiln_frame *axes = &job->map.axes;
    return (kiln_view){.eye = eye,
                       .forward = axes->tangent,
                       .up = axes->bitangent,
                       .right = axes->normal,
                       .is_panorama = true,
                       .width = job->options.width,
                       .height = job->options.height,
                       .pixel = KILN_PI / job->options.height};
}

/* Renders one panorama of every probe, in the light of the groups times `factors`. */
static bool render_layer(const rendering *job, const kiln_rgb *factors, size_t layer)
{
    kiln_context *ctx = job->ctx;
    const kiln_reflection_probes *probes = job->probes;
    kiln_solution *mix = NULL;
    kiln_renderer renderer = {0};
    ctx->muted = true;
    bool ok = KILN_NEW(ctx, mix, 1) &&
              kiln_mix_make(ctx, job->solved, factors, KILN_PASS_COMBINED, mix) &&
              kiln_renderer_open(ctx, mix->scene, mix, &renderer);
    const double before = layer > 0 ? (double)layer - 1 : 0;
    for (size_t i = 0; ok && i < probes->count; i++) {
        const kiln_view view = view_from(job, job->eyes[i]);
        ok = kiln_film_expose_view(ctx, &renderer, &job->options, &view,
                                   probes->items[i].panoramas[layer]);
        ctx->muted = false;
        ok = ok && kiln_progress(ctx, (before + (double)(i + 1) / (double)probes->count) /
                                          kiln_max((double)probes->group_count, 1));
        ctx->muted = true;
    }
    ctx->muted = false;
    kiln_renderer_close(&renderer);
    kiln_solution_destroy(mix);
    return ok;
}

/* All the light is then their sum. */
static bool render_groups(const rendering *job)
{
    const kiln_reflection_probes *probes = job->probes;
    const size_t values = 3 * (size_t)job->options.width * (size_t)job->options.height;
    for (size_t group = 0; group < probes->group_count; group++) {
        kiln_rgb factors[KILN_MAX_LIGHT_GROUPS] = {0};
        factors[group] = job->factors[group];
        if (!render_layer(job, factors, 1 + group))
            return false;
        for (size_t i = 0; i < probes->count; i++) {
            kiln_image **panoramas = probes->items[i].panoramas;
            for (size_t k = 0; k < values; k++)
                panoramas[0]->pixels[k] += panoramas[1 + group]->pixels[k];
        }
    }
    return true;
}

static bool draw_sky(const rendering *job)
{
    const kiln_scene *scene = job->solved->scene;
    kiln_reflection_probes *probes = job->probes;
    const kiln_view view = view_from(job, (kiln_vec3){0, 0, 0});
    if (!kiln_sky_emits(scene))
        return true;
    probes->sky_group = job->solved->groups.sky;
    if (!(probes->sky = kiln_image_new(job->ctx, view.width, view.height)))
        return false;
    for (int y = 0; y < view.height; y++)
        for (int x = 0; x < view.width; x++) {
            kiln_vec3 origin, direction;
            kiln_view_ray(&view, x + 0.5, y + 0.5, view.eye, &origin, &direction);
            kiln_image_set(
                probes->sky, (size_t)y * (size_t)view.width + (size_t)x,
                kiln_rgb_mul(kiln_sky_backdrop(scene, direction), job->factors[probes->sky_group]));
        }
    return true;
}

bool kiln_reflection_probes_bake(kiln_context *ctx, const kiln_solution *solution,
                                 const kiln_reflection_probe_options *options,
                                 kiln_reflection_probes *probes)
{
    kiln_rgb weights[KILN_MAX_LIGHT_GROUPS][KILN_LAYER_COUNT];
    const kiln_solution *solved = kiln_mix_weights(solution, weights);
    const int width = width_for(options, solved->quality);
    rendering job = {.ctx = ctx,
                     .solved = solved,
                     .map = kiln_space_map_of(solved->scene, options->space),
                     .options = {.width = width,
                                 .height = width / 2,
                                 .samples = efforts[solved->quality].samples,
                                 .quality = solved->quality,
                                 .stride = 1},
                     .probes = probes};
    for (size_t group = 0; group < KILN_MAX_LIGHT_GROUPS; group++) /* whatever the pass */
        job.factors[group] =
            kiln_rgb_max(weights[group][KILN_LAYER_DIRECT], weights[group][KILN_LAYER_BOUNCE]);
    if (options->light_groups) {
        probes->group_count = solved->groups.count;
        probes->group_names = (const char *const *)solved->groups.names;
    }
    const bool ok =
        kiln_probe_pass_check(ctx, "--reflection-probes", solution) &&
        kiln_reflection_sites_choose(ctx, solved, options->positions, &job.map, probes,
                                     &job.eyes) &&
        new_panoramas(&job) && draw_sky(&job) && kiln_stage(ctx, "reflection probes", 1) &&
        (probes->group_count > 0 ? render_groups(&job) : render_layer(&job, job.factors, 0));
    kiln_free(job.eyes);
    return ok;
}
