#include "solver/lightmap/uncut.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/atlas/flat.h"
#include "solution/lit_mesh.h"
#include "solver/lightmap/pieces.h"
#include "solver/vertices/hidden.h"
#include "solver/vertices/rims.h"

#define FRONT_FAVOUR 1.5 /* where both sides are seen, the back must matter this much more */
#define ON_EDGE 1e-5f    /* a barycentric weight */

/* How much the solution's pieces matter on one side of a chart. */
static double weigh_chart(const kiln_lightmap *lightmap, size_t chart, size_t back)
{
    const kiln_solution *solution = lightmap->solution;
    const kiln_buckets *sides = &lightmap->atlas.sides, *pieces = &lightmap->pieces;
    double sum = 0;
    for (uint32_t i = sides->first[chart]; i < sides->first[chart + 1]; i++) {
        const size_t element = sides->items[i] / 2;
        for (uint32_t k = pieces->first[element]; k < pieces->first[element + 1]; k++) {
            const size_t side = kiln_piece_side(lightmap, 2 * element + back, pieces->items[k]);
            if (kiln_side_is_shown(solution, KILN_SIDES_SHEETS, side))
                sum += kiln_element_area(&solution->mesh, side / 2) *
                       (1e-6 + (solution->importance ? solution->importance[side] : 1));
        }
    }
    return sum;
}

bool kiln_uncut_choose_sides(kiln_context *ctx, kiln_lightmap *lightmap)
{
    const kiln_scene *scene = kiln_solved_scene(lightmap->solution);
    const kiln_buckets *sides = &lightmap->atlas.sides;
    if (!KILN_NEW(ctx, lightmap->is_turned, lightmap->mesh.element_count))
        return false;
    for (size_t chart = 0; chart < lightmap->atlas.chart_count; chart++) {
        if (weigh_chart(lightmap, chart, 1) <= FRONT_FAVOUR * weigh_chart(lightmap, chart, 0))
            continue;
        for (uint32_t i = sides->first[chart]; i < sides->first[chart + 1]; i++) {
            const size_t element = sides->items[i] / 2;
            const kiln_face *face = &scene->model.faces[lightmap->mesh.elements[element].face];
            lightmap->is_turned[element] = scene->document->is_double_sided[face->material];
        }
    }
    return true;
}

typedef struct {
    kiln_texel_buffer buffer; /* first, so that a visitor can find the rest */
    uint32_t *adjacency;      /* of the solution */
    bool *is_buried, *is_in_sight;
    /* Per texel, a bit for each eighth of a turn in which the foot of a wall runs through it, with
     * the surface on its left. A chart's border runs one way only, and a wall on it both ways. */
    uint8_t *headings;
} wall_finder;

static bool is_wall(const wall_finder *f, uint32_t side_half)
{
    const kiln_mesh *mesh = &f->buffer.lightmap->solution->mesh;
    const uint32_t other = f->adjacency[side_half];
    return other == KILN_NONE ||
           kiln_dot(kiln_side_normal(mesh, side_half / 3), kiln_side_normal(mesh, other / 3)) < 0.5;
}

static void draw_wall(const wall_finder *f, uint32_t chart, kiln_uv from, kiln_uv to)
{
    const kiln_atlas *atlas = &f->buffer.lightmap->atlas;
    const size_t page = atlas->page_of[chart] * kiln_atlas_page_texels(atlas);
    /* Most walls run along an axis, which must not be where one eighth ends. */
    const int eighth = (int)(atan2f(to.v - from.v, to.u - from.u) * 4 / KILN_PI + 8.4) % 8;
    const kiln_uv line[3] = {from, to, to};
    for (int y = (int)kiln_max(fminf(from.v, to.v), 0);
         y < atlas->size && y <= (int)fmaxf(from.v, to.v); y++) {
        double span[2];
        if (!kiln_flat_span(line, y, y + 1, span))
            continue;
        for (int x = (int)kiln_max(span[0], 0); x < atlas->size && x <= span[1]; x++) {
            const size_t texel = page + (size_t)y * (size_t)atlas->size + (size_t)x;
            if (atlas->owners[texel] == chart)
                f->headings[texel] |= (uint8_t)(1 << eighth);
        }
    }
}

