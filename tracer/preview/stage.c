#include "tracer/preview/stage.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "scene/glass.h"

#define LEAST_OPACITY 0.5f /* a z-buffer cannot blend, so a surface is there or it is not */

static uint8_t traits_of(const kiln_scene *scene, size_t face)
{
    const kiln_material *material = kiln_face_material(scene, face);
    const uint8_t glows = kiln_material_emits(material) ? KILN_STAGE_GLOWS : 0;
    if (material->kind == KILN_MATERIAL_HIDDEN || material->opacity < LEAST_OPACITY ||
        kiln_face_is_pane(scene, face))
        return glows;
    return glows | KILN_STAGE_SOLID | (material->opacity_map.texture ? KILN_STAGE_CUT : 0);
}

static void survey_chunks(void *user, size_t begin, size_t end)
{
    kiln_preview_stage *stage = user;
    for (size_t chunk = begin; chunk < end; chunk++) {
        kiln_box box = kiln_box_empty();
        const size_t first = chunk * KILN_STAGE_CHUNK;
        for (size_t i = first; i < first + KILN_STAGE_CHUNK && i < stage->count; i++) {
            kiln_vec3 corners[3];
            kiln_stage_corners(stage, i, corners);
            stage->normals[i] = kiln_unit(kiln_area_normal(corners));
            if (kiln_dot(stage->normals[i], stage->normals[i]) > 0)
                stage->traits[i] = traits_of(stage->scene, kiln_stage_face(stage, i));
            box = kiln_box_union(box, kiln_triangle_box(corners));
        }
        stage->chunks[chunk] = box;
    }
}

bool kiln_preview_stage_open(kiln_context *ctx, const kiln_scene *scene,
                             const kiln_solution *solution, kiln_preview_stage *stage)
{
    const size_t count = solution ? solution->mesh.element_count : scene->model.face_count;
    const double size = kiln_box_diagonal(scene->model.bounds);
    *stage = (kiln_preview_stage){.scene = scene,
                                  .solution = solution,
                                  .count = count,
                                  .chunk_count = (count + KILN_STAGE_CHUNK - 1) / KILN_STAGE_CHUNK,
                                  .size = size,
                                  .tolerance = 2 * KILN_COINCIDENT * size};
    return KILN_NEW(ctx, stage->traits, count) && KILN_NEW(ctx, stage->normals, count) &&
           KILN_NEW(ctx, stage->chunks, stage->chunk_count) &&
           kiln_parallel_for(ctx, stage->chunk_count, 512, survey_chunks, stage);
}

void kiln_preview_stage_free(kiln_preview_stage *stage)
{
    kiln_free(stage->chunks);
    kiln_free(stage->normals);
    kiln_free(stage->traits);
    *stage = (kiln_preview_stage){0};
}

bool kiln_stage_covers(const kiln_preview_stage *stage, size_t item, kiln_uv at)
{
    const size_t face = kiln_stage_face(stage, item);
    const kiln_uv uv =
        kiln_face_uv(&stage->scene->model, face, kiln_stage_in_face(stage, item, at));
    return kiln_material_opacity(kiln_face_material(stage->scene, face), uv) >= LEAST_OPACITY;
}
