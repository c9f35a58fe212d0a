#include "mesh/atlas/charts.h"

#include "base/memory.h"
#include "mesh/atlas/flat.h"
#include "mesh/atlas/walls.h"

/* Cosines of a side against its chart's direction. */
#define STEEPEST 0.6
#define STEEPEST_TRIM 0.15

/* In texels. A trim, such as a bevel, joins its neighbour's chart and shows that one's light. Any
 * wider, and the wrong light is seen as a line along a window's bars. */
#define WIDEST_TRIM (1.0 / 3)
#define FILTER_REACH 3.0 /* points closer than 2 sqrt(2) may read the same texel */

typedef struct {
    kiln_context *ctx;
    const kiln_atlas_request *request;
    kiln_atlas *atlas;
    double texel;
    kiln_buckets across;
    float *trim;    /* per side: how far into a trim it reaches */
    uint32_t *list; /* the sides of the current chart, in the order in which they joined */
    uint32_t *rivals;
    size_t count;
    kiln_vec3 origin;
    kiln_frame frame;
    kiln_box bounds; /* of the chart, in its frame */
    bool is_flat;
} grower;

/* Returns the length of the longest edge, and sets `shortest` to the shortest. */
static double measure_edges(const kiln_mesh *mesh, size_t element, kiln_vec3 *shortest)
{
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, element, corners);
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 edge = kiln_sub(corners[(i + 1) % 3], corners[i]);
        longest = kiln_max(longest, kiln_length(edge));
        if (i == 0 || kiln_length(edge) < kiln_length(*shortest))
            *shortest = edge;
    }
    return longest;
}

/* Lays the side in the chart's plane, and returns the chart's bounds with it. */
static kiln_box project(const grower *g, uint32_t side)
{
    kiln_vec3 corners[3];
    kiln_element_corners(g->request->mesh, side / 2, corners);
    kiln_box bounds = g->bounds;
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 offset = kiln_sub(corners[i], g->origin);
        const kiln_vec3 at = {kiln_dot(offset, g->frame.tangent),
                              kiln_dot(offset, g->frame.bitangent), 0};
        g->atlas->corners[3 * side + i] = (kiln_uv){at.x, at.y};
        bounds = kiln_box_with(bounds, at);
    }
    return bounds;
}

static void join(grower *g, uint32_t side, kiln_box bounds)
{
    g->atlas->chart_of[side] = (uint32_t)g->atlas->chart_count;
    g->list[g->count++] = side;
    g->bounds = bounds;
}

static bool is_across_wall(const grower *g, uint32_t side)
{
    for (uint32_t i = g->across.first[side]; i < g->across.first[side + 1]; i++)
        if (g->atlas->chart_of[g->across.items[i]] == g->atlas->chart_count)
            return true;
    return false;
}

/* At a given density a chart must not outgrow a page. */
static bool fits_page(const grower *g, kiln_box bounds)
{
    const kiln_vec3 extent = kiln_sub(bounds.high, bounds.low);
    const kiln_vec3 before = kiln_sub(g->bounds.high, g->bounds.low);
    const double most = kiln_max(0.9 * g->request->size * g->texel, kiln_max(before.x, before.y));
    return g->request->density == 0 || kiln_max(extent.x, extent.y) <= 1.001 * most;
}

/* The floor of a room must not get the few texels of the vast ground that it is part of. */
static bool outshines_chart(const grower *g, uint32_t side)
{
    const float *needs = g->request->needs;
    return needs[side] > 0.5f && needs[g->list[0]] < 0.05f;
}

static void try_edge(grower *g, uint32_t side_half)
{
    const kiln_atlas_request *request = g->request;
    const uint32_t other = request->adjacency[side_half], side = other / 3;
    if (other == KILN_NONE || g->atlas->chart_of[side] != KILN_NONE ||
        request->kinds[side] != request->kinds[side_half / 3])
        return;
    const kiln_vec3 normal = kiln_side_normal(request->mesh, side);
    const double facing = kiln_dot(normal, g->frame.normal);
    if (facing < STEEPEST_TRIM || is_across_wall(g, side) || outshines_chart(g, side))
        return;
    const bool is_smooth = kiln_edge_is_smooth(request->mesh, request->nodes, side_half, other);
    const bool in_trim = g->trim[side_half / 3] > 0;
    kiln_vec3 shortest;
    const double width = 2 * kiln_element_area(request->mesh, side / 2) /
                         measure_edges(request->mesh, side / 2, &shortest);
    /* It takes two triangles to cross a strip. */
    const bool is_level = facing > (in_trim ? KILN_SHARPEST_CREASE : STEEPEST);
    const double trim = is_smooth && is_level ? 0 : g->trim[side_half / 3] + width / 2;
    if (trim > WIDEST_TRIM * g->texel || (trim > 0 && width > WIDEST_TRIM * g->texel))
        return;
    const kiln_box bounds = project(g, side);
    if (!fits_page(g, bounds))
        return;
    g->trim[side] = (float)trim;
    g->is_flat &= facing > 1 - 1e-9;
    join(g, side, bounds);
}

