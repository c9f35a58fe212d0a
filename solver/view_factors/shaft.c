#include "solver/view_factors/shaft.h"

/* A side that does not move is taken to creep outward, so that nothing divides by zero. */
static kiln_vec3 reciprocals(kiln_vec3 move, double outward)
{
    return (kiln_vec3){1 / (move.x != 0 ? move.x : outward), 1 / (move.y != 0 ? move.y : outward),
                       1 / (move.z != 0 ? move.z : outward)};
}

kiln_shaft kiln_shaft_between(const kiln_polygon *a, const kiln_polygon *b)
{
    const kiln_box from = kiln_polygon_box(a), to = kiln_polygon_box(b);
    return (kiln_shaft){{a, b},
                        from,
                        reciprocals(kiln_sub(to.low, from.low), -1e-100),
                        reciprocals(kiln_sub(to.high, from.high), 1e-100)};
}

/* Narrows `when` to the times after `time` if `after`, and else to those before it. */
static void narrow(kiln_span *when, double time, bool after)
{
    when->low = kiln_max(when->low, after ? time : 0);
    when->high = kiln_min(when->high, after ? 1 : time);
}

static bool reaches_above(const kiln_box *box, kiln_plane plane)
{
    return kiln_plane_height(plane, kiln_box_extreme(*box, plane.normal)) > 0;
}

/* The box of one end turns into that of the other as time runs from 0 to 1, and so sweeps over the
 * shaft. Each of its six sides limits the times at which it can overlap `box`. */
bool kiln_shaft_meets_box(const kiln_shaft *shaft, const kiln_box *box)
{
    const kiln_vec3 low = kiln_sub(box->high, shaft->box.low), per_low = shaft->per_low;
    const kiln_vec3 high = kiln_sub(box->low, shaft->box.high), per_high = shaft->per_high;
    kiln_span when = {0, 1};
    narrow(&when, low.x * per_low.x, per_low.x < 0);
    narrow(&when, low.y * per_low.y, per_low.y < 0);
    narrow(&when, low.z * per_low.z, per_low.z < 0);
    narrow(&when, high.x * per_high.x, per_high.x > 0);
    narrow(&when, high.y * per_high.y, per_high.y > 0);
    narrow(&when, high.z * per_high.z, per_high.z > 0);
    return when.low <= when.high && reaches_above(box, shaft->ends[0]->plane) &&
           reaches_above(box, shaft->ends[1]->plane);
}

/* For polygons on opposite sides of the blocker's plane. The segment from a to b, at distances d_a
 * and d_b from that plane, crosses it inside an edge where
 *     s(a) / d_a + s(b) / d_b > 0,
 * s being the height above the edge's side. The extremes over a and over b are independent. */
static kiln_hiding hiding_across(const kiln_polygon *a, const kiln_polygon *b,
                                 const kiln_polygon *blocker, double slack)
{
    const kiln_polygon *ends[2] = {a, b};
    double nearness[2][KILN_POLYGON_CORNERS];
    for (int e = 0; e < 2; e++)
        for (int i = 0; i < ends[e]->count; i++)
            nearness[e][i] =
                1 / (fabs(kiln_plane_height(blocker->plane, ends[e]->corners[i])) + 1e-6 * slack);
    bool covers = true;
    for (int k = 0; k < blocker->count; k++) {
        const kiln_vec3 from = blocker->corners[k];
        const kiln_vec3 inward =
            kiln_cross(blocker->plane.normal, kiln_sub(kiln_polygon_next(blocker, k), from));
        const kiln_plane side = {inward, kiln_dot(inward, from)}; /* scaled, as is the margin */
        const double margin = slack * (fabs(inward.x) + fabs(inward.y) + fabs(inward.z));
        double deepest = 0, shallowest = 0;
        for (int e = 0; e < 2; e++) {
            kiln_span span = kiln_span_empty();
            for (int i = 0; i < ends[e]->count; i++) {
                const double depth = kiln_plane_height(side, ends[e]->corners[i]);
                span.low = kiln_min(span.low, (depth + margin) * nearness[e][i]);
                span.high = kiln_max(span.high, (depth - margin) * nearness[e][i]);
            }
            deepest += span.high;
            shallowest += span.low;
        }
        if (deepest <= 0)
            return KILN_HIDES_NOTHING;
        covers &= shallowest >= 0;
    }
    return covers ? KILN_HIDES_ALL : KILN_HIDES_SOME;
}

/* Whether the blocker comes between the part of `a` above its plane and the part of `b` below. */
static bool hides_downward(const kiln_polygon *a, const kiln_polygon *b,
                           const kiln_polygon *blocker, double slack)
{
    kiln_polygon above, below;
    return kiln_polygon_above(a, blocker->plane, slack, &above) &&
           kiln_polygon_below(b, blocker->plane, slack, &below) &&
           hiding_across(&above, &below, blocker, slack) != KILN_HIDES_NOTHING;
}

kiln_hiding kiln_shaft_hiding(const kiln_shaft *shaft, const kiln_polygon *blocker)
{
    const kiln_polygon *a = shaft->ends[0], *b = shaft->ends[1];
    const double slack_a = kiln_min(a->slack, blocker->slack);
    const double slack_b = kiln_min(b->slack, blocker->slack);
    const kiln_span of_a = kiln_polygon_span(a, blocker->plane);
    const kiln_span of_b = kiln_polygon_span(b, blocker->plane);
    const bool a_above = of_a.high > slack_a, a_below = of_a.low < -slack_a;
    const bool b_above = of_b.high > slack_b, b_below = of_b.low < -slack_b;
    if (!(a_above && b_below) && !(a_below && b_above))
        return KILN_HIDES_NOTHING;
    if (kiln_polygon_span(blocker, a->plane).high <= slack_a ||
        kiln_polygon_span(blocker, b->plane).high <= slack_b)
        return KILN_HIDES_NOTHING;
    const double slack = kiln_min(slack_a, slack_b);
    if (a_above != a_below && b_above != b_below)
        return hiding_across(a, b, blocker, slack);
    return hides_downward(a, b, blocker, slack) || hides_downward(b, a, blocker, slack)
               ? KILN_HIDES_SOME
               : KILN_HIDES_NOTHING;
}
