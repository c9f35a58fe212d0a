/* A subsurface or mask is cut out of its base before anything is integrated. Subtracting its
 * factors afterwards would leave a narrow window frame with the errors of the whole wall. */
#include "io/view3d/surfaces.h"

#include "base/memory.h"

#include <stdio.h>

/* How far a file's rounded coordinates may be off, as a share of a surface's size. */
static const double leeway = 1e-3;

typedef struct {
    kiln_polygons parts; /* what is left of it */
    kiln_polygon whole;
    uint32_t row;
} shape;

typedef struct {
    kiln_context *ctx;
    const char *path;
    const kiln_vs3 *model;
    kiln_vec3 origin;
    shape *shapes;
} gatherer;

static bool refuse(const gatherer *g, size_t index, const char *problem)
{
    return kiln_fail(g->ctx, KILN_ERR_INPUT, "%s:%zu: surface %zu %s", g->path,
                     g->model->surfaces[index].line, index + 1, problem);
}

static double total_area(const kiln_polygons *polygons)
{
    double area = 0;
    for (size_t i = 0; i < polygons->count; i++)
        area += polygons->items[i].area;
    return area;
}

/* The two triangles on the diagonal from corner `from`. Returns false if one is turned over. */
static bool halve(const kiln_polygon *quad, int from, kiln_polygon halves[2])
{
    bool agree = true;
    for (int h = 0; h < 2; h++) {
        halves[h] = (kiln_polygon){.count = 3};
        for (int i = 0; i < 3; i++)
            halves[h].corners[i] = quad->corners[(from + 2 * h + i) % 4];
        if (kiln_polygon_measure(&halves[h]))
            agree &= kiln_dot(halves[h].plane.normal, quad->plane.normal) > 0;
        else
            halves[h].count = 0;
    }
    return agree;
}

/* A quadrilateral may be concave, or a little warped. The two sides of a thin plate list their
 * corners in different orders, yet must get the same diagonal. */
static bool split_quad(const gatherer *g, size_t index)
{
    shape *s = &g->shapes[index];
    const kiln_vec3 *corners = s->whole.corners, askew = {0.21, 0.49, 0.85};
    const kiln_span span = kiln_polygon_span(&s->whole, s->whole.plane);
    if (span.high > leeway * s->whole.radius)
        return refuse(g, index, "is not flat; split it into two triangles");
    const int from = kiln_max(kiln_dot(corners[1], askew), kiln_dot(corners[3], askew)) >
                     kiln_max(kiln_dot(corners[0], askew), kiln_dot(corners[2], askew));
    kiln_polygon halves[2];
    if (!halve(&s->whole, from, halves) && !halve(&s->whole, 1 - from, halves))
        return refuse(g, index, "crosses itself; list its corners in order around it");
    return (!halves[0].count || kiln_polygons_add(g->ctx, &s->parts, &halves[0])) &&
           (!halves[1].count || kiln_polygons_add(g->ctx, &s->parts, &halves[1]));
}

static bool make_shape(const gatherer *g, size_t index)
{
    const kiln_vs3_surface *surface = &g->model->surfaces[index];
    shape *s = &g->shapes[index];
    s->whole.count = surface->corner_count;
    for (int i = 0; i < surface->corner_count; i++)
        s->whole.corners[i] = kiln_sub(surface->corners[i], g->origin);
    if (!kiln_polygon_measure(&s->whole))
        return refuse(g, index, "has no area; its corners lie on one line, or are out of order");
    return surface->corner_count == 4 ? split_quad(g, index)
                                      : kiln_polygons_add(g->ctx, &s->parts, &s->whole);
}

