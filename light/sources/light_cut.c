/* Light cuts (Walter et al., 2005): chooses the nodes of the light BVH that a receiver samples,
 * each with a probability in proportion to its importance. */
#include "base/sampler.h"
#include "light/sources/lamps.h"
#include "scene/photometry.h"

#define FAINT 0.04       /* of the cut's importance: a node with less is not worth opening */
#define LARGE_SHARE 1e-3 /* of its importance: what a lamp that looks large counts for */

/* A cut for one point serves one sample, and must be cheap. */
#define POINT_FAINT 0.1
enum { POINT_STEPS = 8, POINT_LEAVES = 16 };

/* The largest cosine of any angle within `spread` of the angle whose cosine is given. */
static double widened_cosine(double cosine, double spread_cosine)
{
    if (cosine >= spread_cosine)
        return 1;
    return cosine * spread_cosine +
           sqrt(kiln_max((1 - cosine * cosine) * (1 - spread_cosine * spread_cosine), 0));
}

/* The largest cosine of a line that rises by at most `rise`, and is within `reach` of `length`. */
static double steepest(double rise, double length, double reach)
{
    return rise / (length - copysign(reach, rise));
}

/* A node's importance is power cos cos' / distance^2, with each cosine at its largest over the
 * bounds, so that it is 0 only where no light can pass (after Conty Estevez and Kulla, 2018).
 * The slab tells that lamps across a far part of a ceiling give little, which the sphere cannot. */
static double bounded_importance(const kiln_light_bvh_node *node,
                                 const kiln_receiver_bounds *receiver)
{
    const kiln_vec3 toward = kiln_sub(node->centre, receiver->centre);
    const double squared = kiln_dot(toward, toward), reach = node->radius + receiver->radius;
    if (squared <= reach * reach)
        return reach > 0 ? node->power / kiln_max(squared, 0.25 * reach * reach) : 0;
    const double inverse = 1 / sqrt(squared), blur = sqrt(1 - reach * reach / squared);
    const double below = -kiln_dot(node->axis, toward), ahead = kiln_dot(receiver->normal, toward);
    const double distance = squared * inverse, tilt = kiln_dot(receiver->normal, node->axis);
    const double depth =
        node->half_thickness * fabs(tilt) + node->radius * sqrt(kiln_max(1 - tilt * tilt, 0));
    const double leaving = widened_cosine(
        kiln_min(widened_cosine(below * inverse, blur),
                 steepest(below + node->half_thickness + receiver->radius, distance, reach)),
        node->cone_cosine);
    const double arriving = kiln_min(widened_cosine(ahead * inverse, blur),
                                     steepest(ahead + depth + receiver->radius, distance, reach)) +
                            receiver->slack;
    /* A narrow beam may point at the receiver, but all beams together bring no more than their flux
     * to the cone in which it is seen from them. */
    if (node->envelope)
        return kiln_max(arriving, 0) / squared *
               kiln_min(node->envelope[kiln_beam_ring(leaving)], node->power / (2 * (1 - blur)));
    return leaving > node->cutoff_cosine && arriving > 0
               ? node->power * leaving * arriving / squared
               : 0;
}

/* A sphere bounds a long, thin lamp badly, so a single triangle is judged by its plane: at any of
 * its points, cos' is the receiver's height above that plane over the distance. */
static double node_importance(const kiln_lamps *lamps, const kiln_light_bvh_node *node,
                              const kiln_receiver_bounds *receiver)
{
    const kiln_lamp *lamp = &lamps->lamps[node->first];
    if (node->count > 1 || lamp->point)
        return bounded_importance(node, receiver);
    const double height =
        kiln_dot(kiln_sub(receiver->centre, lamp->corners[0]), lamp->normal) + receiver->radius;
    if (!(height > 0))
        return 0;
    double rise = -INFINITY, squared = 0;
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 toward = kiln_sub(lamp->corners[i], receiver->centre);
        rise = kiln_max(rise, kiln_dot(toward, receiver->normal));
        squared = kiln_max(squared, kiln_dot(toward, toward));
    }
    rise += receiver->radius + receiver->slack * (sqrt(squared) + receiver->radius);
    if (!(rise > 0))
        return 0;
    const kiln_vec3 toward = kiln_sub(node->centre, receiver->centre);
    squared = kiln_max(kiln_dot(toward, toward),
                       kiln_max(0.25 * node->radius * node->radius, height * height));
    return node->power * height * kiln_min(rise, sqrt(squared)) / (squared * squared);
}

