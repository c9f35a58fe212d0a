#include "kiln/groups.h"

#include "base/memory.h"
#include "solution/mix.h"
#include "solver/gather/occlusion.h"

const char *const *kiln_solution_groups(const kiln_solution *solution, size_t *count)
{
    *count = solution->groups.count;
    return (const char *const *)solution->groups.names;
}

static bool check_pass(kiln_context *ctx, const kiln_mix_options *options)
{
    if (options->pass > KILN_PASS_AO)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "there is no pass %d", (int)options->pass);
    if (options->ao_distance != 0 &&
        !(options->ao_distance >= 1e-15 && options->ao_distance <= 1e15))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--ao-distance is %g; it must be from 1e-15 to 1e15",
                         options->ao_distance);
    return true;
}

kiln_status kiln_mix_check(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_mix_options *options)
{
    kiln_enter(ctx);
    kiln_groups groups;
    kiln_rgb factors[KILN_MAX_LIGHT_GROUPS];
    ctx->muted = true; /* the bake will say what it merges */
    const bool ok = kiln_groups_assign(ctx, scene, &groups) && check_pass(ctx, options) &&
                    kiln_groups_factors(ctx, &groups, options, factors);
    ctx->muted = false;
    kiln_groups_free(&groups);
    return kiln_leave(ctx, ok);
}

kiln_status kiln_solution_mix(kiln_context *ctx, const kiln_solution *solution,
                              const kiln_mix_options *options, kiln_solution **out)
{
    kiln_enter(ctx);
    kiln_rgb factors[KILN_MAX_LIGHT_GROUPS];
    const bool ok =
        KILN_NEW(ctx, *out, 1) && check_pass(ctx, options) &&
        kiln_groups_factors(ctx, &solution->groups, options, factors) &&
        kiln_mix_make(ctx, solution, factors, options->pass, *out) &&
        (options->pass != KILN_PASS_AO || kiln_occlusion_gather(ctx, options->ao_distance, *out));
    if (ok)
        (*out)->mixed.ao_distance = options->ao_distance;
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_solution_free);
}

kiln_status kiln_scene_dim(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_mix_options *options, kiln_scene **out)
{
    kiln_enter(ctx);
    kiln_groups groups = {0};
    kiln_rgb factors[KILN_MAX_LIGHT_GROUPS];
    *out = NULL;
    const bool ok =
        (!scene->hyper ||
         kiln_fail(ctx, KILN_ERR_ARGUMENT,
                   "%s is a 4-D scene, whose light is set in the file alone; leave out --dim",
                   scene->hyper->path)) &&
        kiln_groups_assign(ctx, scene, &groups) &&
        kiln_groups_factors(ctx, &groups, options, factors) &&
        kiln_mix_scene(ctx, scene, &groups, factors, KILN_PASS_COMBINED, out);
    kiln_groups_free(&groups);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_scene_free);
}
