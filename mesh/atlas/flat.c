#include "mesh/atlas/flat.h"

#include "base/memory.h"
#include "mesh/spatial/box_tree.h"

bool kiln_flat_span(const kiln_uv corners[3], double top, double bottom, double span[2])
{
    span[0] = INFINITY;
    span[1] = -INFINITY;
    for (int i = 0; i < 3; i++) {
        const kiln_uv a = corners[i], b = corners[(i + 1) % 3];
        const kiln_uv upper = a.v < b.v ? a : b, lower = a.v < b.v ? b : a;
        if (lower.v < top || upper.v > bottom)
            continue;
        const double slope = lower.v > upper.v ? (lower.u - upper.u) / (lower.v - upper.v) : 0;
        const double from = upper.u + slope * kiln_max(top - upper.v, 0);
        const double to = lower.u - slope * kiln_max(lower.v - bottom, 0);
        span[0] = kiln_min(span[0], kiln_min(from, to));
        span[1] = kiln_max(span[1], kiln_max(from, to));
    }
    return span[0] <= span[1];
}

/* Whether the line through some edge of `a` parts the two. */
static bool is_parted(const kiln_uv a[3], const kiln_uv b[3], double depth)
{
    const double inward = kiln_flat_area(a) > 0 ? 1 : -1;
    for (int i = 0; i < 3; i++) {
        const double du = a[(i + 1) % 3].u - a[i].u, dv = a[(i + 1) % 3].v - a[i].v;
        double deepest = -INFINITY;
        for (int j = 0; j < 3; j++)
            deepest = kiln_max(deepest, inward * (du * (b[j].v - a[i].v) - dv * (b[j].u - a[i].u)));
        if (deepest <= 0 || deepest * deepest <= depth * depth * (du * du + dv * dv))
            return true;
    }
    return false;
}

bool kiln_flat_overlap(const kiln_uv a[3], const kiln_uv b[3], double depth)
{
    return !is_parted(a, b, depth) && !is_parted(b, a, depth);
}

typedef struct {
    const kiln_uv *corners;
    const uint32_t *list;
    double depth;
    uint32_t *rivals, current;
} overlap_search;

static bool try_rival(void *user, uint32_t other)
{
    const overlap_search *search = user;
    if (other >= search->current || search->rivals[other] != KILN_NONE ||
        !kiln_flat_overlap(&search->corners[3 * search->list[search->current]],
                           &search->corners[3 * search->list[other]], search->depth))
        return true;
    search->rivals[search->current] = other;
    return false;
}

bool kiln_flat_find_overlaps(kiln_context *ctx, const kiln_uv *corners, const uint32_t *list,
                             size_t count, double depth, uint32_t *rivals)
{
    kiln_box_tree tree = {.count = count};
    bool ok = KILN_NEW(ctx, tree.entries, count);
    for (uint32_t i = 0; ok && i < count; i++)
        tree.entries[i] = kiln_tree_entry_of(kiln_flat_box(&corners[3 * list[i]]), i, i);
    ok = ok && kiln_box_tree_build(ctx, &tree);
    overlap_search search = {corners, list, depth, rivals, 0};
    for (uint32_t i = 0; ok && i < count; i++) {
        const kiln_region region = {.box = kiln_flat_box(&corners[3 * list[i]]),
                                    .skipped_label = i};
        search.current = i;
        rivals[i] = KILN_NONE;
        kiln_box_tree_search(&tree, &region, try_rival, &search);
        ok = i % 4096 != 4095 || kiln_still_wanted(ctx);
    }
    kiln_box_tree_free(&tree);
    return ok;
}
