#include "measure/daylight/cuts.h"

#include "base/hash.h"
#include "base/sampler.h"
#include "mesh/clip.h"
#include "mesh/weld.h"
#include "solver/importance/space.h"

#define SLACK 1e-3       /* of a cut's width: a corner that is this near its plane lies in it */
#define PARALLEL 0.99999 /* a cosine */

enum { MOST_CUTS = 32, MOST_CORNERS = 16 };

bool kiln_cuts_open(kiln_context *ctx, const kiln_world *world, kiln_cuts *cuts)
{
    *cuts = (kiln_cuts){.world = world};
    return kiln_sheets_find(ctx, &world->scene->model, &world->mesh, &cuts->sheets) &&
           (cuts->last = kiln_indices_new(ctx, cuts->sheets.count));
}

void kiln_cuts_free(kiln_cuts *cuts)
{
    kiln_free(cuts->items);
    kiln_free(cuts->last);
    kiln_clusters_free(&cuts->sheets);
}

bool kiln_cuts_add(kiln_context *ctx, kiln_cuts *cuts, size_t sheet, kiln_plane plane, double width)
{
    const kiln_vec3 centre = cuts->sheets.shapes[sheet].centre;
    const kiln_vec3 nearest =
        kiln_add_scaled(centre, plane.normal, -kiln_plane_height(plane, centre));
    int count = 0;
    for (uint32_t i = cuts->last[sheet]; i != KILN_NONE; i = cuts->items[i].previous) {
        const kiln_plane other = cuts->items[i].plane;
        if (++count == MOST_CUTS || (fabs(kiln_dot(other.normal, plane.normal)) > PARALLEL &&
                                     fabs(kiln_plane_height(other, nearest)) < width / 2))
            return true;
    }
    if (!KILN_PUSH(ctx, cuts->items, cuts->count, (kiln_cut){plane, width, cuts->last[sheet]}))
        return false;
    cuts->last[sheet] = (uint32_t)cuts->count - 1;
    return true;
}

typedef struct {
    kiln_vec3 position;
    double weights[3]; /* of the element's own corners */
} corner;

typedef struct {
    kiln_context *ctx;
    const kiln_cuts *cuts;
    kiln_mesh *mesh;
    size_t first_vertex; /* of the sheet that is being cut */
    uint32_t *parts;     /* per vertex from there on: a bit for each cut that it is above */
    kiln_hash_table vertices;
} cutter;

/* An edge of the piece keeps the walls of the element's edge that it lies on. */
static bool add_piece(cutter *c, const kiln_element *element, const corner *const corners[3],
                      uint32_t part)
{
    kiln_mesh *mesh = c->mesh;
    kiln_element piece = {.face = element->face, .twin = element->twin};
    for (int k = 0; k < 3; k++) {
        const double *weights = corners[k]->weights, *next = corners[(k + 1) % 3]->weights;
        size_t part_count = mesh->vertex_count - c->first_vertex;
        piece.vertex[k] = (uint32_t)mesh->vertex_count;
        if (!KILN_PUSH(c->ctx, c->parts, part_count, part) ||
            !KILN_PUSH(c->ctx, mesh->positions, mesh->vertex_count, corners[k]->position))
            return false;
        piece.at[k] =
            kiln_interpolate_uv(element->at, (kiln_uv){(float)weights[1], (float)weights[2]});
        for (int edge = 0; edge < 3; edge++)
            for (int side = 0; side < 2; side++)
                if (weights[(edge + 2) % 3] == 0 && next[(edge + 2) % 3] == 0)
                    piece.walled[side] |= (element->walled[side] >> edge & 1) << k;
    }
    return KILN_PUSH(c->ctx, mesh->elements, mesh->element_count, piece);
}

