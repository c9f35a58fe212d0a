/* Finds the boxes that reach into a region. Boxes are held as floats, so they should be centred on
 * the origin and have a margin. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

typedef struct {
    float bounds[6]; /* the low corner, then the high one */
    uint32_t item;
    uint32_t label; /* a search can pass over all the items of one label at once */
} kiln_tree_entry;

typedef struct kiln_tree_node kiln_tree_node;

typedef struct {
    size_t count;
    kiln_tree_entry *entries;
    kiln_tree_node *nodes;
} kiln_box_tree;

/* The points p with low <= normal . p <= high. */
typedef struct {
    kiln_vec3 normal;
    double low, high;
} kiln_slab;

/* The part of a box that lies in all the slabs, which keep a long slanting region tight. */
typedef struct {
    kiln_box box;
    kiln_slab slabs[4];
    int slab_count;
    uint32_t skipped_label; /* or KILN_NONE */
} kiln_region;

/* Returns false to end the search. */
typedef bool kiln_tree_visitor(void *user, uint32_t item);

static inline kiln_box kiln_box_grown(kiln_box box, double margin)
{
    const kiln_vec3 step = {margin, margin, margin};
    return (kiln_box){kiln_sub(box.low, step), kiln_add(box.high, step)};
}

static inline kiln_tree_entry kiln_tree_entry_of(kiln_box box, uint32_t item, uint32_t label)
{
    return (kiln_tree_entry){
        {box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z}, item, label};
}

/* Arranges the entries that the caller has put in the tree. Free it after failure too. */
bool kiln_box_tree_build(kiln_context *ctx, kiln_box_tree *tree);
void kiln_box_tree_free(kiln_box_tree *tree);

/* Visits every item that reaches into the region, and perhaps some that only come close. */
void kiln_box_tree_search(const kiln_box_tree *tree, const kiln_region *region,
                          kiln_tree_visitor *visit, void *user);

typedef bool kiln_box_test(void *user, kiln_box box);

/* Visits the items whose boxes pass the test, as do those of all branches above them. The branches
 * nearer to `eye` come first. */
void kiln_box_tree_walk(const kiln_box_tree *tree, kiln_vec3 eye, kiln_box_test *test,
                        kiln_tree_visitor *visit, void *user);
