#include "mesh/polygon.h"

#include "base/memory.h"
#include "mesh/clip.h"

/* Sets centre and radius, and returns the normal, as long as the area. */
static kiln_vec3 measure_extent(kiln_polygon *polygon)
{
    const kiln_vec3 *corners = polygon->corners;
    kiln_vec3 sum = {0, 0, 0}, normal = {0, 0, 0};
    for (int i = 0; i < polygon->count; i++)
        sum = kiln_add(sum, corners[i]);
    polygon->centre = kiln_scale(sum, 1.0 / polygon->count);
    double radius2 = 0;
    for (int i = 0; i < polygon->count; i++) {
        const kiln_vec3 from = kiln_sub(corners[i], polygon->centre);
        const kiln_vec3 to = kiln_sub(kiln_polygon_next(polygon, i), polygon->centre);
        radius2 = kiln_max(radius2, kiln_dot(from, from));
        normal = kiln_add(normal, kiln_cross(from, to));
    }
    polygon->radius = sqrt(radius2);
    return kiln_scale(normal, 0.5);
}

bool kiln_polygon_measure(kiln_polygon *polygon)
{
    const kiln_vec3 normal = measure_extent(polygon);
    polygon->area = kiln_length(normal);
    polygon->plane = kiln_plane_through(polygon->centre, normal);
    /* Corners on one line leave an area of rounding errors, and a normal that means nothing. */
    return polygon->area > kiln_max(1e-12 * polygon->radius * polygon->radius, 1e-70);
}

kiln_box kiln_polygon_box(const kiln_polygon *polygon)
{
    kiln_box box = kiln_box_empty();
    for (int i = 0; i < polygon->count; i++)
        box = kiln_box_with(box, polygon->corners[i]);
    return box;
}

double kiln_polygon_edge_distance2(const kiln_polygon *polygon, kiln_vec3 point)
{
    double nearest = INFINITY;
    for (int i = 0; i < polygon->count; i++) {
        const kiln_vec3 edge = kiln_sub(kiln_polygon_next(polygon, i), polygon->corners[i]);
        const kiln_vec3 from = kiln_sub(point, polygon->corners[i]);
        const double along = kiln_clamp(kiln_dot(from, edge) / kiln_dot(edge, edge), 0, 1);
        const kiln_vec3 gap = kiln_add_scaled(from, edge, -along);
        nearest = kiln_min(kiln_dot(gap, gap), nearest);
    }
    return nearest;
}

bool kiln_polygon_above(const kiln_polygon *polygon, kiln_plane plane, double slack,
                        kiln_polygon *part)
{
    double heights[KILN_POLYGON_CORNERS];
    bool any_above = false;
    for (int i = 0; i < polygon->count; i++) {
        heights[i] = kiln_plane_height(plane, polygon->corners[i]);
        any_above |= heights[i] > slack;
    }
    if (!any_above)
        return false;
    const kiln_clipper clipper = {sizeof(kiln_vec3), KILN_POLYGON_CORNERS, slack};
    part->count =
        kiln_clip_polygon(clipper, polygon->corners, heights, polygon->count, part->corners, NULL)
            .above;
    part->plane = polygon->plane;
    part->slack = polygon->slack;
    part->surface = polygon->surface;
    part->area = kiln_dot(measure_extent(part), part->plane.normal);
    return part->count >= 3 && part->area > 0;
}

bool kiln_polygon_below(const kiln_polygon *polygon, kiln_plane plane, double slack,
                        kiln_polygon *part)
{
    const kiln_plane turned = {kiln_scale(plane.normal, -1), -plane.offset};
    return kiln_polygon_above(polygon, turned, slack, part);
}

bool kiln_polygons_add(kiln_context *ctx, kiln_polygons *list, const kiln_polygon *polygon)
{
    if (!KILN_RESERVE(ctx, list->items, list->count + 2))
        return false;
    kiln_polygon *first = &list->items[list->count++];
    *first = *polygon;
    if (polygon->count <= KILN_PIECE_CORNERS)
        return true;
    kiln_polygon *second = &list->items[list->count++];
    *second = *polygon;
    first->count = polygon->count / 2 + 1;
    second->count = 1;
    for (int i = first->count - 1; i < polygon->count; i++)
        second->corners[second->count++] = polygon->corners[i];
    first->area = kiln_length(measure_extent(first));
    second->area = kiln_length(measure_extent(second));
    return true;
}

/* Replaces the polygon at `index` by what is left of it around `hole`, at the end of the list. */
static bool cut_hole(kiln_context *ctx, kiln_polygons *list, size_t index, const kiln_polygon *hole,
                     double *removed)
{
    const size_t before = list->count;
    kiln_polygon rest = list->items[index], part;
    const double slack = 1e-6 * kiln_min(hole->radius, rest.radius);
    for (int i = 0; i < hole->count; i++) {
        const kiln_plane side = kiln_polygon_side(hole, i);
        if (kiln_polygon_below(&rest, side, slack, &part) && !kiln_polygons_add(ctx, list, &part))
            return false;
        if (!kiln_polygon_above(&rest, side, slack, &part)) {
            list->count = before; /* the hole misses it, so it stays in one piece */
            return true;
        }
        rest = part;
    }
    *removed += rest.area;
    list->items[index] = list->items[--list->count];
    return true;
}

bool kiln_polygons_subtract(kiln_context *ctx, kiln_polygons *list, const kiln_polygon *hole,
                            double *removed)
{
    for (size_t i = list->count; i-- > 0;) {
        const kiln_polygon *polygon = &list->items[i];
        if (kiln_distance(polygon->centre, hole->centre) < polygon->radius + hole->radius &&
            !cut_hole(ctx, list, i, hole, removed))
            return false;
    }
    return true;
}
