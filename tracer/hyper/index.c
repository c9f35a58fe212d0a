/* A tree of boxes over the solids, split at the median of their centres. */
#include "base/memory.h"
#include "tracer/hyper/space.h"

#include <stdlib.h>

typedef struct {
    double key;
    uint32_t solid;
} entry;

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return a->key != b->key ? kiln_compare(a->key, b->key) : kiln_compare(a->solid, b->solid);
}

/* A subtree of n solids has 2 n - 1 nodes. */
static void build(kiln_space *space, entry *entries, uint32_t count, uint32_t index)
{
    kiln_node4 *node = &space->nodes[index];
    *node = (kiln_node4){.solid = count == 1 ? entries->solid : KILN_NONE,
                         .after = index + 2 * count - 1};
    int widest = 0;
    double spread = 0;
    for (int k = 0; k < KILN_AXES; k++) {
        kiln_span centres = kiln_span_empty(), bounds = centres;
        for (uint32_t i = 0; i < count; i++) {
            const kiln_solid *solid = &space->solids[entries[i].solid];
            const double centre = solid->centre.at[k];
            const double extent = kiln_solid_extent(solid, kiln_axis4(k)) + space->gap;
            centres = kiln_span_with(centres, centre);
            bounds = kiln_span_with(kiln_span_with(bounds, centre - extent), centre + extent);
        }
        node->low.at[k] = bounds.low;
        node->high.at[k] = bounds.high;
        if (centres.high - centres.low > spread) {
            spread = centres.high - centres.low;
            widest = k;
        }
    }
    if (count == 1)
        return;
    for (uint32_t i = 0; i < count; i++)
        entries[i].key = space->solids[entries[i].solid].centre.at[widest];
    qsort(entries, count, sizeof *entries, compare_entries);
    const uint32_t half = count / 2;
    build(space, entries, half, index + 1);
    build(space, entries + half, count - half, index + 2 * half);
}

bool kiln_space_index(kiln_context *ctx, kiln_space *space)
{
    entry *entries;
    if (!KILN_NEW(ctx, space->nodes, 2 * space->solid_count - 1) ||
        !KILN_NEW(ctx, entries, space->solid_count))
        return false;
    for (uint32_t i = 0; i < space->solid_count; i++)
        entries[i].solid = i;
    build(space, entries, (uint32_t)space->solid_count, 0);
    kiln_free(entries);
    return true;
}

static bool crosses(const kiln_node4 *node, kiln_vec4 origin, kiln_vec4 inverse, double limit)
{
    double enter = 0, leave = limit;
    for (int k = 0; k < KILN_AXES; k++) {
        const double a = (node->low.at[k] - origin.at[k]) * inverse.at[k];
        const double b = (node->high.at[k] - origin.at[k]) * inverse.at[k];
        enter = kiln_max(enter, kiln_min(a, b));
        leave = kiln_min(leave, kiln_max(a, b));
    }
    return enter <= leave;
}

kiln_hit4 kiln_space_trace(const kiln_space *space, const kiln_ray4 *ray, double limit)
{
    kiln_hit4 hit = {NULL, limit};
    kiln_vec4 inverse;
    for (int k = 0; k < KILN_AXES; k++)
        inverse.at[k] = kiln_clamp(1 / ray->direction.at[k], -1e200, 1e200);
    for (size_t i = 0; i + 1 < 2 * space->solid_count;) {
        const kiln_node4 *node = &space->nodes[i];
        const bool crossed = crosses(node, ray->origin, inverse, hit.distance);
        if (crossed && node->solid != KILN_NONE) {
            const kiln_solid *solid = &space->solids[node->solid];
            const double distance = kiln_solid_distance(solid, ray);
            if (distance < hit.distance)
                hit = (kiln_hit4){solid, distance};
        }
        i = crossed ? i + 1 : node->after;
    }
    return hit;
}
