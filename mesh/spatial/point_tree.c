#include "mesh/spatial/point_tree.h"

#include "base/memory.h"

enum { LEAF_POINTS = 8 };

/* Node 1 is the root. Node k gives the halves of its items to nodes 2 k and 2 k + 1. */
struct kiln_point_node {
    kiln_rectangle bounds;
    uint32_t marked;
};

struct kiln_point_item {
    kiln_point at;
    uint32_t point;
    bool marked;
};

struct kiln_point_place {
    uint32_t item, leaf;
};

void kiln_point_tree_free(kiln_point_tree *tree)
{
    kiln_free(tree->places);
    kiln_free(tree->items);
    kiln_free(tree->nodes);
    *tree = (kiln_point_tree){0};
}

static double key_of(const struct kiln_point_item *item, bool by_x)
{
    return by_x ? item->at.x : item->at.y;
}

/* Hoare's selection: puts item `middle` in its sorted place among [low, high]. The pivots are
 * scattered, since the corners of a polygon arrive in the orders that defeat a fixed choice. */
static void select_median(struct kiln_point_item *items, long low, long high, long middle,
                          bool by_x)
{
    for (uint64_t state = (uint64_t)high; low < high;) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        const double pivot = key_of(&items[low + (long)(state >> 33) % (high - low + 1)], by_x);
        long i = low, j = high;
        while (i <= j) {
            while (key_of(&items[i], by_x) < pivot)
                i++;
            while (key_of(&items[j], by_x) > pivot)
                j--;
            if (i <= j) {
                const struct kiln_point_item held = items[i];
                items[i++] = items[j];
                items[j--] = held;
            }
        }
        if (j < middle)
            low = i;
        if (middle < i)
            high = j;
    }
}

static void build_node(kiln_point_tree *tree, uint32_t node, uint32_t begin, uint32_t end)
{
    kiln_rectangle box = {tree->items[begin].at, tree->items[begin].at};
    for (uint32_t i = begin + 1; i < end; i++)
        box = kiln_rectangle_with(box, tree->items[i].at);
    tree->nodes[node] = (struct kiln_point_node){box, 0};
    if (end - begin <= LEAF_POINTS) {
        for (uint32_t i = begin; i < end; i++)
            tree->places[tree->items[i].point] = (struct kiln_point_place){i, node};
        return;
    }
    const uint32_t middle = (begin + end) / 2;
    select_median(tree->items, begin, end - 1, middle,
                  box.high.x - box.low.x > box.high.y - box.low.y);
    build_node(tree, 2 * node, begin, middle);
    build_node(tree, 2 * node + 1, middle, end);
}

bool kiln_point_tree_build(kiln_context *ctx, kiln_point_tree *tree, const kiln_point *points,
                           size_t count)
{
    size_t leaves = 1;
    while (leaves * LEAF_POINTS < count)
        leaves *= 2;
    if (!KILN_RESERVE(ctx, tree->nodes, 2 * leaves) || !KILN_RESERVE(ctx, tree->items, count) ||
        !KILN_RESERVE(ctx, tree->places, count))
        return false;
    tree->count = count;
    tree->visits = 0;
    for (uint32_t i = 0; i < count; i++)
        tree->items[i] = (struct kiln_point_item){points[i], i, false};
    build_node(tree, 1, 0, (uint32_t)count);
    return true;
}

void kiln_point_tree_mark(kiln_point_tree *tree, uint32_t point, bool marked)
{
    const struct kiln_point_place place = tree->places[point];
    if (tree->items[place.item].marked == marked)
        return;
    tree->items[place.item].marked = marked;
    for (uint32_t node = place.leaf; node > 0; node /= 2)
        tree->nodes[node].marked += marked ? 1 : UINT32_MAX;
}

typedef struct {
    kiln_point_tree *tree;
    const kiln_point *corners;
    kiln_rectangle bounds;
    kiln_point sides[3];
    double slack[3];
} search;

static bool may_overlap(const search *query, kiln_rectangle box)
{
    if (box.low.x > query->bounds.high.x || box.high.x < query->bounds.low.x ||
        box.low.y > query->bounds.high.y || box.high.y < query->bounds.low.y)
        return false;
    const bool is_point = box.low.x == box.high.x && box.low.y == box.high.y;
    for (int i = 0; i < 3; i++) {
        const kiln_point from = query->corners[i], side = query->sides[i];
        const kiln_point leftmost = {side.y > 0 ? box.low.x : box.high.x,
                                     side.x > 0 ? box.high.y : box.low.y};
        if (side.x * (leftmost.y - from.y) - side.y * (leftmost.x - from.x) < -query->slack[i] ||
            (is_point && box.low.x == from.x && box.low.y == from.y))
            return false;
    }
    return true;
}

static bool search_node(const search *query, uint32_t node, uint32_t begin, uint32_t end)
{
    kiln_point_tree *tree = query->tree;
    tree->visits++;
    if (tree->nodes[node].marked == 0 || !may_overlap(query, tree->nodes[node].bounds))
        return false;
    if (end - begin > LEAF_POINTS) {
        const uint32_t middle = (begin + end) / 2;
        return search_node(query, 2 * node, begin, middle) ||
               search_node(query, 2 * node + 1, middle, end);
    }
    for (const struct kiln_point_item *item = tree->items + begin; item < tree->items + end; item++)
        if (item->marked && may_overlap(query, (kiln_rectangle){item->at, item->at}))
            return true;
    return false;
}

bool kiln_point_tree_any_within(kiln_point_tree *tree, const kiln_point triangle[3],
                                double tolerance)
{
    search query = {.tree = tree, .corners = triangle, .bounds = {triangle[0], triangle[0]}};
    for (int i = 0; i < 3; i++) {
        const kiln_point from = triangle[i], to = triangle[(i + 1) % 3];
        query.sides[i] = (kiln_point){to.x - from.x, to.y - from.y};
        query.slack[i] = tolerance * (fabs(query.sides[i].x) + fabs(query.sides[i].y));
        query.bounds =
            kiln_rectangle_with(query.bounds, (kiln_point){to.x - tolerance, to.y - tolerance});
        query.bounds =
            kiln_rectangle_with(query.bounds, (kiln_point){to.x + tolerance, to.y + tolerance});
    }
    return search_node(&query, 1, 0, (uint32_t)tree->count);
}
