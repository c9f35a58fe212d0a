#include "visibility/raster/item_buffer.h"

#include "base/memory.h"
#include "base/sampler.h"

#define SLACK 0.01 /* pixels: more than the rasteriser moves a corner */

bool kiln_raster_bvh_open(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                          kiln_raster_bvh *bvh)
{
    *bvh = (kiln_raster_bvh){scene, mesh, {.count = mesh->element_count}};
    if (!KILN_NEW(ctx, bvh->tree.entries, mesh->element_count))
        return false;
    for (uint32_t i = 0; i < mesh->element_count; i++) {
        const kiln_box box = kiln_element_box(mesh, i);
        const double margin = 0.1 * kiln_box_tolerance(&scene->model, box);
        bvh->tree.entries[i] = kiln_tree_entry_of(kiln_box_grown(box, margin), i, KILN_NONE);
    }
    return kiln_box_tree_build(ctx, &bvh->tree);
}

void kiln_raster_bvh_free(kiln_raster_bvh *bvh)
{
    kiln_box_tree_free(&bvh->tree);
}

typedef struct {
    const kiln_raster_bvh *bvh;
    const kiln_projection *view;
    const kiln_zbuffer *buffer;
    uint64_t seed;
} item_pass;

static double reach_along(kiln_vec3 axis, kiln_vec3 half)
{
    return fabs(axis.x) * half.x + fabs(axis.y) * half.y + fabs(axis.z) * half.z;
}

/* Narrows first..last to the pixels in which a / w can fall, for a within `reach` of `middle` and w
 * between two positive bounds, given as their inverses. */
static void narrow(double middle, double reach, const double inverse_w[2], int size, int range[2])
{
    const double low = middle - reach, high = middle + reach;
    const double first = 0.5 * (size * (1 + low * inverse_w[low > 0]) - 1) - SLACK;
    const double last = 0.5 * (size * (1 + high * inverse_w[high < 0]) - 1) + SLACK;
    range[0] = size - (int)(size - kiln_clamp(first, 0, size));
    range[1] = (int)(kiln_clamp(last, -1, size - 1) + 1) - 1;
}

static bool may_show(void *user, kiln_box box)
{
    const item_pass *pass = user;
    const kiln_zbuffer *buffer = pass->buffer;
    const kiln_vec3 *axes = pass->view->axes;
    const kiln_vec3 centre = kiln_box_centre(box), half = kiln_sub(box.high, centre);
    const kiln_clip at = kiln_project_point(pass->view, centre);
    const double depth = reach_along(axes[3], half), near = at.z;
    if (at.w + depth < near)
        return false;
    const double inverse_w[2] = {1 / kiln_max(at.w - depth, near), 1 / (at.w + depth)};
    int columns[2], rows[2];
    narrow(at.x, reach_along(axes[0], half), inverse_w, buffer->width, columns);
    narrow(-at.y, reach_along(axes[1], half), inverse_w, buffer->height, rows);
    const float nearest = (float)(near * inverse_w[0]);
    for (int y = rows[0]; y <= rows[1]; y++)
        for (int x = columns[0]; x <= columns[1]; x++)
            if (buffer->depths[y * buffer->width + x] < nearest)
                return true;
    return false;
}

static bool is_opaque(const void *user, const kiln_fragment *fragment)
{
    const item_pass *pass = user;
    const kiln_scene *scene = pass->bvh->scene;
    const kiln_element *element = &pass->bvh->mesh->elements[fragment->item / 2];
    const kiln_uv uv =
        kiln_face_uv(&scene->model, element->face, kiln_interpolate_uv(element->at, fragment->at));
    const uint64_t pixel = kiln_seed_for(pass->seed, (uint64_t)fragment->y << 32 | fragment->x);
    return kiln_unit_interval((uint32_t)kiln_seed_for(pixel, element->face)) <
           kiln_material_opacity(kiln_face_material(scene, element->face), uv);
}

static void project(const kiln_projection *view, const kiln_vec3 corners[3], kiln_clip out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = kiln_project_point(view, corners[i]);
}

static bool draw_element(void *user, uint32_t element)
{
    const item_pass *pass = user;
    const kiln_mesh *mesh = pass->bvh->mesh;
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, element, corners);
    const uint32_t side = 2 * element + (kiln_dot(kiln_area_normal(corners),
                                                  kiln_sub(corners[0], pass->view->origin)) > 0);
    if (!kiln_side_exists(mesh, side) ||
        !kiln_face_casts_shadow(pass->bvh->scene, mesh->elements[element].face))
        return true;
    const bool has_alpha =
        kiln_material_has_alpha(kiln_face_material(pass->bvh->scene, mesh->elements[element].face));
    kiln_clip projected[3];
    project(pass->view, corners, projected);
    kiln_zbuffer_draw(pass->buffer, projected, side, has_alpha ? is_opaque : NULL, pass);
    return true;
}

void kiln_item_buffer_draw(const kiln_raster_bvh *bvh, const kiln_projection *view, uint64_t seed,
                           const kiln_zbuffer *buffer)
{
    kiln_zbuffer_clear(buffer);
    kiln_box_tree_walk(&bvh->tree, view->origin, may_show, draw_element,
                       &(item_pass){bvh, view, buffer, seed});
}

kiln_uv kiln_item_buffer_locate(const kiln_raster_bvh *bvh, const kiln_projection *view,
                                const kiln_zbuffer *buffer, int x, int y)
{
    kiln_vec3 corners[3];
    kiln_clip projected[3];
    kiln_element_corners(bvh->mesh, buffer->items[y * buffer->width + x] / 2, corners);
    project(view, corners, projected);
    /* Snapping can give a triangle a pixel that lies just outside it. */
    const kiln_uv at = kiln_zbuffer_locate(buffer, projected, x, y);
    const double u = kiln_clamp(at.u, 0, 1);
    return (kiln_uv){(float)u, (float)kiln_clamp(at.v, 0, 1 - u)};
}
