#include "mesh/atlas/walls.h"

#include "base/sets.h"
#include "mesh/atlas/flat.h"
#include "mesh/spatial/box_tree.h"

/* In units of the reach. Light gets round anything shorter, such as the leg of a chair. */
#define SHORTEST_WALL 2.0

typedef struct {
    kiln_context *ctx;
    const kiln_atlas_request *request;
    double reach;
    uint32_t *outline_of; /* per vertex: walled edges that touch make one outline */
    kiln_box *outlines;
    kiln_box_tree tree;
    uint32_t *pairs;  /* of sides */
    size_t count;     /* twice that of the pairs */
    uint32_t side;    /* on which the current wall stands */
    kiln_vec3 start;  /* of the wall */
    kiln_frame frame; /* along the wall, through it, and up it */
    double length;
} wall_search;

static bool is_walled(const kiln_atlas_request *request, uint32_t side_half)
{
    return request->kinds[side_half / 3] != KILN_NONE &&
           kiln_side_half_is_walled(request->mesh, side_half);
}

static kiln_vec3 corner_after(const kiln_mesh *mesh, uint32_t side_half, uint32_t steps)
{
    return mesh->positions[kiln_side_half_from(mesh, kiln_half_after(side_half, steps))];
}

static bool find_outlines(wall_search *s)
{
    const kiln_mesh *mesh = s->request->mesh;
    s->outline_of = kiln_sets_new(s->ctx, mesh->vertex_count);
    if (!s->outline_of)
        return false;
    for (uint32_t side_half = 0; side_half < 6 * mesh->element_count; side_half++)
        if (is_walled(s->request, side_half))
            kiln_sets_join(s->outline_of, kiln_side_half_from(mesh, side_half),
                           kiln_side_half_from(mesh, kiln_half_after(side_half, 1)));
    const size_t count = kiln_sets_number(s->outline_of, mesh->vertex_count);
    if (!KILN_NEW(s->ctx, s->outlines, count))
        return false;
    for (size_t i = 0; i < count; i++)
        s->outlines[i] = kiln_box_empty();
    for (size_t v = 0; v < mesh->vertex_count; v++)
        s->outlines[s->outline_of[v]] =
            kiln_box_with(s->outlines[s->outline_of[v]], mesh->positions[v]);
    return true;
}

static bool plant_tree(wall_search *s)
{
    const kiln_mesh *mesh = s->request->mesh;
    s->tree.count = mesh->element_count;
    if (!KILN_NEW(s->ctx, s->tree.entries, mesh->element_count))
        return false;
    for (uint32_t i = 0; i < mesh->element_count; i++)
        s->tree.entries[i] = kiln_tree_entry_of(kiln_element_box(mesh, i), i, i);
    return kiln_box_tree_build(s->ctx, &s->tree);
}

/* Another surface stands on the edge, or the side's own surface turns up there. */
static bool is_wall(const wall_search *s, uint32_t side_half)
{
    const kiln_mesh *mesh = s->request->mesh;
    const uint32_t from = kiln_side_half_from(mesh, side_half),
                   other = s->request->adjacency[side_half];
    if (is_walled(s->request, side_half))
        return kiln_box_diagonal(s->outlines[s->outline_of[from]]) > SHORTEST_WALL * s->reach;
    if (other == KILN_NONE || s->request->kinds[side_half / 3] == KILN_NONE ||
        kiln_distance(mesh->positions[from], corner_after(mesh, side_half, 1)) <
            SHORTEST_WALL * s->reach)
        return false;
    const kiln_vec3 tip = corner_after(mesh, other, 2);
    const kiln_vec3 normal = kiln_side_normal(mesh, side_half / 3);
    return kiln_dot(normal, kiln_side_normal(mesh, other / 3)) < 0.5 &&
           kiln_dot(normal, kiln_sub(tip, mesh->positions[from])) > 0;
}

static bool try_element(void *user, uint32_t element)
{
    wall_search *s = user;
    const kiln_vec3 normal = kiln_side_normal(s->request->mesh, 2 * element);
    const double agreement = kiln_dot(normal, s->frame.normal);
    const uint32_t side = 2 * element + (agreement < 0);
    if (fabs(agreement) < 0.5 || s->request->kinds[side] != s->request->kinds[s->side])
        return true;
    kiln_vec3 corners[3];
    kiln_element_corners(s->request->mesh, element, corners);
    kiln_uv flat[3];
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 at = kiln_to_frame(&s->frame, kiln_sub(corners[i], s->start));
        flat[i] = (kiln_uv){at.x, at.y};
    }
    const double margin = 0.02 * kiln_min(s->reach, s->length); /* neighbours touch its ends */
    double span[2];
    if (!kiln_flat_span(flat, 0.02 * s->reach, s->reach, span) || span[1] < margin ||
        span[0] > s->length - margin)
        return true;
    return KILN_PUSH(s->ctx, s->pairs, s->count, s->side) &&
           KILN_PUSH(s->ctx, s->pairs, s->count, side);
}

static kiln_slab slab_from(kiln_vec3 start, kiln_vec3 normal, double low, double high)
{
    return (kiln_slab){normal, kiln_dot(start, normal) + low, kiln_dot(start, normal) + high};
}

static void look_through(wall_search *s, uint32_t side_half)
{
    const kiln_mesh *mesh = s->request->mesh;
    const kiln_vec3 start = corner_after(mesh, side_half, 0);
    const kiln_vec3 end = corner_after(mesh, side_half, 1);
    const kiln_vec3 along = kiln_unit(kiln_sub(end, start));
    s->side = side_half / 3;
    s->start = start;
    s->length = kiln_distance(start, end);
    s->frame = (kiln_frame){along, kiln_cross(along, kiln_side_normal(mesh, side_half / 6 * 2)),
                            kiln_side_normal(mesh, side_half / 3)};
    const kiln_region region = {
        kiln_box_grown(kiln_box_with((kiln_box){start, start}, end), s->reach),
        {slab_from(start, along, 0, s->length), slab_from(start, s->frame.bitangent, 0, s->reach),
         slab_from(start, s->frame.normal, -s->reach / 4, s->reach / 4)},
        3,
        side_half / 6};
    kiln_box_tree_search(&s->tree, &region, try_element, s);
}

bool kiln_walls_find(kiln_context *ctx, const kiln_atlas_request *request, double reach,
                     kiln_buckets *across)
{
    const size_t side_count = 2 * request->mesh->element_count;
    wall_search s = {.ctx = ctx, .request = request, .reach = reach};
    *across = (kiln_buckets){0};
    bool ok = find_outlines(&s) && plant_tree(&s);
    for (uint32_t side_half = 0; ok && side_half < 3 * side_count; side_half++) {
        if (is_wall(&s, side_half))
            look_through(&s, side_half);
        ok = ctx->status == KILN_OK && (side_half % 16384 != 0 || kiln_still_wanted(ctx));
    }
    ok = ok && kiln_buckets_fill(ctx, s.pairs, s.count, side_count, across);
    for (size_t i = 0; ok && i < s.count; i++)
        across->items[i] = s.pairs[across->items[i] ^ 1];
    kiln_free(s.pairs);
    kiln_box_tree_free(&s.tree);
    kiln_free(s.outlines);
    kiln_free(s.outline_of);
    return ok;
}
