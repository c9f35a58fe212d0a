/* Chooses among the lamps, by how much each may give a receiver. */
#include "base/sampler.h"
#include "light/sources/lamps.h"

#define FAINT 0.04 /* of all that is promised: a run that gives less is not worth opening */

typedef struct {
    kiln_vec3 centre, normal;
    double radius, normal_slack;
} receiver_bounds;

/* The largest cosine of any angle within `spread` of the angle whose cosine is given. */
static double widened_cosine(double cosine, double spread_cosine)
{
    if (cosine >= spread_cosine)
        return 1;
    return cosine * spread_cosine +
           sqrt(kiln_max((1 - cosine * cosine) * (1 - spread_cosine * spread_cosine), 0));
}

/* power cos cos' / distance^2, with each cosine at its largest over the bounds, so that it is 0
 * only where no light can pass (after Conty Estevez and Kulla, 2018). */
static double promise(const kiln_lamp_node *node, const receiver_bounds *receiver)
{
    const kiln_vec3 toward = kiln_sub(node->centre, receiver->centre);
    const double squared = kiln_dot(toward, toward), reach = node->radius + receiver->radius;
    if (squared <= reach * reach)
        return reach > 0 ? node->power / kiln_max(squared, 0.25 * reach * reach) : 0;
    const double inverse = 1 / sqrt(squared), blur = sqrt(1 - reach * reach / squared);
    const double leaving = widened_cosine(
        widened_cosine(-kiln_dot(node->axis, toward) * inverse, node->cone_cosine), blur);
    const double arriving =
        widened_cosine(kiln_dot(receiver->normal, toward) * inverse, blur) + receiver->normal_slack;
    return leaving > node->cutoff_cosine && arriving > 0
               ? node->power * leaving * arriving / squared
               : 0;
}

static void offer(const kiln_lamps *lamps, uint32_t node, const receiver_bounds *receiver,
                  kiln_lamp_choice *choice)
{
    choice->nodes[choice->count] = node;
    choice->ends[choice->count] = promise(&lamps->nodes[node], receiver);
    choice->count += choice->ends[choice->count] > 0;
}

void kiln_lamps_choose(const kiln_lamps *lamps, kiln_vec3 centre, double radius, kiln_vec3 normal,
                       double normal_slack, size_t most, kiln_lamp_choice *choice)
{
    const receiver_bounds receiver = {centre, normal, radius, normal_slack};
    choice->count = 0;
    if (lamps->count > 0)
        offer(lamps, 0, &receiver, choice);
    while (choice->count < most) { /* open the most promising run; `ends` holds promises so far */
        size_t best = 0;
        double largest = 0, total = 0;
        for (size_t i = 0; i < choice->count; i++) {
            const double gain = lamps->nodes[choice->nodes[i]].count > 1 ? choice->ends[i] : 0;
            best = gain > largest ? i : best;
            largest = kiln_max(gain, largest);
            total += choice->ends[i];
        }
        if (largest <= (choice->count > KILN_FEW_LAMPS ? FAINT * total : 0))
            break;
        const uint32_t opened = choice->nodes[best];
        choice->count--;
        choice->nodes[best] = choice->nodes[choice->count];
        choice->ends[best] = choice->ends[choice->count];
        offer(lamps, opened + 1, &receiver, choice);
        offer(lamps, lamps->nodes[opened].second_child, &receiver, choice);
    }
    double total = 0;
    for (size_t i = 0; i < choice->count; i++)
        choice->ends[i] = total += choice->ends[i];
    for (size_t i = 0; i < choice->count; i++)
        choice->ends[i] /= total;
}

/* Picks the interval of `ends` that holds *u of the way from `start` to the last end. */
static size_t draw_interval(const double *ends, size_t count, double start, double *u,
                            double *probability)
{
    const double span = ends[count - 1] - start, target = start + *u * span;
    const size_t i = kiln_find_interval(ends, count, target);
    const double low = i > 0 ? ends[i - 1] : start;
    if (ends[i] > low) {
        *u = kiln_clamp((target - low) / (ends[i] - low), 0, 1);
        *probability *= (ends[i] - low) / span;
    }
    return i;
}

const kiln_lamp *kiln_lamps_draw(const kiln_lamps *lamps, const kiln_lamp_choice *choice, double *u,
                                 double *probability)
{
    *probability = 1;
    const kiln_lamp_node *node =
        &lamps->nodes[choice->nodes[draw_interval(choice->ends, choice->count, 0, u, probability)]];
    const double *ends = lamps->power_ends + node->first;
    return &lamps->lamps[node->first +
                         (node->count == 1
                              ? 0
                              : draw_interval(ends, node->count, node->first > 0 ? ends[-1] : 0, u,
                                              probability))];
}

double kiln_lamps_probability(const kiln_lamps *lamps, const kiln_lamp_choice *choice, size_t lamp)
{
    for (size_t i = 0; i < choice->count; i++) {
        const kiln_lamp_node *node = &lamps->nodes[choice->nodes[i]];
        if (lamp >= node->first && lamp - node->first < node->count)
            return (choice->ends[i] - (i > 0 ? choice->ends[i - 1] : 0)) *
                   lamps->lamps[lamp].power / node->power;
    }
    return 0;
}
