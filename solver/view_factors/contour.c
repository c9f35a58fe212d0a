#include "solver/view_factors/contour.h"

#include "light/lambert.h"
#include "solver/view_factors/quadrature.h"

/* Two straight edges. The outer one is integrated over numerically, the inner one exactly. */
typedef struct {
    kiln_vec3 start;        /* of the outer edge, from the start of the inner one */
    kiln_vec3 outer, inner; /* unit directions */
    double inner_length;
    double shortest; /* no interval is halved below this length */
    /* Where the integrand is singular, as complex distances along the outer edge. */
    struct {
        double real, imaginary2;
    } poles[3];
    int pole_count;
} edge_pair;

/* The integral of ln r along the inner edge, less its length, which sums to zero over a contour:
 *     [x ln sqrt(x^2 + h^2) + h atan(x / h)] between the ends, h being the distance to its line. */
static double log_integral(const edge_pair *edges, double along)
{
    const kiln_vec3 point = kiln_add_scaled(edges->start, edges->outer, along);
    const kiln_vec3 across = kiln_cross(point, edges->inner);
    const double h2 = kiln_dot(across, across) + 1e-300, h = sqrt(h2);
    const double x0 = -kiln_dot(point, edges->inner), x1 = x0 + edges->inner_length;
    return 0.5 * (x1 * log(x1 * x1 + h2) - x0 * log(x0 * x0 + h2)) +
           h * atan2(h * edges->inner_length, h2 + x0 * x1);
}

/* Halves the interval until every pole is three half-lengths from its middle. Six Gauss points
 * are then good to 1e-9, so the error needs no estimate that a narrow gap could fool. */
static double integrate_outer(const edge_pair *edges, double from, double length)
{
    const double half = length / 2;
    for (int i = 0; i < edges->pole_count && length > edges->shortest; i++) {
        const double gap = edges->poles[i].real - (from + half);
        if (gap * gap + edges->poles[i].imaginary2 < 9 * half * half)
            return integrate_outer(edges, from, half) + integrate_outer(edges, from + half, half);
    }
    const kiln_gauss_rule *rule = kiln_gauss(KILN_GAUSS_HIGHEST);
    double sum = 0;
    for (int i = 0; i < KILN_GAUSS_HIGHEST; i++)
        sum += rule->weight[i] * log_integral(edges, from + length * rule->at[i]);
    return sum * length;
}

/* The poles lie where the outer line passes each end of the inner edge, and where it passes over
 * the edge itself. */
static void find_poles(edge_pair *edges, double cosine)
{
    for (int end = 0; end < 2; end++) {
        const kiln_vec3 to =
            kiln_sub(kiln_scale(edges->inner, end * edges->inner_length), edges->start);
        const kiln_vec3 across = kiln_cross(to, edges->outer);
        edges->poles[end].real = kiln_dot(to, edges->outer);
        edges->poles[end].imaginary2 = kiln_dot(across, across);
    }
    edges->pole_count = 2;
    const kiln_vec3 common = kiln_cross(edges->outer, edges->inner);
    const double sine2 = kiln_dot(common, common);
    if (sine2 < 1e-18)
        return;
    const double on_outer = kiln_dot(kiln_cross(edges->inner, edges->start), common) / sine2;
    const double on_inner = kiln_dot(edges->start, edges->inner) + on_outer * cosine;
    if (on_inner <= 0 || on_inner >= edges->inner_length)
        return;
    const double imaginary = kiln_dot(edges->start, common) / sine2;
    edges->poles[2].real = on_outer;
    edges->poles[2].imaginary2 = imaginary * imaginary;
    edges->pole_count = 3;
}

/* Stokes' theorem, applied to both areas: A_a F_ab = (1 / 2 pi) oint oint ln r dr_a . dr_b. */
static double contour_exchange(const kiln_polygon *outer, const kiln_polygon *inner,
                               double precision)
{
    /* An interval of length d that holds a pole is wrong by about d^2 / 1000. */
    edge_pair edges = {.shortest = sqrt(precision * kiln_min(outer->area, inner->area))};
    edges.shortest = kiln_max(edges.shortest, 1e-9 * outer->radius);
    double sum = 0;
    for (int j = 0; j < inner->count; j++) {
        const kiln_vec3 inner_edge = kiln_sub(kiln_polygon_next(inner, j), inner->corners[j]);
        edges.inner = kiln_unit(inner_edge);
        edges.inner_length = kiln_length(inner_edge);
        for (int i = 0; i < outer->count; i++) {
            const kiln_vec3 outer_edge = kiln_sub(kiln_polygon_next(outer, i), outer->corners[i]);
            edges.outer = kiln_unit(outer_edge);
            const double cosine = kiln_dot(edges.outer, edges.inner);
            if (fabs(cosine) < 1e-15)
                continue;
            edges.start = kiln_sub(outer->corners[i], inner->corners[j]);
            find_poles(&edges, cosine);
            sum += cosine * integrate_outer(&edges, 0, kiln_length(outer_edge));
        }
    }
    return sum / (2 * KILN_PI);
}

/* Lambert's factor to `target`, integrated over `source` with order^2 points a quadrilateral. */
static double gauss_exchange(const kiln_polygon *source, const kiln_polygon *target, int order)
{
    const kiln_gauss_rule *rule = kiln_gauss(order);
    double sum = 0;
    for (int q = 0; q < kiln_quad_count(source); q++) {
        const kiln_quad quad = kiln_quad_of(source, q);
        for (int i = 0; i < order; i++)
            for (int j = 0; j < order; j++) {
                const kiln_vec3 point = kiln_quad_point(&quad, rule->at[i], rule->at[j]);
                kiln_vec3 from = kiln_sub(target->corners[target->count - 1], point);
                double factor = 0;
                for (int k = 0; k < target->count; k++) {
                    const kiln_vec3 to = kiln_sub(target->corners[k], point);
                    factor += kiln_lambert_edge(source->plane.normal, from, to);
                    from = to;
                }
                sum += factor * rule->weight[i] * rule->weight[j] *
                       kiln_quad_jacobian(&quad, rule->at[i], rule->at[j]);
            }
    }
    return sum / (2 * KILN_PI);
}

/* The order that integrates over `source` to `precision`, or 0 if none does. Lambert's factor is
 * analytic away from the target's edges, so that at distance d from them the error falls by
 * (r / 2 d)^2 with each order, r being the source's radius. */
static int gauss_order(const kiln_polygon *source, const kiln_polygon *target, double precision)
{
    double distance = kiln_distance(source->centre, target->centre) - target->radius;
    if (distance < 2 * target->radius)
        distance = sqrt(kiln_polygon_edge_distance2(target, source->centre));
    if (distance < 1.5 * source->radius)
        return 0;
    const double ratio = source->radius / (2 * distance);
    double error = 2 * ratio;
    for (int order = KILN_GAUSS_LOWEST; order <= KILN_GAUSS_HIGHEST; order++) {
        error *= ratio * ratio;
        if (error <= precision)
            return order;
    }
    return 0;
}

double kiln_open_exchange(const kiln_polygon *a, const kiln_polygon *b, double precision)
{
    const kiln_polygon *small = a->radius <= b->radius ? a : b, *large = small == a ? b : a;
    const int order = gauss_order(small, large, precision);
    return kiln_max(
        order ? gauss_exchange(small, large, order) : contour_exchange(small, large, precision), 0);
}