static void keep(uint32_t node, double importance, kiln_light_cut *cut)
{
    cut->nodes[cut->count] = node;
    cut->ends[cut->count] = importance;
    cut->count += importance > 0;
}

/* BSDF sampling finds such lamps well. They may be hidden too, as a dome is from a room, so they
 * must not take the samples of the others. */
static bool looks_large(const kiln_light_bvh_node *node, const kiln_receiver_bounds *receiver)
{
    const kiln_vec3 toward = kiln_sub(node->centre, receiver->centre);
    const double squared = kiln_dot(toward, toward);
    return node->least_extent > kiln_max(squared, node->radius * node->radius) &&
           kiln_bsdf_weight(node->least_extent, sqrt(squared) + node->radius + receiver->radius) ==
               1;
}

static void offer(const kiln_lamps *lamps, uint32_t index, const kiln_receiver_bounds *receiver,
                  bool is_weighted, kiln_light_cut *cut)
{
    const kiln_light_bvh_node *node = &lamps->nodes[index];
    const bool is_large = looks_large(node, receiver);
    if (!is_large || !is_weighted)
        keep(index, (is_large ? LARGE_SHARE : 1) * node_importance(lamps, node, receiver), cut);
}

/* From importances to cumulative probabilities. */
static void accumulate(kiln_light_cut *cut)
{
    double total = 0;
    for (size_t i = 0; i < cut->count; i++)
        cut->ends[i] = total += cut->ends[i];
    for (size_t i = 0; i < cut->count; i++)
        cut->ends[i] /= total;
}

/* Takes the most important node that can be opened out of a cut whose `ends` hold importances.
 * Returns KILN_NONE if none has more than `least` of the total. */
static uint32_t take_best(const kiln_lamps *lamps, double least, kiln_light_cut *cut)
{
    size_t best = 0;
    double largest = 0, total = 0;
    for (size_t i = 0; i < cut->count; i++) {
        const double gain = lamps->nodes[cut->nodes[i]].count > 1 ? cut->ends[i] : 0;
        best = gain > largest ? i : best;
        largest = kiln_max(gain, largest);
        total += cut->ends[i];
    }
    if (largest <= (least > 0 ? least * total : 0))
        return KILN_NONE;
    const uint32_t taken = cut->nodes[best];
    cut->count--;
    cut->nodes[best] = cut->nodes[cut->count];
    cut->ends[best] = cut->ends[cut->count];
    return taken;
}

/* In the order of the BVH, lamps that are close together share a run of the strata. Then few strata
 * straddle a lamp that is hidden and one that is not. */
static void put_in_order(kiln_light_cut *cut)
{
    for (size_t i = 1; i < cut->count; i++) {
        const uint32_t node = cut->nodes[i];
        const double importance = cut->ends[i];
        size_t at = i;
        for (; at > 0 && cut->nodes[at - 1] > node; at--) {
            cut->nodes[at] = cut->nodes[at - 1];
            cut->ends[at] = cut->ends[at - 1];
        }
        cut->nodes[at] = node;
        cut->ends[at] = importance;
    }
}

void kiln_light_cut_choose(const kiln_lamps *lamps, const kiln_receiver_bounds *receiver,
                           size_t most, bool is_weighted, kiln_light_cut *cut)
{
    cut->count = 0;
    if (lamps->count > 0)
        offer(lamps, 0, receiver, is_weighted, cut);
    while (cut->count < most) {
        const uint32_t opened = take_best(lamps, cut->count > KILN_FEW_LAMPS ? FAINT : 0, cut);
        if (opened == KILN_NONE)
            break;
        offer(lamps, opened + 1, receiver, is_weighted, cut);
        offer(lamps, lamps->nodes[opened].second_child, receiver, is_weighted, cut);
    }
    put_in_order(cut);
    accumulate(cut);
}

void kiln_light_cut_narrow(const kiln_lamps *lamps, const kiln_light_cut *wide,
                           const kiln_receiver_bounds *receiver, kiln_light_cut *cut)
{
    cut->count = 0;
    for (size_t i = 0; i < wide->count; i++)
        offer(lamps, wide->nodes[i], receiver, true, cut);
    accumulate(cut);
}

