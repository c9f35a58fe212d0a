#include "solver/view_factors/shaded.h"

#include "base/memory.h"
#include "solver/view_factors/contour.h"
#include "solver/view_factors/cuts.h"
#include "solver/view_factors/quadrature.h"
#include "solver/view_factors/shaft.h"

enum {
    DEEPEST = 64,     /* cuts of one cell */
    FEW_BLOCKERS = 4, /* with more, kinks are too many to follow, and each is slight */
    FEW_AROUND_A_GLIMPSE = 12,
    STEPS_PER_BLOCKER = 10 /* at each sample point */
};

/* Everything here is in the target's frame. */
typedef struct {
    kiln_context *ctx;
    kiln_shaded_memory *memory;
    const kiln_shaded_pair *pair;
    kiln_polygon source, target;
    size_t few_blockers; /* in a cell with no more, every kink is followed */
} integration;

/* What a cell hands down to its parts. */
typedef struct {
    size_t begin, end; /* its blockers in `chosen`; those of its parts go above them */
    int depth;
    /* Rules can agree by chance, as behind a row of slats. So a part's error is not believed to be
     * less than this share of its parent's. */
    double least_error;
} lineage;

typedef struct {
    double value, error;
} estimate;

void kiln_shaded_memory_free(kiln_shaded_memory *memory)
{
    kiln_free(memory->blockers);
    kiln_free(memory->chosen);
    kiln_shadow_memory_free(&memory->shadows);
    kiln_silhouette_free(&memory->silhouette);
    kiln_sweep_memory_free(&memory->sweep);
}

static double integrand(const integration *in, const kiln_blocked_view *view, const kiln_quad *quad,
                        double u, double v)
{
    kiln_shaded_memory *memory = in->memory;
    const kiln_vec3 point = kiln_quad_point(quad, u, v), normal = in->source.plane.normal;
    /* Clipping suits loose polygons, and the sweep a mesh, most of whose edges cancel. */
    const size_t blockers = view->chosen_count;
    memory->shadows.steps += STEPS_PER_BLOCKER * blockers;
    double factor;
    if (blockers <= 12 || memory->silhouette.count >= 2 * blockers ||
        !kiln_swept_factor(in->ctx, &memory->sweep, view, &memory->silhouette, point, normal,
                           &factor))
        factor = kiln_visible_factor(in->ctx, &memory->shadows, view, point, normal);
    return factor * kiln_quad_jacobian(quad, u, v);
}

/* Three rules that share the middle point, each a check on the next: the middle alone; with four
 * points close to the corners, where a shadow enters first (degree 3); and Gauss's 3 x 3 points
 * (degree 5). The last is left out if the first two agree to within `enough`. */
static estimate sample_quad(const integration *in, const kiln_blocked_view *view,
                            const kiln_quad *quad, double enough)
{
    const double inset = 0.02, corner_weight = 1 / (12 * (1 - 2 * inset) * (1 - 2 * inset));
    const double middle = integrand(in, view, quad, 0.5, 0.5);
    double coarse = middle;
    for (int i = 0; i < 4; i++)
        coarse += corner_weight *
                  (integrand(in, view, quad, i & 1 ? 1 - inset : inset, i & 2 ? 1 - inset : inset) -
                   middle);
    if (fabs(coarse - middle) < enough)
        return (estimate){coarse, fabs(coarse - middle)};
    const kiln_gauss_rule *rule = kiln_gauss(3);
    double fine = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            fine +=
                rule->weight[i] * rule->weight[j] *
                (i == 1 && j == 1 ? middle : integrand(in, view, quad, rule->at[i], rule->at[j]));
    return (estimate){fine, fabs(fine - coarse)};
}

static estimate sample(const integration *in, const kiln_blocked_view *view,
                       const kiln_polygon *cell, double allowance)
{
    const int quads = kiln_quad_count(cell);
    const double enough = in->pair->thorough ? 0 : allowance / (2 * quads);
    estimate sum = {0, 0};
    for (int q = 0; q < quads; q++) {
        const kiln_quad quad = kiln_quad_of(cell, q);
        const estimate part = sample_quad(in, view, &quad, enough);
        sum = (estimate){sum.value + part.value, sum.error + part.error};
    }
    return sum;
}

/* An upper bound on the factor from any point of the cell to the target. */
static double largest_factor(const integration *in, const kiln_polygon *cell)
{
    const kiln_polygon *target = &in->target;
    const double gap = kiln_distance(cell->centre, target->centre) - cell->radius - target->radius;
    return gap > 0 ? kiln_min(1, target->area / (KILN_PI * gap * gap)) : 1;
}

static double integrate_part(const integration *in, const kiln_polygon *cell, lineage parent);

static double integrate(const integration *in, const kiln_polygon *cell, lineage own)
{
    const kiln_blocked_view view = {&in->target, in->memory->blockers,
                                    in->memory->chosen + own.begin, own.end - own.begin};
    /* The cells' errors have either sign, so it is their squares that add up to the allowance. */
    const double allowance = in->pair->allowance * sqrt(cell->area / in->source.area);
    const kiln_cut_request request = {
        cell, &view, &in->memory->silhouette,
        allowance / ((in->pair->thorough ? 4 : 0.5) * largest_factor(in, cell)),
        view.chosen_count <= in->few_blockers};
    if (!kiln_silhouette_find(in->ctx, &in->memory->silhouette, &view, cell))
        return 0;
    if (own.depth >= DEEPEST || cell->area <= request.negligible)
        return sample(in, &view, cell, allowance).value;
    kiln_plane cut;
    if (cell->count > KILN_POLYGON_CORNERS - 3) {
        const kiln_vec3 diagonal = kiln_sub(cell->corners[cell->count / 2], cell->corners[0]);
        cut = kiln_plane_through(cell->corners[0], kiln_cross(cell->plane.normal, diagonal));
    } else if (!kiln_find_cut(&request, &cut)) {
        const estimate found = sample(in, &view, cell, allowance);
        if (kiln_max(found.error, own.least_error) <= allowance)
            return found.value;
        own.least_error = in->pair->thorough ? kiln_max(found.error, own.least_error) / 12 : 0;
        cut = kiln_halving_cut(cell);
    }
    double sum = 0;
    kiln_polygon part;
    if (kiln_polygon_above(cell, cut, 1e-9 * cell->radius, &part))
        sum += integrate_part(in, &part, own);
    if (kiln_polygon_below(cell, cut, 1e-9 * cell->radius, &part))
        sum += integrate_part(in, &part, own);
    return sum;
}