/* A ramp or a fold may come back over itself. What arrived later is left for another chart. */
static bool shed_overlaps(grower *g)
{
    if (g->is_flat || g->count < 4)
        return true;
    const double depth = kiln_max(1e-3 * g->texel, 1e-6 * kiln_box_diagonal(g->bounds));
    if (!kiln_flat_find_overlaps(g->ctx, g->atlas->corners, g->list, g->count, depth, g->rivals))
        return false;
    for (size_t i = 0; i < g->count; i++)
        if (g->rivals[i] != KILN_NONE)
            g->atlas->chart_of[g->list[i]] = KILN_NONE;
    return true;
}

static bool grow_from(grower *g, uint32_t seed)
{
    const kiln_mesh *mesh = g->request->mesh;
    kiln_vec3 normal = kiln_side_normal(mesh, seed), along;
    measure_edges(mesh, seed / 2, &along);
    along = kiln_unit(along);
    g->frame = (kiln_frame){along, kiln_cross(along, normal), normal}; /* v runs downward */
    g->origin = kiln_element_centre(mesh, seed / 2);
    g->bounds = kiln_box_empty();
    g->count = 0;
    g->is_flat = true;
    g->trim[seed] = 0;
    join(g, seed, project(g, seed));
    for (size_t next = 0; next < g->count; next++)
        for (uint32_t edge = 0; edge < 3; edge++)
            try_edge(g, 3 * g->list[next] + edge);
    const bool ok = shed_overlaps(g);
    return ++g->atlas->chart_count % 1024 ? ok : ok && kiln_still_wanted(g->ctx);
}

/* Large sides go first, so that walls and floors lie square to their charts. */
static uint32_t *order_seeds(kiln_context *ctx, const kiln_atlas_request *request, size_t *count)
{
    const size_t side_count = 2 * request->mesh->element_count;
    float *scores;
    if (!KILN_NEW(ctx, scores, side_count))
        return NULL;
    for (size_t side = 0; side < side_count; side++)
        if (request->kinds[side] != KILN_NONE)
            scores[side] = (float)kiln_max(kiln_element_area(request->mesh, side / 2), 1e-37);
    uint32_t *seeds = kiln_rank(ctx, scores, side_count, count);
    kiln_free(scores);
    return seeds;
}

bool kiln_charts_grow(kiln_context *ctx, const kiln_atlas_request *request, double texel,
                      kiln_atlas *atlas)
{
    const size_t side_count = 2 * request->mesh->element_count;
    grower g = {.ctx = ctx, .request = request, .atlas = atlas, .texel = texel};
    *atlas = (kiln_atlas){.size = request->size};
    size_t count = 0;
    uint32_t *seeds = order_seeds(ctx, request, &count);
    bool ok = seeds && (atlas->chart_of = kiln_indices_new(ctx, side_count)) &&
              KILN_NEW(ctx, atlas->corners, 3 * side_count) && KILN_NEW(ctx, g.trim, side_count) &&
              KILN_NEW(ctx, g.list, count) && KILN_NEW(ctx, g.rivals, count) &&
              kiln_walls_find(ctx, request, FILTER_REACH * texel, &g.across);
    /* A chart sheds only sides that were free, and so come later in the order than its seed. */
    for (size_t i = 0; ok && i < count; i++)
        ok = atlas->chart_of[seeds[i]] != KILN_NONE || grow_from(&g, seeds[i]);
    ok = ok &&
         kiln_buckets_fill(ctx, atlas->chart_of, side_count, atlas->chart_count, &atlas->sides);
    kiln_buckets_free(&g.across);
    kiln_free(g.rivals);
    kiln_free(g.list);
    kiln_free(g.trim);
    kiln_free(seeds);
    return ok;
}
