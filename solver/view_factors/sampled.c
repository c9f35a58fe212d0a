/* Each surface sends rays along several Sobol sequences with independent shifts. Their scatter
 * measures the error, and the rays are doubled until it is small enough. */
#include "solver/view_factors/sampled.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sampler.h"
#include "base/sort.h"
#include "solver/view_factors/merge.h"
#include "visibility/opaque_bvh.h"

enum {
    SEQUENCES = 16,
    FIRST_LENGTH = 256,
    LONGEST = 1 << KILN_SOBOL_BITS,
    STEPS_PER_RAY = 100,
    GAP = 16, /* between the sequences' counts, so that threads share no cache line */
};

typedef struct {
    kiln_context *ctx;
    const kiln_exchange_problem *problem;
    kiln_opaque_triangle *triangles; /* by surface; those that only block come last */
    uint32_t *firsts;                /* triangle of each surface, and the end of the last one's */
    double *ends;                    /* the area of the surface up to the end of each triangle */
    kiln_opaque_bvh *bvh;
    float *variances; /* of each row's factors and then of its sum, from its own rays alone */

    size_t row;
    uint32_t length; /* that the sequences are to reach */
    kiln_sobol sequences[SEQUENCES];
    uint32_t *hits; /* see hits_of */
} sampling;

/* For the whole model. A finer tolerance buys more of them. */
static double most_rays(const kiln_exchange_problem *problem)
{
    return (5e7 + 3e4 * (double)problem->surface_count) * kiln_max(1, 1e-4 / problem->tolerance);
}

/* In four dimensions and across edges, the error of n evenly spread rays falls as n^(-5/8). The
 * factor is that of a furnished room. */
double kiln_sampled_steps(const kiln_exchange_problem *problem)
{
    const double per_surface = 1e7 * pow(1e-4 / problem->tolerance, 1.6);
    return STEPS_PER_RAY *
           kiln_min(per_surface * (double)problem->surface_count, most_rays(problem));
}

/* Fans out the polygons that `order` lists for `label`. */
static void add_triangles(sampling *s, const kiln_buckets *order, uint32_t label, double diagonal)
{
    uint32_t count = s->firsts[label];
    double area = 0;
    for (uint32_t i = order->first[label]; i < order->first[label + 1]; i++) {
        const kiln_polygon *polygon = &s->problem->polygons.items[order->items[i]];
        const kiln_vec3 *c = polygon->corners;
        for (int k = 2; k < polygon->count; k++) {
            area += kiln_length(kiln_cross(kiln_sub(c[k - 1], c[0]), kiln_sub(c[k], c[0]))) / 2;
            s->ends[count] = area;
            s->triangles[count++] = (kiln_opaque_triangle){polygon->plane.normal,
                                                           kiln_polygon_slack(polygon, diagonal),
                                                           label,
                                                           {c[0], c[k - 1], c[k]}};
        }
    }
    s->firsts[label + 1] = count;
}

/* Those without a surface get the label surface_count. */
static bool list_triangles(sampling *s)
{
    const kiln_polygons *polygons = &s->problem->polygons;
    const uint32_t surfaces = (uint32_t)s->problem->surface_count;
    uint32_t *labels;
    if (!KILN_NEW(s->ctx, labels, polygons->count))
        return false;
    kiln_box bounds = kiln_box_empty();
    size_t count = 0;
    for (size_t p = 0; p < polygons->count; p++) {
        const kiln_polygon *polygon = &polygons->items[p];
        labels[p] = polygon->surface == KILN_NONE ? surfaces : polygon->surface;
        bounds = kiln_box_union(bounds, kiln_polygon_box(polygon));
        count += (size_t)polygon->count - 2;
    }
    kiln_buckets order = {0};
    const bool ok = kiln_buckets_fill(s->ctx, labels, polygons->count, surfaces + 1, &order) &&
                    KILN_NEW(s->ctx, s->triangles, count) && KILN_NEW(s->ctx, s->ends, count) &&
                    KILN_NEW(s->ctx, s->firsts, surfaces + 2);
    for (uint32_t label = 0; ok && label <= surfaces; label++)
        add_triangles(s, &order, label, kiln_box_diagonal(bounds));
    kiln_buckets_free(&order);
    kiln_free(labels);
    return ok && (s->bvh = kiln_opaque_bvh_new(s->ctx, s->triangles, count, bounds)) != NULL;
}

static double area_of(const sampling *s, size_t surface)
{
    const size_t end = s->firsts[surface + 1];
    return end > s->firsts[surface] ? s->ends[end - 1] : 0;
}

/* The hits on each surface, and then their sum. */
static uint32_t *hits_of(const sampling *s, size_t sequence)
{
    return s->hits + sequence * (s->problem->surface_count + 1 + GAP);
}

