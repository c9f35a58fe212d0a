#include "tracer/preview/draw_list.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "scene/glass.h"

#define LEAST_OPACITY 0.5f /* a z-buffer cannot blend, so a surface is there or it is not */

static uint8_t traits_of(const kiln_scene *scene, size_t face)
{
    const kiln_material *material = kiln_face_material(scene, face);
    const uint8_t glows = kiln_material_emits(material) ? KILN_DRAW_EMITS : 0;
    if (material->kind == KILN_MATERIAL_HIDDEN || material->opacity < LEAST_OPACITY ||
        kiln_face_is_pane(scene, face) || !kiln_face_is_in_sight(scene, face))
        return glows;
    return glows | KILN_DRAW_SOLID | (material->opacity_map.texture ? KILN_DRAW_CUTOUT : 0);
}

static void describe_chunks(void *user, size_t begin, size_t end)
{
    kiln_draw_list *list = user;
    for (size_t chunk = begin; chunk < end; chunk++) {
        kiln_box box = kiln_box_empty();
        const size_t first = chunk * KILN_DRAW_CHUNK;
        for (size_t i = first; i < first + KILN_DRAW_CHUNK && i < list->count; i++) {
            kiln_vec3 corners[3];
            kiln_draw_list_corners(list, i, corners);
            list->normals[i] = kiln_unit(kiln_area_normal(corners));
            if (kiln_dot(list->normals[i], list->normals[i]) > 0)
                list->traits[i] = traits_of(list->scene, kiln_draw_list_face(list, i));
            box = kiln_box_union(box, kiln_triangle_box(corners));
        }
        list->chunks[chunk] = box;
    }
}

bool kiln_draw_list_open(kiln_context *ctx, const kiln_scene *scene, const kiln_solution *solution,
                         kiln_draw_list *list)
{
    const size_t count = solution ? solution->mesh.element_count : scene->model.face_count;
    const double size = kiln_box_diagonal(scene->model.inner_bounds);
    *list = (kiln_draw_list){.scene = scene,
                             .solution = solution,
                             .count = count,
                             .chunk_count = (count + KILN_DRAW_CHUNK - 1) / KILN_DRAW_CHUNK,
                             .size = size,
                             .tolerance = 2 * scene->model.tolerance.low};
    return KILN_NEW(ctx, list->traits, count) && KILN_NEW(ctx, list->normals, count) &&
           KILN_NEW(ctx, list->chunks, list->chunk_count) &&
           kiln_parallel_for(ctx, list->chunk_count, 512, describe_chunks, list);
}

void kiln_draw_list_free(kiln_draw_list *list)
{
    kiln_free(list->chunks);
    kiln_free(list->normals);
    kiln_free(list->traits);
    *list = (kiln_draw_list){0};
}

bool kiln_draw_list_covers(const kiln_draw_list *list, size_t item, kiln_uv at)
{
    const size_t face = kiln_draw_list_face(list, item);
    const kiln_uv uv =
        kiln_face_uv(&list->scene->model, face, kiln_draw_list_in_face(list, item, at));
    return kiln_material_opacity(kiln_face_material(list->scene, face), uv) >= LEAST_OPACITY;
}
