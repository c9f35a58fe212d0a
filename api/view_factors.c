#include "kiln/view_factors.h"

#include "base/memory.h"
#include "io/tables/view_factors_write.h"
#include "io/view3d/surfaces.h"
#include "solver/view_factors/enclosure.h"
#include "solver/view_factors/sampled.h"

static const double default_tolerance = 1e-4;
static const double few_steps = 2.5e9;    /* some seconds, which exact factors are always worth */
static const double widest_opening = 0.1; /* of a row that is still to be closed */

typedef struct {
    const char *source; /* for messages */
    kiln_view_factor_options options;
    bool total_exchange;
    kiln_surfaces surfaces;
} request;

void kiln_view_factors_free(kiln_view_factors *factors)
{
    if (!factors)
        return;
    for (size_t i = 0; i < factors->count; i++)
        kiln_free(factors->names[i]);
    kiln_free(factors->names);
    kiln_free(factors->areas);
    kiln_free(factors->emittances);
    kiln_free(factors->factors);
    kiln_free(factors->escaped);
    kiln_free(factors);
}

static bool take_options(kiln_context *ctx, const kiln_view_factor_options *options, request *r)
{
    if (options)
        r->options = *options;
    const double tolerance = r->options.tolerance;
    return tolerance == 0 ||
           (tolerance >= KILN_FINEST_TOLERANCE && tolerance <= KILN_COARSEST_TOLERANCE) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT, "--tolerance is %g; it lies between %g and %g",
                     tolerance, KILN_FINEST_TOLERANCE, KILN_COARSEST_TOLERANCE);
}

