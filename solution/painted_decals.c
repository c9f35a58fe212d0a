/* Longest-edge bisection. Whether an edge is split depends on that edge alone, so the triangles on
 * both sides of it agree. */
#include "solution/painted_decals.h"

#include "base/hash.h"
#include "mesh/repair/cover.h"
#include "scene/decals.h"

/* A decal's triangle is resolved into about FINEST cells each way, or fewer if that would make over
 * PLANNED triangles in all. Slivers of the backing take more, up to MOST_MIDPOINTS. */
enum { FINEST = 40, PLANNED = 200000, MOST_MIDPOINTS = 1 << 18, MOST_TRIES = 256 };

typedef struct {
    kiln_context *ctx;
    const kiln_solution *solution;
    const kiln_model *model;
    kiln_lit_mesh *lit;
    double cells;          /* each way */
    uint32_t *side_of;     /* per vertex: 1 + a side of a backing that it is on, or 0 */
    size_t first_midpoint; /* vertex */
    uint64_t *edges;       /* per midpoint: its ends, the lower in the high half */
    kiln_hash_table table; /* of the midpoints, by their edge */
    uint32_t side;         /* at hand */
} painter;

static kiln_vec3 position_of(const painter *p, uint32_t vertex)
{
    return kiln_sub(kiln_vec3_from(p->lit->vertices[vertex].position), p->model->origin);
}

/* The longest edge that resolves a decal. A thin stripe gets only so many along its length. */
static double cell_of(const painter *p, const kiln_vec3 corners[3])
{
    return kiln_max(2 * sqrt(kiln_length(kiln_area_normal(corners))),
                    kiln_longest_edge(corners) / 16) /
           p->cells;
}

typedef struct {
    const painter *p;
    kiln_vec3 middle, normal;
    double length;
    int tries;
    bool is_too_long;
} edge_test;

/* No point of a triangle is farther from the middle of its longest edge than that is long. */
static bool try_decal(void *user, uint32_t face)
{
    edge_test *t = user;
    kiln_vec3 corners[3];
    kiln_face_corners(t->p->model, face, corners);
    const double height = kiln_dot(kiln_sub(corners[0], t->middle), t->normal);
    const kiln_edge_functions outline = kiln_edge_functions_of(corners, kiln_area_normal(corners));
    t->is_too_long = kiln_dot(kiln_unit(kiln_decal_shift(t->p->model, face)), t->normal) > 0.99 &&
                     fabs(height) <= t->p->model->stacking[face].clearance &&
                     t->length > cell_of(t->p, corners) &&
                     kiln_depth_in(&outline, t->middle) > -t->length;
    return !t->is_too_long && ++t->tries < MOST_TRIES;
}

/* Its length if it is to be split, else 0. */
static double excess_of(const painter *p, uint32_t from, uint32_t to)
{
    const kiln_vec3 a = position_of(p, from), b = position_of(p, to);
    edge_test t = {p, kiln_scale(kiln_add(a, b), 0.5),
                   kiln_side_normal(&p->solution->mesh, p->side), .length = kiln_distance(a, b)};
    const double level = kiln_dot(t.normal, t.middle);
    const kiln_region region = {
        kiln_box_grown((kiln_box){t.middle, t.middle}, t.length), {{t.normal, level, level}}, 1, 0};
    kiln_box_tree_search(&p->solution->scene->stacked, &region, try_decal, &t);
    return t.is_too_long ? t.length : 0;
}

static kiln_lit_vertex halfway(kiln_lit_vertex a, const kiln_lit_vertex *b)
{
    const kiln_vec3 normal = kiln_unit((kiln_vec3){
        a.normal[0] + b->normal[0], a.normal[1] + b->normal[1], a.normal[2] + b->normal[2]});
    for (int k = 0; k < 3; k++) {
        a.position[k] = (a.position[k] + b->position[k]) / 2;
        a.normal[k] = (float)kiln_component(normal, k);
        a.light[k] = (a.light[k] + b->light[k]) / 2;
        a.radiance[k] = (a.radiance[k] + b->radiance[k]) / 2;
        a.color[k] = (a.color[k] + b->color[k]) / 2;
    }
    for (int k = 0; k < 2; k++)
        a.uv[k] = (a.uv[k] + b->uv[k]) / 2;
    return a;
}

/* KILN_NONE if there may be no more. */
static uint32_t midpoint_of(painter *p, uint32_t a, uint32_t b)
{
    kiln_lit_mesh *lit = p->lit;
    const uint64_t edge = a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
    uint32_t *slot = kiln_hash_first(&p->table, edge);
    while (*slot != KILN_NONE && p->edges[*slot - p->first_midpoint] != edge)
        slot = kiln_hash_next(&p->table, slot);
    const size_t made = lit->vertex_count - p->first_midpoint;
    if (*slot != KILN_NONE || made == MOST_MIDPOINTS || !KILN_RESERVE(p->ctx, p->edges, made + 1) ||
        !KILN_RESERVE(p->ctx, lit->vertices, lit->vertex_count + 1) ||
        !KILN_RESERVE(p->ctx, p->side_of, lit->vertex_count + 1))
        return *slot;
    p->edges[made] = edge;
    p->side_of[lit->vertex_count] = 0;
    lit->vertices[lit->vertex_count] = halfway(lit->vertices[a], &lit->vertices[b]);
    return *slot = (uint32_t)lit->vertex_count++;
}

static bool keep(painter *p, kiln_lit_triangle triangle)
{
    if (!KILN_RESERVE(p->ctx, p->lit->triangles, p->lit->triangle_count + 1))
        return false;
    p->lit->triangles[p->lit->triangle_count++] = triangle;
    return p->lit->triangle_count % 16384 != 0 || kiln_still_wanted(p->ctx);
}

