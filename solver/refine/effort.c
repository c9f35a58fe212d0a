#include "solver/refine/effort.h"

#include "base/vec.h"
#include "kiln/probe.h"
#include "kiln/render.h"

/* A closed box has an importance of 20. A lone object has less, but is all that its viewer looks
 * at. */
#define LEAST_IMPORTANCE 20

/* A noisy room may take as many rays as this much importance usually does. */
#define LEAST_CEILING 45

/* A bake stays under this many triangles, which any engine can draw, unless the input is half as
 * large already. */
#define USUAL_TRIANGLES 760000.0

enum { FEWEST_SIDE_SAMPLES = 16 };

/* These set the price of error, and so the time that a bake takes. At normal, a closed box with one
 * lamp ends 0.5% off in 3 CPU seconds, and a room lit through a door 1.5% off in 6. A draft has a
 * seventh of the records and a final bake 3.5 times as many, each with rays in proportion to the
 * root of that. A draft keeps all the patches, since wide ones carry light round doors. */
/* clang-format off */
static const kiln_effort by_quality[] = {
    [KILN_QUALITY_DRAFT]  = {.noise = 0.026,  .patches = 50, .patch_rays = 124, .records = 30,
        .record_error = 1e-3, .shadow_error = 8e-6,   .rays = 540,  .light_samples = 1550,
        .side_samples = FEWEST_SIDE_SAMPLES},
    [KILN_QUALITY_NORMAL] = {.noise = 0.01,   .patches = 50, .patch_rays = 320, .records = 200,
        .record_error = 6e-5, .shadow_error = 1.2e-6, .rays = 1400, .light_samples = 4000,
        .side_samples = 64},
    [KILN_QUALITY_FINAL]  = {.noise = 0.0053, .patches = 94, .patch_rays = 600, .records = 700,
        .record_error = 9e-6, .shadow_error = 1.8e-7, .rays = 2600, .light_samples = 7500,
        .side_samples = 64},
};
/* clang-format on */

/* A probe averages the light of thousands of triangles, so a few probes do with a rough solution.
 * This many take as long as a whole solve, and so get one. */
#define MANY_PROBES 1000.0
#define LEAST_DETAIL 0.2

static void lessen_for_probes(size_t count, kiln_effort *effort)
{
    const double detail = kiln_clamp((double)count / MANY_PROBES, LEAST_DETAIL, 1);
    effort->records *= detail;
    effort->record_error /= detail * detail;
    effort->shadow_error /= detail;
    effort->caustic_error /= detail;
    effort->rays *= pow(detail, 0.25);
    effort->light_samples *= sqrt(detail);
    effort->mean_noise = 0.08 * effort->noise;
    effort->most_ray_factor = pow(detail, -1.25);
}

/* A still samples the direct light afresh for each pixel. Unless it is a draft, it gathers the rest
 * again too, by rays that average the solution's noise away. With fewer pixels than this it gets
 * few of those, and shows more of the solution. */
#define MANY_PIXELS 5e5

static void lessen_for_picture(const kiln_render_options *picture, kiln_effort *effort)
{
    effort->shadow_error *= 4;
    effort->light_samples /= 2;
    const double pixels = (double)picture->width * picture->height; /* 0 for the default size */
    if (picture->quality != KILN_QUALITY_DRAFT && picture->stride <= 1 &&
        (pixels == 0 || pixels >= MANY_PIXELS))
        effort->rays /= 2;
}

kiln_effort kiln_effort_for(const kiln_bake_options *options, size_t elements)
{
    kiln_effort effort = by_quality[options->quality];
    effort.caustic_error = effort.shadow_error;
    if (options->focus.probes)
        lessen_for_probes(options->focus.probes->count, &effort);
    else if (options->focus.picture && options->focus.picture->method == KILN_METHOD_RADIOSITY &&
             !options->keep_mesh)
        lessen_for_picture(options->focus.picture, &effort);
    const double detail = effort.records / by_quality[KILN_QUALITY_NORMAL].records;
    const double own = effort.elements = (double)elements;
    const double added = kiln_min(detail * (150000 + 1300 * sqrt(own)),
                                  kiln_max(detail * USUAL_TRIANGLES - own, detail * own));
    effort.most_triangles = elements + (size_t)added;
    effort.is_capped = options->max_triangles && options->max_triangles < effort.most_triangles;
    if (effort.is_capped)
        effort.most_triangles = options->max_triangles;
    return effort;
}

/* About two rooms get their full effort, and more in a detailed model. A viewer of yet more is far
 * from most of them, so the effort then grows with the root of the importance. Measured: four rooms
 * with blinds take about 25 CPU seconds. Detail counts for less past a million triangles, so
 * that ten million take about ten minutes on two cores. No room has fewer than a few dozen
 * triangles, which bounds the cost of any input. */
static double granted_importance(const kiln_effort *effort, double total)
{
    if (effort->most_importance > 0)
        return kiln_clamp(total, LEAST_IMPORTANCE, effort->most_importance);
    const double full = 28 + kiln_min(sqrt(effort->elements) / 5, 2 * cbrt(effort->elements));
    return kiln_clamp(kiln_min(total, sqrt(total * full)), LEAST_IMPORTANCE,
                      80 + effort->elements / 100);
}

kiln_ceiling kiln_ceiling_for(const kiln_effort *effort, double importance)
{
    const double granted = granted_importance(effort, importance);
    const double room = kiln_max(granted, LEAST_CEILING);
    const double scale = importance > 0 ? granted / importance : 1;
    size_t side_samples = effort->side_samples;
    while (side_samples > FEWEST_SIDE_SAMPLES &&
           (double)side_samples > sqrt(2) * (double)effort->side_samples * pow(scale, 0.6))
        side_samples /= 2;
    return (kiln_ceiling){
        .importance_scale = scale,
        .side_samples = side_samples,
        .records = 5 * effort->records * room + effort->elements,
        /* A tiny triangle may be a record of its own. */
        .rays = effort->rays * effort->records * room + 20 * effort->elements,
    };
}

/* Measured: the peak comes in the vertex fit, with the form factors still held, and the mesh gains
 * about 12 triangles for each record that it starts with. */
double kiln_effort_memory(const kiln_effort *effort, double importance, size_t group_count)
{
    importance = granted_importance(effort, importance);
    const double triangles = kiln_min(effort->elements + 12 * effort->records * importance,
                                      (double)effort->most_triangles);
    return (400 + 130 * kiln_max((double)group_count - 1, 0)) * triangles +
           12 * effort->patches * importance * effort->patch_rays;
}
