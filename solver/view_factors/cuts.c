#include "solver/view_factors/cuts.h"

/* A point of the cell's plane, as weight times its position; a weight of 0 puts it at infinity. */
typedef struct {
    kiln_vec3 scaled;
    double weight;
} projected;

typedef struct {
    const kiln_cut_request *request;
    const kiln_polygon *cell;
    kiln_plane sides[KILN_POLYGON_CORNERS];
    double size;   /* the cell's diameter */
    double margin; /* a cut must leave this much on either side */
    double target_width, target_height;
    /* The best cut so far, and the length of the feature that it follows. */
    kiln_plane cut;
    double score, length;
} cut_search;

/* Clips a segment to the cell, grown by `reach`. Returns false if nothing is left. */
static bool clip_to_cell(const cut_search *s, projected a, projected b, double reach,
                         kiln_vec3 ends[2])
{
    kiln_span kept = {0, 1};
    for (int i = 0; i < s->cell->count; i++) {
        const kiln_plane side = s->sides[i];
        const double from = kiln_dot(side.normal, a.scaled) - (side.offset - reach) * a.weight;
        const double to = kiln_dot(side.normal, b.scaled) - (side.offset - reach) * b.weight;
        if (from <= 0 && to <= 0)
            return false;
        if (from < 0)
            kept.low = kiln_max(kept.low, from / (from - to));
        if (to < 0)
            kept.high = kiln_min(kept.high, from / (from - to));
    }
    for (int end = 0; end < 2; end++) {
        const double t = end ? kept.high : kept.low, weight = a.weight + t * (b.weight - a.weight);
        if (kept.low >= kept.high || weight <= 0)
            return false;
        ends[end] = kiln_scale(kiln_lerp(a.scaled, b.scaled, t), 1 / weight);
    }
    return true;
}

static kiln_plane upright_through(const cut_search *s, const kiln_vec3 ends[2])
{
    return kiln_plane_through(ends[0],
                              kiln_cross(s->cell->plane.normal, kiln_sub(ends[1], ends[0])));
}

/* Prefers long and narrow features, and cuts that part the cell evenly. */
static void propose(cut_search *s, kiln_plane cut, double length, double width)
{
    const kiln_span span = kiln_polygon_span(s->cell, cut);
    const double lesser = kiln_min(-span.low, span.high);
    const double score = length * (s->size + 4 * lesser) / (width + 0.05 * s->size);
    if (lesser > s->margin && score > s->score) {
        s->cut = cut;
        s->score = score;
        s->length = length;
    }
}

/* Under an edge that passes at a small height h, the integrand changes within h and then settles
 * like (h / x)^2. Strips that widen away from the edge follow that. */
static void consider_low_edge(cut_search *s, kiln_vec3 a, kiln_vec3 b)
{
    const kiln_plane plane = s->cell->plane;
    const double reach = s->size / 8;
    kiln_vec3 ends[2];
    if (kiln_min(kiln_plane_height(plane, a), kiln_plane_height(plane, b)) > reach ||
        !clip_to_cell(s, (projected){a, 1}, (projected){b, 1}, reach, ends))
        return;
    const double height = kiln_plane_height(plane, kiln_lerp(ends[0], ends[1], 0.5));
    const double length = kiln_min(kiln_distance(ends[0], ends[1]), s->size);
    if (height > reach || length < 4 * height || height * length <= s->request->negligible)
        return;
    kiln_plane cut = upright_through(s, ends);
    const kiln_span span = kiln_polygon_span(s->cell, cut);
    const double near = kiln_max(span.low, -span.high), far = kiln_max(-span.low, span.high);
    if (far < 8 * hypot(kiln_max(near, 0), height))
        return;
    if (near > -height)
        cut.offset += (span.high > -span.low ? far : -far) / 5;
    propose(s, cut, length, height);
}

/* A blocker's edge. */
typedef struct {
    kiln_vec3 start, direction;
    double least_width; /* of its penumbra; zero where the blocker stands on the cell */
} shading_edge;

static double distance_to_line(const shading_edge *edge, kiln_vec3 point)
{
    return kiln_length(kiln_cross(kiln_sub(point, edge->start), edge->direction));
}

/* The integrand has a kink wherever a corner and an edge line up, one of the target and one of a
 * blocker: along the segment between two of their projections. */
static void consider_kink(cut_search *s, projected a, projected b, const shading_edge *edge)
{
    kiln_vec3 ends[2];
    if (!clip_to_cell(s, a, b, 0, ends))
        return;
    const double length = kiln_distance(ends[0], ends[1]);
    const double leverage = distance_to_line(edge, kiln_lerp(ends[0], ends[1], 0.5)) /
                            (distance_to_line(edge, s->request->view->target->centre) + s->margin);
    const double width = kiln_max(s->target_width * leverage, edge->least_width);
    const bool is_step = width < s->size / 4 && length * length > s->request->negligible;
    if (length > s->margin && (is_step || s->request->every_kink))
        propose(s, upright_through(s, ends), length, width);
}