/* Edge i of an element lies opposite its corner i + 2. */
static bool is_on_edge(kiln_uv at, uint32_t edge)
{
    return (edge == 0 ? at.v : edge == 1 ? 1 - at.u - at.v : at.u) < ON_EDGE;
}

static void trace_piece(const kiln_texel_buffer *buffer, const kiln_atlas_piece *piece)
{
    const wall_finder *f = (const wall_finder *)buffer;
    const double area = kiln_flat_area(piece->texels);
    f->is_in_sight[piece->chart] |= !f->is_buried[piece->side];
    for (uint32_t edge = 0; fabs(area) > 1e-6 && edge < 3; edge++)
        for (int i = is_wall(f, 3 * piece->side + edge) ? 0 : 3; i < 3; i++) {
            const int from = area > 0 ? i : (i + 1) % 3, to = area > 0 ? (i + 1) % 3 : i;
            if (is_on_edge(piece->at[from], edge) && is_on_edge(piece->at[to], edge))
                draw_wall(f, piece->chart, piece->texels[from], piece->texels[to]);
        }
}

static void trace_charts(void *user, size_t begin, size_t end)
{
    const wall_finder *f = user;
    const kiln_buckets *sides = &f->buffer.lightmap->atlas.sides;
    for (uint32_t i = sides->first[begin]; i < sides->first[end]; i++)
        kiln_atlas_pieces_visit(&f->buffer, sides->items[i], trace_piece);
}

/* A dark face that lies back to back with another is in no export, and so has no sight. */
static bool find_buried(kiln_context *ctx, const kiln_solution *solution, bool *is_buried)
{
    float *brightness = kiln_sides_brightness(ctx, solution);
    uint8_t *sights = brightness ? kiln_sights_find(ctx, solution, brightness) : NULL;
    for (size_t side = 0; sights && side < 2 * solution->mesh.element_count; side++)
        is_buried[side] = sights[side] == KILN_SIGHT_NONE
                              ? solution->mesh.elements[side / 2].twin != KILN_NONE
                              : sights[side] != KILN_SIGHT_OPEN;
    const bool ok = sights != NULL;
    kiln_free(sights);
    kiln_free(brightness);
    return ok;
}

bool kiln_uncut_find_walls(kiln_context *ctx, kiln_lightmap *lightmap)
{
    const kiln_solution *solution = lightmap->solution;
    const kiln_atlas *atlas = &lightmap->atlas;
    const size_t texel_count = atlas->page_count * kiln_atlas_page_texels(atlas);
    wall_finder f = {{.lightmap = lightmap},
                     .adjacency = kiln_adjacency_find(ctx, &solution->mesh)};
    const bool ok = f.adjacency && KILN_NEW(ctx, f.is_buried, 2 * solution->mesh.element_count) &&
                    KILN_NEW(ctx, f.is_in_sight, atlas->chart_count) &&
                    KILN_NEW(ctx, f.headings, texel_count) &&
                    find_buried(ctx, solution, f.is_buried) &&
                    kiln_parallel_aside(ctx, atlas->chart_count, 16, trace_charts, &f);
    for (size_t i = 0; ok && i < texel_count; i++)
        f.headings[i] = f.headings[i] & f.headings[i] >> 4 ? KILN_WALL_ACROSS
                        : f.headings[i]                    ? KILN_WALL_BESIDE
                                                           : KILN_WALL_NONE;
    lightmap->walls = f.headings;
    lightmap->is_buried = f.is_buried;
    lightmap->is_in_sight = f.is_in_sight;
    kiln_free(f.adjacency);
    return ok;
}