static void extend_sequence(void *user, size_t sequence, size_t end)
{
    (void)end;
    sampling *s = user;
    const size_t first = s->firsts[s->row], count = s->firsts[s->row + 1] - first;
    const size_t surfaces = s->problem->surface_count;
    const double *ends = s->ends + first;
    uint32_t *hits = hits_of(s, sequence);
    kiln_sobol sobol = s->sequences[sequence];
    while (sobol.index < s->length) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        const double target = u[0] * ends[count - 1];
        const size_t i = kiln_find_interval(ends, count, target);
        const kiln_opaque_triangle *source = &s->triangles[first + i];
        const double before = i ? ends[i - 1] : 0, r = (target - before) / (ends[i] - before);
        const kiln_vec3 *c = source->corners;
        const kiln_vec3 origin = kiln_lerp(c[0], kiln_lerp(c[1], c[2], u[1]), sqrt(r));
        const kiln_frame frame = kiln_frame_about(source->normal);
        const kiln_vec3 direction = kiln_from_frame(&frame, kiln_sample_cosine(u[2], u[3]));
        uint32_t labels[KILN_MOST_OVERLAPS];
        for (int k = kiln_opaque_bvh_cast(s->bvh, source, origin, direction, labels); k-- > 0;)
            if (labels[k] < surfaces) {
                hits[labels[k]]++;
                hits[surfaces]++;
            }
    }
    s->sequences[sequence] = sobol;
}

/* Sets the row's factors and variances, and returns the sum of the variances. */
static double tally(const sampling *s, double *factors)
{
    const size_t count = s->problem->surface_count;
    const double rays = (double)SEQUENCES * s->length;
    double total = 0;
    for (size_t j = 0; j <= count; j++) {
        double sum = 0, squares = 0;
        for (size_t k = 0; k < SEQUENCES; k++) {
            const double hits = hits_of(s, k)[j];
            sum += hits;
            squares += hits * hits;
        }
        const double variance =
            kiln_max(SEQUENCES * squares - sum * sum, 0) / ((SEQUENCES - 1) * rays * rays);
        if (j < count)
            factors[j] = sum / rays;
        s->variances[s->row * (count + 1) + j] = (float)variance;
        total += variance;
    }
    return total;
}

static bool sample_row(sampling *s, double allowed_rays, double *factors)
{
    const double tolerance = s->problem->tolerance;
    const double longest =
        FIRST_LENGTH * floor(kiln_min(allowed_rays / SEQUENCES, LONGEST) / FIRST_LENGTH);
    for (size_t k = 0; k < SEQUENCES; k++) {
        memset(hits_of(s, k), 0, (s->problem->surface_count + 1) * sizeof *s->hits);
        s->sequences[k] = kiln_sobol_start(kiln_seed_for(s->row, k));
    }
    for (s->length = FIRST_LENGTH;; s->length = (uint32_t)kiln_min(2 * s->length, longest)) {
        if (!kiln_parallel_aside(s->ctx, SEQUENCES, 1, extend_sequence, s))
            return false;
        /* Until a ray counts for less than the tolerance, all may miss what matters. */
        const bool dense = SEQUENCES * tolerance * s->length >= 4;
        if ((tally(s, factors) <= tolerance * tolerance && dense) || s->length >= longest)
            return true;
    }
}

/* Large or small, surfaces need about as many rays. What a row leaves goes to the rest. */
static bool sample_rows(sampling *s, double *factors)
{
    const size_t count = s->problem->surface_count;
    double rays_left = most_rays(s->problem);
    for (s->row = 0; s->row < count; s->row++) {
        if (area_of(s, s->row) == 0)
            continue;
        if (!sample_row(s, rays_left / (double)(count - s->row), factors + s->row * count) ||
            !kiln_progress(s->ctx, (double)(s->row + 1) / (double)count))
            return false;
        rays_left -= (double)SEQUENCES * s->length;
    }
    return true;
}

/* Turns the factors into exchange areas, and returns the error. A_i F_ij and A_j F_ji measure the
 * same one, by reciprocity. Rows are about equally rough, so each is weighted by 1 / A^2. */
static double pool(const sampling *s, double *matrix)
{
    const size_t count = s->problem->surface_count;
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        const double area = area_of(s, i);
        double variance = area * area * s->variances[i * (count + 1) + count];
        for (size_t j = 0; area > 0 && j < count; j++) {
            const double partner = area_of(s, j);
            const double scale = area * partner / (area * area + partner * partner);
            const double own = scale * partner, other = scale * area;
            if (j >= i)
                matrix[i * count + j] = matrix[j * count + i] =
                    own * matrix[i * count + j] + other * matrix[j * count + i];
            variance += (i == j ? 2 : 1) * (own * own * s->variances[i * (count + 1) + j] +
                                            other * other * s->variances[j * (count + 1) + i]);
        }
        worst = area > 0 ? kiln_max(worst, sqrt(variance) / area) : worst;
    }
    return worst;
}

bool kiln_sampled_areas(kiln_context *ctx, const kiln_exchange_problem *problem, double *exchange,
                        double *error)
{
    const size_t count = problem->surface_count;
    sampling s = {.ctx = ctx, .problem = problem};
    memset(exchange, 0, count * count * sizeof *exchange);
    const bool ok = kiln_stage(ctx, "view factors by rays", 1) && list_triangles(&s) &&
                    KILN_NEW(ctx, s.variances, count * (count + 1)) &&
                    KILN_NEW(ctx, s.hits, SEQUENCES * (count + 1 + GAP)) &&
                    sample_rows(&s, exchange);
    if (ok)
        *error = pool(&s, exchange);
    kiln_free(s.hits);
    kiln_free(s.variances);
    kiln_opaque_bvh_free(s.bvh);
    kiln_free(s.ends);
    kiln_free(s.firsts);
    kiln_free(s.triangles);
    return ok;
}
