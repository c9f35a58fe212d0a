#include "tests/support/drafts.h"

#include "base/sets.h"
#include "mesh/origin.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <string.h>

static const kiln_material_role roles[DRAFT_MATERIALS] = {
    [LAMP] = {.emits = true}, [GLASS] = {.transmits = true}, [HIDDEN] = {.hidden = true}};

double draft_random(draft *d, double low, double high)
{
    d->random = d->random * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (double)(d->random >> 11) / 0x1p53;
}

static kiln_vec3 random_vector(draft *d, double reach)
{
    const double x = draft_random(d, -reach, reach), y = draft_random(d, -reach, reach);
    return (kiln_vec3){x, y, draft_random(d, -reach, reach)};
}

kiln_frame draft_random_frame(draft *d)
{
    const kiln_vec3 z = kiln_unit(random_vector(d, 1));
    const kiln_vec3 x = kiln_unit(kiln_cross(random_vector(d, 1), z));
    return (kiln_frame){x, kiln_cross(z, x), z};
}

draft draft_open(kiln_context *ctx, unsigned seed)
{
    draft d = {.ctx = ctx,
               .options = {.roles = roles, .max_elements = SIZE_MAX},
               .turn = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
               .scale = 1,
               .random = seed * 0x9E3779B97F4A7C15u};
    if (seed > 0) {
        d.turn = draft_random_frame(&d);
        d.scale = pow(10, draft_random(&d, 0, 3));
        d.offset = random_vector(&d, 1000 * d.scale);
        d.rounds = true;
    }
    assert_true(KILN_NEW(ctx, d.model.names, DRAFT_OBJECTS));
    for (; d.model.name_count < DRAFT_OBJECTS; d.model.name_count++) {
        char name[32];
        snprintf(name, sizeof name, "object%zu", d.model.name_count);
        d.model.names[d.model.name_count] = kiln_copy_text(ctx, name);
    }
    return d;
}

void draft_close(draft *d)
{
    kiln_edges_free(&d->edges);
    kiln_mesh_free(&d->mesh);
    kiln_model_free(&d->model);
}

uint32_t draft_point(draft *d, kiln_vec3 point)
{
    kiln_vec3 p = kiln_add_scaled(d->offset, kiln_from_frame(&d->turn, point), d->scale);
    if (d->rounds)
        p = (kiln_vec3){round(p.x * 1e6) / 1e6, round(p.y * 1e6) / 1e6, round(p.z * 1e6) / 1e6};
    assert_true(KILN_RESERVE(d->ctx, d->model.positions, d->model.position_count + 1));
    d->model.positions[d->model.position_count] = p;
    return (uint32_t)d->model.position_count++;
}

void draft_face(draft *d, uint32_t a, uint32_t b, uint32_t c)
{
    const uint32_t face = (uint32_t)d->model.face_count++, object = d->object % DRAFT_OBJECTS;
    assert_true(KILN_RESERVE(d->ctx, d->model.faces, face + 1));
    d->model.faces[face] = (kiln_face){{a, b, c},
                                       {KILN_NONE, KILN_NONE, KILN_NONE},
                                       {KILN_NONE, KILN_NONE, KILN_NONE},
                                       d->material,
                                       object,
                                       object,
                                       face};
}

void draft_triangle(draft *d, kiln_vec3 a, kiln_vec3 b, kiln_vec3 c)
{
    const uint32_t first = draft_point(d, a);
    draft_point(d, b);
    draft_point(d, c);
    draft_face(d, first, first + 1, first + 2);
}

void draft_sheet(draft *d, kiln_vec3 corner, kiln_vec3 u, kiln_vec3 v, int cells)
{
    const uint32_t row = cells + 1;
    for (int j = 0; j <= cells; j++)
        for (int i = 0; i <= cells; i++) {
            const kiln_vec3 start = kiln_add_scaled(corner, v, (double)j / cells);
            const uint32_t last = draft_point(d, kiln_add_scaled(start, u, (double)i / cells));
            if (i > 0 && j > 0) {
                draft_face(d, last - row - 1, last - row, last);
                draft_face(d, last - row - 1, last, last - 1);
            }
        }
    d->object++;
}