/* A part of a cell has fewer blockers than the whole; often none, or one that hides it all. */
static double integrate_part(const integration *in, const kiln_polygon *cell, lineage parent)
{
    kiln_shaded_memory *memory = in->memory;
    if (in->ctx->status != KILN_OK || (double)memory->shadows.steps > in->pair->most_steps ||
        !KILN_RESERVE(in->ctx, memory->chosen, 2 * parent.end - parent.begin))
        return 0;
    const kiln_shaft shaft = kiln_shaft_between(cell, &in->target);
    lineage own = {parent.end, parent.end, parent.depth + 1, parent.least_error};
    for (size_t i = parent.begin; i < parent.end; i++) {
        const kiln_polygon *blocker = &memory->blockers[memory->chosen[i]];
        const kiln_box box = kiln_polygon_box(blocker);
        if (!kiln_shaft_meets_box(&shaft, &box))
            continue;
        const kiln_hiding hiding = kiln_shaft_hiding(&shaft, blocker);
        if (hiding == KILN_HIDES_ALL)
            return 0;
        if (hiding == KILN_HIDES_SOME)
            memory->chosen[own.end++] = memory->chosen[i];
    }
    return own.begin == own.end ? kiln_open_exchange(cell, &in->target, in->pair->precision)
                                : integrate(in, cell, own);
}

/* Shadows are softest on the end that looks smaller from the blockers' edges. Where blockers
 * disagree, the two most extreme ones decide. */
static int choose_source(const kiln_shaded_pair *pair)
{
    const kiln_polygon *a = pair->ends[0], *b = pair->ends[1];
    const double a2 = a->radius * a->radius, b2 = b->radius * b->radius;
    kiln_span ratios = {INFINITY, 0}; /* of the solid angles, a over b */
    for (size_t i = 0; i < pair->chosen_count; i++) {
        const kiln_polygon *blocker = &pair->blockers[pair->chosen[i]];
        const double ratio = a2 * (kiln_polygon_edge_distance2(blocker, b->centre) + b2 / 4) /
                             (b2 * (kiln_polygon_edge_distance2(blocker, a->centre) + a2 / 4));
        ratios = kiln_span_with(ratios, ratio);
    }
    return ratios.low * ratios.high > 1;
}

static void move_to_frame(kiln_polygon *polygon, const kiln_frame *frame, kiln_vec3 origin)
{
    for (int i = 0; i < polygon->count; i++)
        polygon->corners[i] = kiln_to_frame(frame, kiln_sub(polygon->corners[i], origin));
    polygon->centre = kiln_to_frame(frame, kiln_sub(polygon->centre, origin));
    polygon->plane = (kiln_plane){kiln_to_frame(frame, polygon->plane.normal),
                                  -kiln_plane_height(polygon->plane, origin)};
}

/* The part of a blocker that is in front of both ends. */
static bool trim_blocker(const kiln_shaded_pair *pair, const kiln_polygon *blocker,
                         kiln_polygon *trimmed)
{
    kiln_polygon once;
    for (int e = 0; e < 2; e++) {
        const kiln_polygon *end = pair->ends[e];
        const double slack = kiln_min(end->slack, blocker->slack);
        if (!kiln_polygon_above(e ? &once : blocker, end->plane, slack, e ? trimmed : &once))
            return false;
    }
    return true;
}

double kiln_shaded_exchange(kiln_context *ctx, kiln_shaded_memory *memory,
                            const kiln_shaded_pair *pair)
{
    if (!KILN_RESERVE(ctx, memory->blockers, pair->chosen_count) ||
        !KILN_RESERVE(ctx, memory->chosen, pair->chosen_count))
        return 0;
    const int source = choose_source(pair);
    integration in = {ctx,
                      memory,
                      pair,
                      *pair->ends[source],
                      *pair->ends[1 - source],
                      pair->thorough ? FEW_BLOCKERS : 0};
    const kiln_frame frame = kiln_frame_about(in.target.plane.normal);
    const kiln_vec3 origin = in.target.centre;
    move_to_frame(&in.source, &frame, origin);
    move_to_frame(&in.target, &frame, origin);
    uint32_t count = 0;
    for (size_t i = 0; i < pair->chosen_count; i++)
        if (trim_blocker(pair, &pair->blockers[pair->chosen[i]], &memory->blockers[count])) {
            move_to_frame(&memory->blockers[count], &frame, origin);
            memory->chosen[count] = count;
            count++;
        }
    const lineage whole = {.end = count, .least_error = pair->thorough ? 2 * pair->allowance : 0};
    double exchange = integrate(&in, &in.source, whole);
    /* Where next to nothing is seen, all that there is to see may lie between the sample points. */
    if (pair->thorough && count > FEW_BLOCKERS && exchange < 0.01 * pair->open) {
        in.few_blockers = FEW_AROUND_A_GLIMPSE;
        exchange = integrate(&in, &in.source, whole);
    }
    return kiln_max(exchange, 0);
}
