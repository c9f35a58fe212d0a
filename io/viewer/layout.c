#include "io/viewer/layout.h"

#include "base/memory.h"
#include "base/sort.h"
#include "io/viewer/sharing.h"
#include "scene/glass.h"
#include "solution/backlight.h"

#include <stdlib.h>

/* Sorting by place keeps neighbours together, so that their differences are small numbers. */
typedef struct {
    uint32_t mover;  /* 1 + the instance, or 0 for all that stands still */
    uint32_t finish; /* twice the material, plus 1 on the front of a lamp */
    uint32_t object, side;
    uint64_t place;
} entry;

typedef struct {
    kiln_context *ctx;
    kiln_viewer_layout *layout;
    entry *entries;
    size_t *starts;    /* per mover: its first entry; and then the end */
    uint32_t *latest;  /* per node: 1 + its latest vertex, or 0 */
    uint32_t *earlier; /* per vertex: 1 + the one before it at its node, or 0 */
} builder;

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return a->mover != b->mover     ? kiln_compare(a->mover, b->mover)
           : a->finish != b->finish ? kiln_compare(a->finish, b->finish)
           : a->object != b->object ? kiln_compare(a->object, b->object)
           : a->place != b->place   ? (a->place < b->place ? -1 : 1)
                                    : kiln_compare(a->side, b->side);
}

/* Fronts before backs, each along a Morton curve through the bounds. */
static uint64_t place_of(const kiln_solution *solution, size_t side)
{
    enum { BITS = 21 };
    const kiln_box bounds = solution->scene->model.inner_bounds;
    const kiln_vec3 cell =
        kiln_scale(kiln_sub(kiln_element_centre(&solution->mesh, side / 2), bounds.low),
                   ((1 << BITS) - 1) / kiln_box_diagonal(bounds));
    const uint64_t x = (uint64_t)kiln_clamp(cell.x, 0, 1 << BITS),
                   y = (uint64_t)kiln_clamp(cell.y, 0, 1 << BITS),
                   z = (uint64_t)kiln_clamp(cell.z, 0, 1 << BITS);
    uint64_t code = side % 2;
    for (int bit = BITS - 1; bit >= 0; bit--)
        code = code << 3 | (x >> bit & 1) << 2 | (y >> bit & 1) << 1 | (z >> bit & 1);
    return code;
}

static bool list_entries(builder *b, kiln_sides sides, const kiln_motion *motion)
{
    const kiln_solution *solution = b->layout->solution;
    const kiln_scene *scene = solution->scene;
    uint32_t *mover_of = NULL;
    bool ok = KILN_NEW(b->ctx, mover_of, scene->model.face_count) &&
              KILN_NEW(b->ctx, b->starts, scene->placed_count + 2);
    bool stands_still = true; /* else what is buried may come to light */
    for (uint32_t i = 0; ok && i < scene->placed_count; i++)
        for (size_t k = 0; kiln_motion_moves(motion, i) && k < scene->placed[i].face_count; k++) {
            mover_of[scene->placed[i].first_face + k] = 1 + i;
            stands_still = false;
        }
    size_t count = 0;
    for (uint32_t side = 0; ok && side < 2 * solution->mesh.element_count; side++) {
        const uint32_t mover = mover_of[solution->mesh.elements[side / 2].face];
        const kiln_face *face = kiln_side_face(solution, side);
        const bool is_sheet =
            kiln_face_glass(scene, (size_t)(face - scene->model.faces)) == KILN_GLASS_SHEET;
        const kiln_sides wanted = mover || is_sheet ? KILN_SIDES_BOTH : sides;
        if (stands_still ? !kiln_side_is_exported(solution, b->layout->disguise, wanted, side)
                         : !kiln_side_is_shown(solution, wanted, side))
            continue;
        const entry item = {mover, 2 * face->material + kiln_side_emits(solution, side),
                            face->object, side, place_of(solution, side)};
        ok = KILN_PUSH(b->ctx, b->entries, count, item);
        b->starts[mover + 1]++;
    }
    kiln_free(mover_of);
    if (!ok || !count)
        return ok && kiln_fail(b->ctx, KILN_ERR_INPUT, "there is no face to export");
    for (size_t mover = 0; mover <= scene->placed_count; mover++)
        b->starts[mover + 1] += b->starts[mover];
    qsort(b->entries, count, sizeof *b->entries, compare_entries);
    return KILN_NEW(b->ctx, b->layout->sides, count) &&
           KILN_NEW(b->ctx, b->layout->corners, 3 * count);
}

