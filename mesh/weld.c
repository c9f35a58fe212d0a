#include "mesh/weld.h"

#include "base/memory.h"

/* In reaches. Most points are then too far from their cell's sides to look beyond them. */
enum { CELL_WIDTH = 16 };

typedef struct {
    int64_t x, y, z;
} cell;

static double reach_at(const kiln_welder *welder, kiln_vec3 point)
{
    return welder->reach * kiln_tolerance_at(welder->model, point);
}

/* Each octave of reach has a grid of its own. */
static double width_for(double reach)
{
    return ldexp(CELL_WIDTH, ilogb(reach));
}

/* The odd offset keeps round coordinates off the cells' sides. */
static cell cell_of(kiln_vec3 point, double shift, double width)
{
    const kiln_vec3 at = kiln_scale(point, 1 / width);
    const double offset = 0.37 + shift / width;
    return (cell){(int64_t)floor(at.x + offset), (int64_t)floor(at.y + offset),
                  (int64_t)floor(at.z + offset)};
}

static uint32_t *first_slot(const kiln_welder *welder, cell at)
{
    return kiln_hash_first(&welder->vertices,
                           (uint64_t)at.x + ((uint64_t)at.y << 21) + ((uint64_t)at.z << 42));
}

static void remember(kiln_welder *welder, uint32_t vertex)
{
    const kiln_vec3 point = welder->mesh->positions[vertex];
    uint32_t *slot = first_slot(welder, cell_of(point, 0, width_for(reach_at(welder, point))));
    while (*slot != KILN_NONE)
        slot = kiln_hash_next(&welder->vertices, slot);
    *slot = vertex;
}

bool kiln_welder_open(kiln_context *ctx, const kiln_model *model, kiln_mesh *mesh, double reach,
                      size_t more, kiln_welder *welder)
{
    const size_t most = mesh->vertex_count + more;
    *welder = (kiln_welder){.mesh = mesh, .model = model, .reach = reach};
    if (!kiln_hash_table_reset(ctx, &welder->vertices, most) ||
        !KILN_RESERVE(ctx, mesh->positions, most))
        return false;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        remember(welder, vertex);
    return true;
}

void kiln_welder_close(kiln_welder *welder)
{
    kiln_free(welder->vertices.slots);
    welder->vertices.slots = NULL;
}

static uint32_t lowest_in_cell(const kiln_welder *welder, cell at, kiln_vec3 point, double reach,
                               uint32_t lowest)
{
    for (uint32_t *slot = first_slot(welder, at); *slot != KILN_NONE;
         slot = kiln_hash_next(&welder->vertices, slot))
        if (*slot < lowest && kiln_distance(welder->mesh->positions[*slot], point) <= reach)
            lowest = *slot;
    return lowest;
}

static uint32_t lowest_in_grid(const kiln_welder *welder, double width, kiln_vec3 point,
                               double reach, uint32_t lowest)
{
    const cell low = cell_of(point, -reach, width), high = cell_of(point, reach, width);
    for (int64_t x = low.x; x <= high.x; x++)
        for (int64_t y = low.y; y <= high.y; y++)
            for (int64_t z = low.z; z <= high.z; z++)
                lowest = lowest_in_cell(welder, (cell){x, y, z}, point, reach, lowest);
    return lowest;
}

uint32_t kiln_weld(kiln_welder *welder, kiln_vec3 point)
{
    /* A neighbour's reach differs by far less than a thousandth, yet may be in the next octave. */
    const double reach = reach_at(welder, point);
    const double finer = width_for(0.999 * reach), coarser = width_for(1.001 * reach);
    uint32_t vertex = lowest_in_grid(welder, finer, point, reach, KILN_NONE);
    if (coarser != finer)
        vertex = lowest_in_grid(welder, coarser, point, reach, vertex);
    if (vertex == KILN_NONE) {
        vertex = (uint32_t)welder->mesh->vertex_count++;
        welder->mesh->positions[vertex] = point;
        remember(welder, vertex);
    }
    return vertex;
}

/* `vertex_of` may be NULL. */
static void weld_face(kiln_welder *welder, uint32_t face, uint32_t *vertex_of)
{
    const kiln_model *model = welder->model;
    kiln_element element = {.face = face};
    uint32_t *v = element.vertex;
    for (int i = 0; i < 3; i++) {
        const uint32_t position = model->faces[face].position[i];
        v[i] = vertex_of ? vertex_of[position] : KILN_NONE;
        if (v[i] == KILN_NONE)
            v[i] = kiln_weld(welder, model->positions[position]);
        if (vertex_of)
            vertex_of[position] = v[i];
    }
    if (v[0] != v[1] && v[1] != v[2] && v[2] != v[0])
        welder->mesh->elements[welder->mesh->element_count++] = element;
}

void kiln_weld_face(kiln_welder *welder, uint32_t face)
{
    weld_face(welder, face, NULL);
}

bool kiln_weld_model(kiln_context *ctx, const kiln_model *model, kiln_mesh *mesh,
                     uint32_t *vertex_of)
{
    kiln_welder welder;
    bool ok = kiln_welder_open(ctx, model, mesh, 1, model->position_count, &welder) &&
              KILN_NEW(ctx, mesh->elements, model->face_count);
    if (vertex_of)
        memset(vertex_of, 0xff, model->position_count * sizeof *vertex_of);
    for (uint32_t face = 0; ok && face < model->face_count; face++) {
        weld_face(&welder, face, vertex_of);
        ok = face % 16384 != 0 || kiln_still_wanted(ctx);
    }
    kiln_welder_close(&welder);
    return ok;
}

bool kiln_drop_unused_vertices(kiln_context *ctx, kiln_mesh *mesh)
{
    uint32_t *renamed = NULL;
    if (!KILN_NEW(ctx, renamed, mesh->vertex_count))
        return false;
    for (size_t e = 0; e < mesh->element_count; e++)
        for (int i = 0; i < 3; i++)
            renamed[mesh->elements[e].vertex[i]] = 1;
    uint32_t used = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        if (renamed[vertex]) {
            mesh->positions[used] = mesh->positions[vertex];
            renamed[vertex] = used++;
        }
    mesh->vertex_count = used;
    for (size_t e = 0; e < mesh->element_count; e++)
        for (int i = 0; i < 3; i++)
            mesh->elements[e].vertex[i] = renamed[mesh->elements[e].vertex[i]];
    kiln_free(renamed);
    return true;
}
