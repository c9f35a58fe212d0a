#include "tracer/integrators/tree.h"

#define SPLITS 0.02f /* a branch that carries less takes one way only */
#define FADES 0.002f /* and one that carries less than this may end */

enum { DEEPEST = 48 };

void kiln_tree_grow(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    if (branch->depth >= DEEPEST)
        return;
    kiln_way ways[KILN_MOST_WAYS];
    const size_t count = kiln_specular_ways(&walk->renderer->world, surface->hit, &surface->site,
                                            branch->ray.direction, &branch->media, ways);
    if (kiln_branch_strength(branch) >= SPLITS && branch->blur == 0 && kiln_walk_has_room(walk)) {
        for (unsigned i = 0; i < count; i++)
            kiln_walk_turn(walk, branch, surface, i, &ways[i], 1);
        return;
    }
    float carried[KILN_MOST_WAYS], total = 0;
    for (size_t i = 0; i < count; i++)
        total += carried[i] =
            kiln_rgb_peak(kiln_rgb_mul(branch->weight, ways[i].share)) / branch->squeeze;
    const float range = fmaxf(total, FADES);
    double draw = kiln_sample_pair(branch->sample, KILN_USE_CHOICE).u * range;
    for (unsigned i = 0; i < count; draw -= carried[i++])
        if (draw < carried[i]) {
            kiln_walk_turn(walk, branch, surface, i, &ways[i], carried[i] / range);
            return;
        }
}