static bool allocate(kiln_context *ctx, request *r, kiln_view_factors *view)
{
    kiln_surfaces *surfaces = &r->surfaces;
    view->names = kiln_name_set_release(&surfaces->names, &view->count);
    view->tolerance = r->options.tolerance > 0 ? r->options.tolerance : default_tolerance;
    const size_t count = view->count;
    if (count == 0)
        return kiln_fail(ctx, KILN_ERR_INPUT, "%s: no surface radiates", r->source);
    const double bytes = (double)(count * count * sizeof(double)) * (r->total_exchange ? 2 : 1);
    if (!kiln_memory_expect(ctx, "the matrix of view factors", bytes) ||
        !KILN_NEW(ctx, view->factors, count * count) || !KILN_NEW(ctx, view->escaped, count) ||
        !KILN_NEW(ctx, view->areas, count) || !KILN_NEW(ctx, view->emittances, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        view->areas[i] = surfaces->areas[i];
        view->emittances[i] = view->areas[i] > 0 ? surfaces->emittances[i] / view->areas[i] : 1;
    }
    return true;
}

static bool find_exchange(kiln_context *ctx, const kiln_exchange_problem *problem,
                          kiln_view_factor_method method, kiln_view_factors *view)
{
    if (method == KILN_FACTORS_EXACT)
        return kiln_exchange_areas(ctx, problem, view->factors);
    bool finished = false;
    const double most_steps = kiln_max(few_steps, kiln_sampled_steps(problem));
    if (method == KILN_FACTORS_AUTO &&
        !kiln_exchange_attempt(ctx, problem, most_steps, view->factors, &finished))
        return false;
    view->is_sampled = !finished;
    if (!finished && !kiln_sampled_areas(ctx, problem, view->factors, &view->standard_error))
        return false;
    if (view->standard_error > view->tolerance)
        kiln_report(ctx, KILN_NOTE_WARNING, "rough-factors",
                    "the rays left a standard error of %.1e, above the tolerance of %g; "
                    "join surfaces, or allow more rays with a --tolerance below %g",
                    view->standard_error, view->tolerance,
                    kiln_min(view->tolerance, default_tolerance));
    return true;
}

static bool integrate(kiln_context *ctx, const request *r, kiln_view_factors *view)
{
    const size_t count = view->count;
    const kiln_exchange_problem problem = {r->source, r->surfaces.polygons, count, view->areas,
                                           view->tolerance};
    if (!find_exchange(ctx, &problem, r->options.method, view))
        return false;
    for (size_t i = 0; i < r->surfaces.contact_count; i++) {
        const kiln_contact *contact = &r->surfaces.contacts[i];
        view->factors[contact->first * count + contact->second] += contact->area;
        view->factors[contact->second * count + contact->first] += contact->area;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; view->areas[i] > 0 && j < count; j++)
            view->factors[i * count + j] /= view->areas[i];
    return true;
}

static double row_sum(const kiln_view_factors *view, size_t row)
{
    double sum = 0;
    for (size_t j = 0; j < view->count; j++)
        sum += view->factors[row * view->count + j];
    return sum;
}

/* A row's sum that is further than this from 1 is no error of integration. */
static double plausible_error(const kiln_view_factors *view)
{
    return kiln_max(1e-3, 5 * kiln_max(view->tolerance, view->standard_error));
}

static void inspect_rows(kiln_context *ctx, kiln_view_factors *view)
{
    size_t fullest = 0, first_empty = 0, empty = 0;
    double largest = 0, worst = -1;
    for (size_t i = 0; i < view->count; i++) {
        const double sum = row_sum(view, i);
        if (view->areas[i] == 0) {
            first_empty = empty++ ? first_empty : i;
        } else if (fabs(sum - 1) > worst) {
            worst = fabs(sum - 1);
            view->worst_row = i;
            view->worst_row_sum = sum;
        }
        fullest = sum > largest ? i : fullest;
        largest = kiln_max(largest, sum);
    }
    if (empty)
        kiln_report(ctx, KILN_NOTE_WARNING, "empty-surface",
                    "%zu of the surfaces, first \"%s\", have no area; their rows are zero", empty,
                    view->names[first_empty]);
    if (largest == 0)
        kiln_report(ctx, KILN_NOTE_WARNING, "no-view",
                    "no front sees another, so every factor is 0; a face's corners run "
                    "counter-clockwise from its front, which in a room is the inside");
    if (largest > 1 + plausible_error(view))
        kiln_report(ctx, KILN_NOTE_WARNING, "overlap",
                    "the factors from \"%s\" sum to %.4f; faces that it sees overlap in one "
                    "plane, and each of them is counted",
                    view->names[fullest], largest);
}

static bool close_rows(kiln_context *ctx, const request *r, kiln_view_factors *view)
{
    const double gap = fabs(view->worst_row_sum - 1);
    const char *name = view->names[view->worst_row];
    if (gap > widest_opening)
        return kiln_fail(ctx, KILN_ERR_INPUT,
                         "%s: the factors from \"%s\" sum to %.4f, so this is no enclosure; look "
                         "for an opening, a covered face or one that is turned over, or leave out "
                         "--enclosure and encl=1",
                         r->source, name, view->worst_row_sum);
    if (gap > plausible_error(view))
        kiln_report(ctx, KILN_NOTE_WARNING, "leaky-enclosure",
                    "the factors from \"%s\" summed to %.4f before they were scaled to 1; look "
                    "for a gap, or a face that is partly covered",
                    name, view->worst_row_sum);
    view->is_closed = true;
    return kiln_close_rows(ctx, view->count, view->factors);
}

static void add_up(kiln_view_factors *view)
{
    const size_t count = view->count;
    const double *areas = view->areas, *factors = view->factors;
    for (size_t i = 0; i < count; i++) {
        if (areas[i] == 0)
            continue;
        const double lack = (view->is_total_exchange ? view->emittances[i] : 1) - row_sum(view, i);
        view->escaped[i] = fabs(lack) > 1e-12 ? lack : 0;
        for (size_t j = 0; j < i; j++) {
            const double gap =
                areas[i] * factors[i * count + j] - areas[j] * factors[j * count + i];
            if (gap != 0)
                view->reciprocity_error =
                    kiln_max(view->reciprocity_error, fabs(gap) / kiln_min(areas[i], areas[j]));
        }
    }
}

static bool compute(kiln_context *ctx, request *r, kiln_view_factors *view)
{
    if (!allocate(ctx, r, view) || !integrate(ctx, r, view))
        return false;
    inspect_rows(ctx, view);
    if (r->options.enclosure && !close_rows(ctx, r, view))
        return false;
    view->is_total_exchange = r->total_exchange;
    if (r->total_exchange &&
        !kiln_total_exchange(ctx, view->count, view->emittances, view->factors))
        return false;
    add_up(view);
    return true;
}

/* Computes the factors if the surfaces were `gathered`, and frees those. */
static kiln_status finish(kiln_context *ctx, request *r, bool gathered, kiln_view_factors **out)
{
    kiln_view_factors *view = NULL;
    const bool ok = gathered && KILN_NEW(ctx, view, 1) && compute(ctx, r, view);
    kiln_surfaces_free(&r->surfaces);
    if (!ok)
        kiln_view_factors_free(view);
    *out = ok ? view : NULL;
    return kiln_leave(ctx, ok);
}

kiln_status kiln_view_factors_of_scene(kiln_context *ctx, const kiln_scene *scene,
                                       const kiln_view_factor_options *options,
                                       kiln_view_factors **out)
{
    kiln_enter(ctx);
    request r = {.source = scene->file_count ? scene->files[0] : "the mesh"};
    const bool ok = take_options(ctx, options, &r) && kiln_scene_check_3d(ctx, scene) &&
                    kiln_surfaces_of_scene(ctx, r.source, scene, r.options.per_face, &r.surfaces);
    return finish(ctx, &r, ok, out);
}

kiln_status kiln_view_factors_of_vs3(kiln_context *ctx, const char *path,
                                     const kiln_view_factor_options *options,
                                     kiln_view_factors **out)
{
    kiln_enter(ctx);
    request r = {.source = path};
    kiln_vs3 model = {0};
    const bool ok = take_options(ctx, options, &r) && kiln_stage(ctx, "reading", 0) &&
                    kiln_vs3_read(ctx, path, &model) &&
                    kiln_surfaces_of_vs3(ctx, path, &model, r.options.per_face, &r.surfaces);
    if (r.options.tolerance == 0 && model.tolerance > 0)
        r.options.tolerance =
            kiln_clamp(model.tolerance, KILN_FINEST_TOLERANCE, KILN_COARSEST_TOLERANCE);
    r.options.enclosure |= model.enclosure;
    r.total_exchange = model.total_exchange;
    kiln_vs3_free(&model);
    return finish(ctx, &r, ok, out);
}

kiln_status kiln_view_factors_write(kiln_context *ctx, const kiln_view_factors *factors,
                                    const char *path, kiln_view_factor_format format,
                                    kiln_outputs *outputs)
{
    kiln_enter(ctx);
    kiln_outputs *set = kiln_output_begin(ctx, outputs, NULL);
    kiln_output *file =
        set && kiln_stage(ctx, "writing", 1) ? kiln_output_open(ctx, set, path) : NULL;
    const bool written =
        file && (format == KILN_FACTORS_VIEW3D ? kiln_view_factors_write_view3d(ctx, factors, file)
                                               : kiln_view_factors_write_csv(ctx, factors, file));
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}