/* The nodes under one follow it, 2 n - 1 in all for n lamps. */
static void offer_leaves(const kiln_lamps *lamps, uint32_t top, const kiln_receiver_bounds *point,
                         kiln_light_cut *cut)
{
    for (uint32_t i = top; i + 1 < top + 2 * lamps->nodes[top].count; i++)
        if (lamps->nodes[i].count == 1)
            offer(lamps, i, point, false, cut);
}

void kiln_light_cut_for_point(const kiln_lamps *lamps, const kiln_receiver_bounds *point,
                              kiln_light_cut *cut)
{
    cut->count = 0;
    uint32_t opened = lamps->count > 0 ? 0 : KILN_NONE;
    for (int steps = 1; opened != KILN_NONE; steps++) {
        const kiln_light_bvh_node *node = &lamps->nodes[opened];
        if (node->count <= POINT_LEAVES && cut->count + node->count <= KILN_MOST_CUT_NODES) {
            offer_leaves(lamps, opened, point, cut);
        } else {
            offer(lamps, opened + 1, point, false, cut);
            offer(lamps, node->second_child, point, false, cut);
        }
        opened = steps < POINT_STEPS && cut->count < KILN_MOST_CUT_NODES
                     ? take_best(lamps, POINT_FAINT, cut)
                     : KILN_NONE;
    }
    accumulate(cut);
}

static double probability_of(const kiln_light_cut *cut, size_t i)
{
    return cut->ends[i] - (i > 0 ? cut->ends[i - 1] : 0);
}

size_t kiln_light_cut_take_points(const kiln_lamps *lamps, double least, kiln_light_cut *cut,
                                  uint32_t taken[KILN_MOST_CUT_NODES])
{
    const kiln_light_cut whole = *cut;
    size_t count = 0;
    cut->count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        const kiln_light_bvh_node *node = &lamps->nodes[whole.nodes[i]];
        if (node->count == 1 && lamps->lamps[node->first].point &&
            probability_of(&whole, i) >= least)
            taken[count++] = whole.nodes[i];
        else
            keep(whole.nodes[i], probability_of(&whole, i), cut);
    }
    accumulate(cut);
    return count;
}

/* Narrows a draw to the interval from `low` to `high` that holds `target`, out of `span`. */
static void narrow_draw(double target, double low, double high, double span, kiln_lamp_draw *draw)
{
    if (high > low) {
        const double inverse = 1 / (high - low);
        draw->u = kiln_clamp((target - low) * inverse, 0, 1);
        draw->weight *= span * inverse;
    }
}

static void draw_by_power(const kiln_lamps *lamps, const kiln_light_bvh_node *node,
                          kiln_lamp_draw *draw)
{
    const double *ends = lamps->power_ends + node->first;
    const double start = node->first > 0 ? ends[-1] : 0, span = ends[node->count - 1] - start;
    const double target = start + draw->u * span;
    const size_t i = kiln_find_interval(ends, node->count, target);
    narrow_draw(target, i > 0 ? ends[i - 1] : start, ends[i], span, draw);
    draw->lamp += i;
}

/* Each step is a loop of its own, so that the processor works on several draws at once. */
void kiln_light_cut_sample(const kiln_lamps *lamps, const kiln_light_cut *cut, size_t count,
                           kiln_lamp_draw *draws)
{
    for (kiln_lamp_draw *draw = draws; draw < draws + count; draw++)
        draw->place = (uint32_t)kiln_find_interval(cut->ends, cut->count, draw->u);
    for (kiln_lamp_draw *draw = draws; draw < draws + count; draw++) {
        draw->weight = 1;
        narrow_draw(draw->u, draw->place > 0 ? cut->ends[draw->place - 1] : 0,
                    cut->ends[draw->place], 1, draw);
    }
    for (kiln_lamp_draw *draw = draws; draw < draws + count; draw++) {
        const kiln_light_bvh_node *node = &lamps->nodes[cut->nodes[draw->place]];
        draw->lamp = &lamps->lamps[node->first];
        if (node->count > 1)
            draw_by_power(lamps, node, draw);
    }
}

double kiln_light_cut_pmf(const kiln_lamps *lamps, const kiln_light_cut *cut, size_t lamp)
{
    for (size_t i = 0; i < cut->count; i++) {
        const kiln_light_bvh_node *node = &lamps->nodes[cut->nodes[i]];
        if (lamp >= node->first && lamp - node->first < node->count)
            return probability_of(cut, i) * lamps->lamps[lamp].power / node->power;
    }
    return 0;
}
