#include "solver/view_factors/matrix.h"

#include "base/memory.h"
#include "solver/view_factors/enclosure.h"
#include "solver/view_factors/sampled.h"

static const double default_tolerance = 1e-4;
static const double few_steps = 2.5e9;    /* some seconds, which exact factors are always worth */
static const double widest_opening = 0.1; /* of a row that is still to be closed */

static bool allocate(kiln_context *ctx, kiln_view_factor_job *job, kiln_view_factors *view)
{
    kiln_surfaces *surfaces = &job->surfaces;
    view->names = kiln_name_set_release(&surfaces->names, &view->count);
    view->tolerance = job->options.tolerance > 0 ? job->options.tolerance : default_tolerance;
    const size_t count = view->count;
    if (count == 0)
        return kiln_fail(ctx, KILN_ERR_INPUT, "%s: no surface radiates", job->source);
    const double bytes = (double)(count * count * sizeof(double)) * (job->total_exchange ? 2 : 1);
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

static bool integrate(kiln_context *ctx, const kiln_view_factor_job *job, kiln_view_factors *view)
{
    const size_t count = view->count;
    const kiln_exchange_problem problem = {job->source, job->surfaces.polygons, count, view->areas,
                                           view->tolerance};
    if (!find_exchange(ctx, &problem, job->options.method, view))
        return false;
    for (size_t i = 0; i < job->surfaces.contact_count; i++) {
        const kiln_contact *contact = &job->surfaces.contacts[i];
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

static bool close_rows(kiln_context *ctx, const kiln_view_factor_job *job, kiln_view_factors *view)
{
    const double gap = fabs(view->worst_row_sum - 1);
    const char *name = view->names[view->worst_row];
    if (gap > widest_opening)
        return kiln_fail(ctx, KILN_ERR_INPUT,
                         "%s: the factors from \"%s\" sum to %.4f, so this is no enclosure; look "
                         "for an opening, a covered face or one that is turned over, or leave out "
                         "--enclosure and encl=1",
                         job->source, name, view->worst_row_sum);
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

bool kiln_view_factors_compute(kiln_context *ctx, kiln_view_factor_job *job,
                               kiln_view_factors *view)
{
    if (!allocate(ctx, job, view) || !integrate(ctx, job, view))
        return false;
    inspect_rows(ctx, view);
    if (job->options.enclosure && !close_rows(ctx, job, view))
        return false;
    view->is_total_exchange = job->total_exchange;
    if (job->total_exchange &&
        !kiln_total_exchange(ctx, view->count, view->emittances, view->factors))
        return false;
    add_up(view);
    return true;
}
