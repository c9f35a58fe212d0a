#include "mesh/nodes.h"

#include "base/sets.h"
#include "mesh/adjacency.h"

#define SAME_NORMAL 0.9995 /* the cosine of 1.8 degrees */

static kiln_vec3 corner_normal(const kiln_model *model, const kiln_mesh *mesh, uint32_t corner,
                               kiln_vec3 flat)
{
    const kiln_element *element = &mesh->elements[corner / 6];
    return kiln_face_normal(model, element->face, element->at[corner % 3], flat);
}

/* Joins the corners at both ends of the edge that the half-edges `a` and `b` share. */
static void join_across(const kiln_model *model, const kiln_mesh *mesh, uint32_t a, uint32_t b,
                        uint32_t *nodes)
{
    const bool one_face = mesh->elements[a / 6].face == mesh->elements[b / 6].face;
    const kiln_vec3 unused = {0};
    const kiln_vec3 flat_a = one_face ? unused : kiln_side_normal(mesh, a / 3);
    const kiln_vec3 flat_b = one_face ? unused : kiln_side_normal(mesh, b / 3);
    for (uint32_t end = 0; end < 2; end++) {
        const uint32_t here = kiln_half_after(a, end);
        const uint32_t there = kiln_corner_across(mesh, a, b, end);
        if (one_face || kiln_dot(corner_normal(model, mesh, here, flat_a),
                                 corner_normal(model, mesh, there, flat_b)) > SAME_NORMAL)
            kiln_sets_join(nodes, here, there);
    }
}

uint32_t *kiln_nodes_find(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                          size_t *count)
{
    const size_t corner_count = 6 * mesh->element_count;
    uint32_t *adjacency = kiln_adjacency_find(ctx, mesh);
    uint32_t *nodes = adjacency ? kiln_sets_new(ctx, corner_count) : NULL;
    *count = 0;
    for (uint32_t side_half = 0; nodes && side_half < corner_count; side_half++)
        if (adjacency[side_half] < side_half)
            join_across(model, mesh, side_half, adjacency[side_half], nodes);
    for (uint32_t corner = 0; nodes && corner < corner_count; corner++)
        nodes[corner] = !kiln_side_exists(mesh, corner / 3) ? KILN_NONE
                        : nodes[corner] == corner           ? (uint32_t)(*count)++
                                                            : nodes[nodes[corner]];
    kiln_free(adjacency);
    return nodes;
}