/* This runs before anything is cut out of the surface itself, since a base comes first. */
static bool cut_out_of_base(const gatherer *g, size_t index)
{
    const kiln_vs3_surface *surface = &g->model->surfaces[index];
    const shape *hole = &g->shapes[index];
    shape *base = &g->shapes[surface->base];
    const kiln_span span = kiln_polygon_span(&hole->whole, base->whole.plane);
    if (kiln_max(-span.low, span.high) > leeway * base->whole.radius)
        return refuse(g, index, "does not lie in the plane of its base");
    double removed = 0;
    for (size_t i = 0; i < hole->parts.count; i++)
        if (!kiln_polygons_subtract(g->ctx, &base->parts, &hole->parts.items[i], &removed))
            return false;
    if (g->model->surfaces[surface->base].kind == KILN_VS3_OBSTRUCTION)
        return true;
    if (surface->kind == KILN_VS3_RADIATING &&
        kiln_dot(hole->whole.plane.normal, base->whole.plane.normal) < 0)
        return refuse(g, index, "faces away from its base; list its corners the other way round");
    return removed >= (1 - leeway) * hole->whole.area ||
           refuse(g, index, "reaches outside its base, or overlaps another surface in it");
}

static bool has_own_row(const kiln_vs3_surface *surface, bool per_face)
{
    return (surface->kind == KILN_VS3_RADIATING || surface->kind == KILN_VS3_MASK) &&
           (per_face || surface->combined == KILN_NONE);
}

static bool assign_row(const gatherer *g, size_t index, bool per_face, kiln_surfaces *surfaces)
{
    const kiln_vs3_surface *surface = &g->model->surfaces[index];
    uint32_t *row = &g->shapes[index].row;
    if (has_own_row(surface, per_face)) {
        char number[24];
        snprintf(number, sizeof number, "%zu", index + 1);
        return kiln_surfaces_add(g->ctx, surfaces, surface->name ? surface->name : number, row);
    }
    const bool joins = surface->combined != KILN_NONE && surface->kind != KILN_VS3_NULL;
    *row = joins ? g->shapes[surface->combined].row : KILN_NONE;
    return true;
}

static void add_area(const gatherer *g, size_t index, double area, kiln_surfaces *surfaces)
{
    const uint32_t row = g->shapes[index].row;
    surfaces->areas[row] += area;
    surfaces->emittances[row] += area * g->model->surfaces[index].emittance;
}

static bool add_shape(const gatherer *g, size_t index, kiln_surfaces *surfaces)
{
    const kiln_vs3_surface *surface = &g->model->surfaces[index];
    shape *s = &g->shapes[index];
    for (size_t i = 0; i < s->parts.count; i++) {
        s->parts.items[i].surface = surface->kind == KILN_VS3_RADIATING ? s->row : KILN_NONE;
        if (!kiln_polygons_add(g->ctx, &surfaces->polygons, &s->parts.items[i]))
            return false;
    }
    const double area = total_area(&s->parts);
    if (s->row != KILN_NONE)
        add_area(g, index, area, surfaces);
    if (surface->kind != KILN_VS3_MASK)
        return true;
    add_area(g, surface->base, area, surfaces);
    const kiln_contact contact = {s->row, g->shapes[surface->base].row, area};
    return KILN_PUSH(g->ctx, surfaces->contacts, surfaces->contact_count, contact);
}

bool kiln_surfaces_of_vs3(kiln_context *ctx, const char *path, const kiln_vs3 *model, bool per_face,
                          kiln_surfaces *surfaces)
{
    const size_t count = model->surface_count;
    kiln_box bounds = kiln_box_empty();
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        rows += has_own_row(&model->surfaces[i], per_face);
        for (int k = 0; k < model->surfaces[i].corner_count; k++)
            bounds = kiln_box_with(bounds, model->surfaces[i].corners[k]);
    }
    gatherer g = {ctx, path, model, kiln_box_centre(bounds), NULL};
    bool ok = kiln_surfaces_expect(ctx, path, rows, per_face) && KILN_NEW(ctx, g.shapes, count);
    for (size_t i = 0; ok && i < count; i++)
        ok = make_shape(&g, i) && assign_row(&g, i, per_face, surfaces);
    for (size_t i = 0; ok && i < count; i++)
        ok = model->surfaces[i].base == KILN_NONE || cut_out_of_base(&g, i);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_shape(&g, i, surfaces);
    for (size_t i = 0; g.shapes && i < count; i++)
        kiln_free(g.shapes[i].parts.items);
    kiln_free(g.shapes);
    return ok;
}