/* An instance that moves may lend its vertices to one with a texture. */
static bool needs_uv(const kiln_scene *scene, const entry *item)
{
    const kiln_material *material = &scene->materials[item->finish / 2];
    return item->mover || material->albedo_map.texture || material->emission_map.texture ||
           material->opacity_map.texture;
}

/* For a spot at a corner: the node whose light it shows, and the one behind it. */
static uint64_t shown_nodes_at(const kiln_viewer_layout *layout, kiln_spot spot)
{
    const size_t corner = 3 * (size_t)spot.side + (size_t)(spot.at.u + 2 * spot.at.v);
    return (uint64_t)kiln_node_behind(layout->solution, corner) << 32 |
           layout->disguise->nodes[corner];
}

/* Only the vertices from `oldest` on, which have the entry's part and object, are reused. */
static bool find_vertex(builder *b, const entry *item, int corner, size_t oldest, uint32_t *index)
{
    enum { MOST_COMPARED = 16 };
    kiln_viewer_layout *layout = b->layout;
    const kiln_solution *solution = layout->solution;
    const kiln_element *element = &solution->mesh.elements[item->side / 2];
    const kiln_uv uv =
        needs_uv(solution->scene, item)
            ? kiln_face_uv(&solution->scene->model, element->face, element->at[corner])
            : (kiln_uv){0, 0};
    const kiln_spot spot = {item->side, {corner == 1, corner == 2}};
    const kiln_rgb color = kiln_spot_color(solution, spot);
    uint32_t *latest = &b->latest[solution->nodes[3 * (size_t)item->side + corner]];
    for (uint32_t next = *latest, n = 0; next > oldest && n < MOST_COMPARED;
         next = b->earlier[*index], n++) {
        *index = next - 1;
        const kiln_spot there = layout->spots[layout->spot_count - (layout->vertex_count - *index)];
        if (shown_nodes_at(layout, there) == shown_nodes_at(layout, spot) &&
            kiln_vertex_uvs_agree(layout->vertices[*index].uv, uv) &&
            kiln_vertex_colors_agree(kiln_spot_color(solution, there), color))
            return true;
    }
    if (!KILN_RESERVE(b->ctx, layout->vertices, layout->vertex_count + 1) ||
        !KILN_RESERVE(b->ctx, b->earlier, layout->vertex_count + 1) ||
        !KILN_RESERVE(b->ctx, layout->spots, layout->spot_count + 1))
        return false;
    *index = (uint32_t)layout->vertex_count++;
    layout->vertices[*index] = (kiln_viewer_vertex){element->vertex[corner], element->face, uv};
    layout->spots[layout->spot_count++] = spot;
    b->earlier[*index] = *latest;
    *latest = *index + 1;
    return true;
}

static bool add_part(builder *b, const entry *begin, const entry *end)
{
    kiln_viewer_layout *layout = b->layout;
    kiln_part part = {.material = begin->finish / 2,
                      .emits = begin->finish % 2,
                      .instance = begin->mover - 1,
                      .owner = begin->mover - 1,
                      .first_vertex = (uint32_t)layout->vertex_count,
                      .first_spot = (uint32_t)layout->spot_count,
                      .first_triangle = (uint32_t)layout->triangle_count,
                      .triangle_count = (uint32_t)(end - begin)};
    size_t oldest = layout->vertex_count;
    for (const entry *item = begin; item < end; item++) {
        if (item > begin && item->object != item[-1].object)
            oldest = layout->vertex_count;
        uint32_t *corners = &layout->corners[3 * layout->triangle_count];
        layout->sides[layout->triangle_count++] = item->side;
        for (int i = 0; i < 3; i++) {
            if (!find_vertex(b, item, item->side % 2 ? 2 - i : i, oldest, &corners[i]))
                return false;
            corners[i] -= part.first_vertex;
        }
    }
    part.vertex_count = (uint32_t)layout->vertex_count - part.first_vertex;
    return KILN_PUSH(b->ctx, layout->parts, layout->part_count, part) && kiln_still_wanted(b->ctx);
}