/* Divides a convex part of an element by a cut and by all before it. */
static bool divide(cutter *c, const kiln_element *element, const corner *corners, int count,
                   uint32_t index, uint32_t part)
{
    bool ok = true;
    if (index == KILN_NONE || count < 3) {
        for (int last = 2; ok && last < count; last++)
            ok = add_piece(c, element,
                           (const corner *const[]){corners, corners + last - 1, corners + last},
                           part);
        return ok;
    }
    const kiln_cut *cut = &c->cuts->items[index];
    const kiln_clipper clipper = {sizeof(corner), MOST_CORNERS, SLACK * cut->width};
    double heights[MOST_CORNERS];
    kiln_span span = kiln_span_empty();
    for (int i = 0; i < count; i++)
        span =
            kiln_span_with(span, heights[i] = kiln_plane_height(cut->plane, corners[i].position));
    const bool is_above = span.low >= -clipper.slack;
    if (is_above || span.high <= clipper.slack || count == MOST_CORNERS)
        return divide(c, element, corners, count, cut->previous, 2 * part + is_above);
    corner above[MOST_CORNERS], below[MOST_CORNERS];
    const kiln_clip_counts counts =
        kiln_clip_polygon(clipper, corners, heights, count, above, below);
    return divide(c, element, above, counts.above, cut->previous, 2 * part + 1) &&
           divide(c, element, below, counts.below, cut->previous, 2 * part);
}

/* The first vertex of the same part that lies in the same place. */
static uint32_t welded(const cutter *c, uint32_t vertex)
{
    const kiln_vec3 *positions = c->mesh->positions;
    const uint32_t part = c->parts[vertex - c->first_vertex];
    uint64_t bits[3];
    memcpy(bits, &positions[vertex], sizeof bits);
    uint32_t *slot = kiln_hash_first(
        &c->vertices, kiln_seed_for(kiln_seed_for(bits[0] + part, bits[1]), bits[2]));
    while (*slot != KILN_NONE && (c->parts[*slot - c->first_vertex] != part ||
                                  kiln_distance(positions[*slot], positions[vertex]) > 0))
        slot = kiln_hash_next(&c->vertices, slot);
    if (*slot == KILN_NONE)
        *slot = vertex;
    return *slot;
}

static bool cut_sheet(cutter *c, size_t sheet)
{
    const kiln_mesh *whole = &c->cuts->world->mesh;
    const kiln_buckets *members = &c->cuts->sheets.members;
    const size_t first_element = c->mesh->element_count;
    c->first_vertex = c->mesh->vertex_count;
    for (uint32_t i = members->first[sheet]; i < members->first[sheet + 1]; i++) {
        const kiln_element *element = &whole->elements[members->items[i] / 2];
        corner corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = (corner){whole->positions[element->vertex[k]], {k == 0, k == 1, k == 2}};
        if (!divide(c, element, corners, 3, c->cuts->last[sheet], 0))
            return false;
    }
    if (!kiln_hash_table_reset(c->ctx, &c->vertices, c->mesh->vertex_count - c->first_vertex))
        return false;
    for (size_t i = first_element; i < c->mesh->element_count; i++)
        for (int k = 0; k < 3; k++)
            c->mesh->elements[i].vertex[k] = welded(c, c->mesh->elements[i].vertex[k]);
    return true;
}

bool kiln_cuts_apply(kiln_context *ctx, const kiln_cuts *cuts, kiln_mesh *mesh)
{
    const kiln_mesh *whole = &cuts->world->mesh;
    if (!kiln_mesh_copy(ctx, whole, mesh))
        return false;
    kiln_free(mesh->radial_next);
    mesh->radial_next = NULL;
    mesh->element_count = 0;
    for (size_t i = 0; i < whole->element_count; i++)
        if (cuts->last[cuts->sheets.of_side[2 * i]] == KILN_NONE)
            mesh->elements[mesh->element_count++] = whole->elements[i];
    cutter c = {ctx, cuts, .mesh = mesh};
    bool ok = true;
    for (size_t sheet = 0; ok && sheet < cuts->sheets.count; sheet++)
        ok = cuts->last[sheet] == KILN_NONE || cut_sheet(&c, sheet);
    kiln_free(c.vertices.slots);
    kiln_free(c.parts);
    return ok && kiln_drop_unused_vertices(ctx, mesh);
}