static bool divide(painter *p, kiln_lit_triangle triangle)
{
    const uint32_t *v = triangle.vertex;
    int longest = 0;
    double most = 0;
    for (int i = 0; i < 3; i++) {
        const double excess = excess_of(p, v[i], v[(i + 1) % 3]);
        longest = excess > most ? i : longest;
        most = kiln_max(excess, most);
        p->side_of[v[i]] = 1 + p->side;
    }
    const uint32_t middle = most > 0 ? midpoint_of(p, v[longest], v[(longest + 1) % 3]) : KILN_NONE;
    if (middle == KILN_NONE)
        return p->ctx->status == KILN_OK && keep(p, triangle);
    kiln_lit_triangle halves[2] = {triangle, triangle};
    halves[0].vertex[(longest + 1) % 3] = halves[1].vertex[longest] = middle;
    return divide(p, halves[0]) && divide(p, halves[1]);
}

static bool is_backed(const painter *p, size_t element)
{
    const kiln_mesh *mesh = &p->solution->mesh;
    const uint32_t face = mesh->elements[element].face;
    const kiln_vec3 down = kiln_scale(kiln_unit(kiln_decal_shift(p->model, face)), -1);
    return kiln_covers_at(p->solution->scene, face, kiln_element_centre(mesh, element), down)
               .at_level[0]
               .face != KILN_NONE;
}

static bool take_triangle(painter *p, kiln_lit_triangle triangle)
{
    const uint32_t face = p->solution->mesh.elements[p->side / 2].face;
    if (kiln_face_is_decal(p->model, face))
        return is_backed(p, p->side / 2) || keep(p, triangle);
    return kiln_face_is_stacked(p->model, face) ? divide(p, triangle) : keep(p, triangle);
}

static void paint_vertex(const painter *p, uint32_t vertex, size_t side)
{
    const kiln_scene *scene = p->solution->scene;
    const kiln_mesh *mesh = &p->solution->mesh;
    kiln_lit_vertex *v = &p->lit->vertices[vertex];
    const kiln_covers covers = kiln_covers_at(scene, mesh->elements[side / 2].face,
                                              position_of(p, vertex), kiln_side_normal(mesh, side));
    kiln_rgb radiance = kiln_rgb_of(v->radiance);
    for (int level = 1; level <= KILN_MOST_DECALS; level++) {
        const uint32_t face = covers.at_level[level].face;
        if (face == KILN_NONE)
            continue;
        const kiln_uv at = covers.at_level[level].at;
        kiln_vec3 corners[3];
        kiln_face_corners(p->model, face, corners);
        const float width = (float)(cell_of(p, corners) / 2 * kiln_face_uv_density(p->model, face));
        const kiln_rgb own =
            kiln_rgb_add(kiln_rgb_mul(kiln_solved_base_color(p->solution, face, at, width),
                                      kiln_rgb_of(v->light)),
                         kiln_material_emission(kiln_face_material(scene, face),
                                                kiln_face_uv(p->model, face, at), width));
        radiance = kiln_rgb_add_scaled(radiance, kiln_rgb_sub(own, radiance),
                                       covers.at_level[level].opacity);
    }
    memcpy(v->radiance, (float[3]){radiance.r, radiance.g, radiance.b}, sizeof v->radiance);
}

/* Those of the decals that were dropped. */
static void drop_unused_vertices(kiln_lit_mesh *lit, uint32_t *renamed)
{
    memset(renamed, 0, lit->vertex_count * sizeof *renamed);
    for (size_t i = 0; i < 3 * lit->triangle_count; i++)
        renamed[lit->triangles[i / 3].vertex[i % 3]] = 1;
    uint32_t used = 0;
    for (size_t vertex = 0; vertex < lit->vertex_count; vertex++)
        if (renamed[vertex]) {
            lit->vertices[used] = lit->vertices[vertex];
            renamed[vertex] = used++;
        }
    lit->vertex_count = used;
    for (size_t i = 0; i < 3 * lit->triangle_count; i++)
        lit->triangles[i / 3].vertex[i % 3] = renamed[lit->triangles[i / 3].vertex[i % 3]];
}

bool kiln_paint_decals(kiln_context *ctx, const kiln_solution *solution,
                       const kiln_disguise *disguise, kiln_sides sides, kiln_lit_mesh *lit)
{
    const kiln_model *model = &solution->scene->model;
    if (!model->stacking)
        return true;
    double decals = 0;
    for (size_t face = 0; face < model->face_count; face++)
        decals += kiln_face_is_decal(model, face);
    painter p = {ctx,
                 solution,
                 model,
                 lit,
                 kiln_clamp(sqrt(PLANNED / (2 * decals)), 1, FINEST),
                 .first_midpoint = lit->vertex_count};
    kiln_lit_triangle *given = lit->triangles;
    lit->triangles = NULL;
    lit->triangle_count = 0;
    bool ok = KILN_NEW(ctx, p.side_of, lit->vertex_count) &&
              kiln_hash_table_reset(ctx, &p.table, MOST_MIDPOINTS);
    for (size_t next = 0; ok && p.side < 2 * solution->mesh.element_count; p.side++)
        ok = !kiln_side_is_exported(solution, disguise, sides, p.side) ||
             take_triangle(&p, given[next++]);
    for (uint32_t vertex = 0; ok && vertex < lit->vertex_count; vertex++)
        if (p.side_of[vertex])
            paint_vertex(&p, vertex, p.side_of[vertex] - 1);
    if (ok)
        drop_unused_vertices(lit, p.side_of);
    kiln_free(p.table.slots);
    kiln_free(p.edges);
    kiln_free(p.side_of);
    kiln_free(given);
    return ok;
}