/* Where the line from a target's corner through a blocker's meets the cell's plane. */
static projected project(const cut_search *s, kiln_vec3 from, kiln_vec3 through)
{
    const double high = kiln_plane_height(s->cell->plane, from);
    const double low = kiln_plane_height(s->cell->plane, through);
    return (projected){kiln_sub(kiln_scale(through, high), kiln_scale(from, low)), high - low};
}

static void consider_rim_edge(cut_search *s, kiln_vec3 a, kiln_vec3 b)
{
    const kiln_polygon *target = s->request->view->target;
    consider_low_edge(s, a, b);
    const double height = kiln_max(kiln_plane_height(s->cell->plane, kiln_lerp(a, b, 0.5)), 0);
    const double width = s->target_width * height / kiln_max(s->target_height - height, s->margin);
    if (width > s->size / 4 && !s->request->every_kink)
        return;
    const shading_edge edge = {a, kiln_unit(kiln_sub(b, a)), width};
    for (int i = 0; i < target->count; i++) {
        const kiln_vec3 corner = target->corners[i], next = kiln_polygon_next(target, i);
        const projected past_a = project(s, corner, a), past_b = project(s, corner, b);
        consider_kink(s, past_a, past_b, &edge);
        if (s->request->every_kink) {
            consider_kink(s, past_a, project(s, next, a), &edge);
            consider_kink(s, past_b, project(s, next, b), &edge);
        }
    }
}

/* A blocker seen edge on hides nothing, and more toward either side. */
static void consider_plane(cut_search *s, const kiln_polygon *blocker)
{
    const kiln_span span = kiln_polygon_span(s->cell, blocker->plane);
    if (kiln_min(-span.low, span.high) > blocker->slack)
        propose(s, blocker->plane, s->size, s->size);
}

/* A gap between two parallel edges, as of two slits in a row, closes all at once, along the plane
 * that holds both. */
static void consider_gap(cut_search *s, const kiln_rim_edge *a, const kiln_rim_edge *b)
{
    const kiln_vec3 along = kiln_unit(kiln_sub(a->to, a->from));
    const kiln_vec3 skew = kiln_cross(along, kiln_unit(kiln_sub(b->to, b->from)));
    if (a->blockers[0] == b->blockers[0] || kiln_dot(skew, skew) > 1e-3)
        return;
    const kiln_vec3 across = kiln_cross(along, kiln_sub(kiln_lerp(b->from, b->to, 0.5), a->from));
    const kiln_plane both = kiln_plane_through(a->from, across);
    const kiln_span span = kiln_polygon_span(s->request->view->target, both);
    if (kiln_length(across) > s->margin && kiln_min(-span.low, span.high) > s->margin)
        propose(s, both, s->size, s->size);
}

bool kiln_find_cut(const kiln_cut_request *request, kiln_plane *cut)
{
    const kiln_polygon *cell = request->cell, *target = request->view->target;
    cut_search s = {.request = request, .cell = cell, .size = 2 * cell->radius};
    s.margin = kiln_max(cell->slack, 1e-7 * s.size);
    for (int i = 0; i < cell->count; i++)
        s.sides[i] = kiln_polygon_side(cell, i);
    for (int i = 0; i < target->count; i++)
        consider_low_edge(&s, target->corners[i], kiln_polygon_next(target, i));
    s.target_width = target->area / (2 * target->radius);
    s.target_height = kiln_polygon_span(target, cell->plane).high;
    const kiln_rim_edge *edges = request->silhouette->edges;
    for (size_t i = 0; i < request->silhouette->count; i++) {
        consider_rim_edge(&s, edges[i].from, edges[i].to);
        for (size_t j = 0; request->every_kink && j < i; j++)
            consider_gap(&s, &edges[i], &edges[j]);
    }
    for (size_t i = 0; request->every_kink && i < request->view->chosen_count; i++)
        consider_plane(&s, &request->view->blockers[request->view->chosen[i]]);
    if (s.score == 0)
        return false;
    /* Lines through many short features would shred the cell. */
    *cut = s.length < s.size / 4 && !request->every_kink ? kiln_halving_cut(cell) : s.cut;
    return true;
}

kiln_plane kiln_halving_cut(const kiln_polygon *cell)
{
    /* Across the longest edge, so that a rectangle gives rectangles. */
    kiln_vec3 longest = {0, 0, 0};
    for (int i = 0; i < cell->count; i++) {
        const kiln_vec3 edge = kiln_sub(kiln_polygon_next(cell, i), cell->corners[i]);
        if (kiln_dot(edge, edge) > kiln_dot(longest, longest))
            longest = edge;
    }
    kiln_plane cut = kiln_plane_through(cell->centre, longest);
    const kiln_span span = kiln_polygon_span(cell, cut);
    cut.offset += (span.low + span.high) / 2;
    return cut;
}