static bool add_parts(builder *b, size_t mover)
{
    const entry *begin = b->entries + b->starts[mover], *last = b->entries + b->starts[mover + 1];
    for (const entry *end = begin; begin < last; begin = end) {
        while (end < last && end->finish == begin->finish)
            end++;
        if (!add_part(b, begin, end))
            return false;
    }
    return true;
}

static bool try_sharing(builder *b, kiln_part_range lender, uint32_t instance, bool *shared)
{
    const size_t first = b->starts[1 + instance], count = b->starts[2 + instance] - first;
    uint32_t *sides;
    if (!KILN_NEW(b->ctx, sides, count))
        return false;
    for (size_t i = 0; i < count; i++)
        sides[i] = b->entries[first + i].side;
    const bool ok =
        kiln_viewer_layout_share(b->ctx, b->layout, lender, instance, sides, count, shared);
    kiln_free(sides);
    return ok;
}

/* Of the instances of one source, the one with the finest mesh comes first and lends it. */
static bool add_movers(builder *b)
{
    const kiln_scene *scene = b->layout->solution->scene;
    float *sizes = NULL;
    kiln_part_range *lenders = NULL;
    uint32_t *order = NULL;
    size_t count = 0, sources = 0;
    bool ok = KILN_NEW(b->ctx, sizes, scene->placed_count);
    for (size_t i = 0; ok && i < scene->placed_count; i++) {
        sizes[i] = (float)(b->starts[i + 2] - b->starts[i + 1]);
        if (sizes[i] > 0 && scene->placed[i].source >= sources)
            sources = (size_t)scene->placed[i].source + 1;
    }
    ok = ok && KILN_NEW(b->ctx, lenders, sources) &&
         (order = kiln_rank(b->ctx, sizes, scene->placed_count, &count));
    for (size_t i = 0; ok && i < count; i++) {
        kiln_part_range *lender = &lenders[scene->placed[order[i]].source];
        const size_t first = b->layout->part_count;
        bool shared = false;
        ok = (!lender->end || try_sharing(b, *lender, order[i], &shared)) &&
             (shared || add_parts(b, 1 + (size_t)order[i]));
        if (!lender->end)
            *lender = (kiln_part_range){first, b->layout->part_count};
    }
    kiln_free(order);
    kiln_free(lenders);
    kiln_free(sizes);
    return ok;
}

static void place_backlights(kiln_viewer_layout *layout)
{
    layout->light_count = layout->spot_count;
    for (kiln_part *part = layout->parts; part < layout->parts + layout->part_count; part++)
        if (kiln_material_is_shade(&layout->solution->scene->materials[part->material])) {
            part->first_backlight = (uint32_t)layout->light_count;
            layout->light_count += part->vertex_count;
        }
}

bool kiln_viewer_layout_make(kiln_context *ctx, const kiln_solution *solution,
                             const kiln_disguise *disguise, kiln_sides sides,
                             const kiln_motion *motion, kiln_viewer_layout *layout)
{
    *layout = (kiln_viewer_layout){.solution = solution, .disguise = disguise};
    builder b = {.ctx = ctx, .layout = layout};
    const bool ok = list_entries(&b, sides, motion) &&
                    KILN_NEW(ctx, b.latest, solution->node_count) && add_parts(&b, 0) &&
                    add_movers(&b);
    if (ok)
        place_backlights(layout);
    kiln_free(b.earlier);
    kiln_free(b.latest);
    kiln_free(b.starts);
    kiln_free(b.entries);
    return ok;
}

void kiln_viewer_layout_free(kiln_viewer_layout *layout)
{
    kiln_free(layout->parts);
    kiln_free(layout->sides);
    kiln_free(layout->corners);
    kiln_free(layout->spots);
    kiln_free(layout->vertices);
}