void draft_floor(draft *d, double x, double y, double z, double width, double depth, int cells)
{
    draft_sheet(d, (kiln_vec3){x, y, z}, (kiln_vec3){0, 0, depth}, (kiln_vec3){width, 0, 0}, cells);
}

void draft_box(draft *d, kiln_vec3 corner, kiln_vec3 u, kiln_vec3 v, kiln_vec3 w)
{
    static const uint32_t quads[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const kiln_frame frame = {u, v, w};
    const uint32_t first = (uint32_t)d->model.position_count;
    for (int i = 0; i < 8; i++) {
        const kiln_vec3 local = {i & 1, i >> 1 & 1, i >> 2};
        draft_point(d, kiln_add(corner, kiln_from_frame(&frame, local)));
    }
    for (int i = 0; i < 6; i++)
        for (int j = 1; j < 3; j++)
            draft_face(d, first + quads[i][0], first + quads[i][j], first + quads[i][j + 1]);
    d->object++;
}

void draft_flip(draft *d, size_t face)
{
    uint32_t *position = d->model.faces[face].position;
    const uint32_t second = position[1];
    position[1] = position[2];
    position[2] = second;
}

void draft_give_normal(draft *d, size_t face, kiln_vec3 normal)
{
    assert_true(KILN_RESERVE(d->ctx, d->model.normals, d->model.normal_count + 1));
    for (int i = 0; i < 3; i++)
        d->model.faces[face].normal[i] = (uint32_t)d->model.normal_count;
    d->model.normals[d->model.normal_count++] = kiln_from_frame(&d->turn, normal);
}

/* It has an area, lies where its barycentrics say, and is wound as they are. */
static void check_element(const draft *d, size_t e)
{
    const kiln_element *element = &d->mesh.elements[e];
    const kiln_uv *at = element->at;
    const double tolerance = KILN_COINCIDENT * kiln_box_diagonal(d->model.bounds);
    kiln_vec3 face[3], placed[3];
    kiln_face_corners(&d->model, element->face, face);
    for (int i = 0; i < 3; i++) {
        placed[i] = kiln_interpolate(face, at[i]);
        assert_near(kiln_distance(placed[i], d->mesh.positions[element->vertex[i]]), 0,
                    6 * tolerance);
        assert_true(at[i].u > -1e-5 && at[i].v > -1e-5 && at[i].u + at[i].v < 1 + 1e-5);
    }
    assert_true(kiln_element_area(&d->mesh, e) > 0);
    /* Stitching may move a corner by twice the tolerance, so only wider elements can tell. */
    const double perimeter = kiln_distance(placed[0], placed[1]) +
                             kiln_distance(placed[1], placed[2]) +
                             kiln_distance(placed[2], placed[0]);
    if (kiln_length(kiln_area_normal(placed)) > tolerance * perimeter)
        assert_true(kiln_dot(kiln_area_normal(placed), kiln_element_area_normal(&d->mesh, e)) > 0);
}

void draft_repair(draft *d)
{
    kiln_edges_free(&d->edges);
    kiln_mesh_free(&d->mesh);
    kiln_model_recentre(&d->model);
    d->first_note = d->ctx->note_count;
    assert_true(kiln_repair(d->ctx, &d->model, &d->options, &d->mesh));
    assert_true(kiln_edges_find(d->ctx, &d->mesh, &d->edges));
    bool *used = kiln_alloc(d->ctx, d->mesh.vertex_count, sizeof *used);
    for (size_t e = 0; e < d->mesh.element_count; e++) {
        check_element(d, e);
        for (int i = 0; i < 3; i++)
            used[d->mesh.elements[e].vertex[i]] = true;
    }
    assert_null(memchr(used, false, d->mesh.vertex_count));
    kiln_free(used);
}

const char *draft_note(const draft *d, const char *code)
{
    const char *text = NULL;
    for (size_t i = d->first_note; i < d->ctx->note_count; i++)
        if (!code || strcmp(d->ctx->notes[i].code, code) == 0) {
            assert_true(!code || !text);
            text = d->ctx->notes[i].text;
        }
    return text;
}

static kiln_vec3 moved_back(const draft *d, kiln_vec3 point)
{
    const kiln_vec3 offset = kiln_add(point, kiln_sub(d->model.origin, d->offset));
    return kiln_scale(kiln_to_frame(&d->turn, offset), 1 / d->scale);
}

kiln_vec3 draft_vertex(const draft *d, uint32_t vertex)
{
    return moved_back(d, d->mesh.positions[vertex]);
}

kiln_vec3 draft_centre(const draft *d, size_t element)
{
    return moved_back(d, kiln_element_centre(&d->mesh, element));
}

kiln_vec3 draft_normal(const draft *d, size_t element)
{
    return kiln_to_frame(&d->turn, kiln_side_normal(&d->mesh, 2 * element));
}

double draft_element_area(const draft *d, size_t element)
{
    return kiln_element_area(&d->mesh, element) / (d->scale * d->scale);
}

static uint32_t object_of(const draft *d, size_t element)
{
    return d->model.faces[d->mesh.elements[element].face].object;
}

static bool belongs(const draft *d, size_t element, uint32_t object)
{
    return object == KILN_NONE || object_of(d, element) == object;
}

double draft_area(const draft *d, uint32_t object)
{
    double area = 0;
    for (size_t e = 0; e < d->mesh.element_count; e++)
        area += belongs(d, e, object) ? draft_element_area(d, e) : 0;
    return area;
}

double draft_twinned_area(const draft *d, uint32_t object)
{
    double area = 0;
    for (size_t e = 0; e < d->mesh.element_count; e++)
        if (belongs(d, e, object) && d->mesh.elements[e].twin != KILN_NONE)
            area += draft_element_area(d, e);
    return area;
}

static double half_length(const draft *d, size_t half)
{
    return kiln_distance(draft_vertex(d, kiln_half_from(&d->mesh, half)),
                         draft_vertex(d, kiln_half_to(&d->mesh, half)));
}

static bool is_walled(const draft *d, size_t half, int side)
{
    return d->mesh.elements[half / 3].walled[side] >> half % 3 & 1;
}

double draft_walled_length(const draft *d, uint32_t object, int side)
{
    double length = 0;
    for (size_t half = 0; half < 3 * d->mesh.element_count; half++)
        if (belongs(d, half / 3, object) && is_walled(d, half, side))
            length += half_length(d, half);
    return length;
}

double draft_open_length(const draft *d)
{
    double length = 0;
    for (size_t edge = 0; edge < d->edges.count; edge++)
        if (d->edges.first[edge + 1] - d->edges.first[edge] == 1)
            length += half_length(d, d->edges.halves[d->edges.first[edge]]);
    return length;
}

uint32_t *draft_flood(const draft *d, int side)
{
    uint32_t *regions = kiln_sets_new(d->ctx, d->mesh.element_count);
    for (size_t edge = 0; edge < d->edges.count; edge++) {
        const uint32_t *halves = &d->edges.halves[d->edges.first[edge]];
        if (d->edges.first[edge + 1] - d->edges.first[edge] == 2 &&
            object_of(d, halves[0] / 3) == object_of(d, halves[1] / 3) &&
            !(is_walled(d, halves[0], side) && is_walled(d, halves[1], side)))
            kiln_sets_join(regions, halves[0] / 3, halves[1] / 3);
    }
    for (uint32_t e = 0; e < d->mesh.element_count; e++)
        regions[e] = kiln_sets_root(regions, e);
    return regions;
}
