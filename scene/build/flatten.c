#include "scene/build/flatten.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void kiln_flatten_count(kiln_flattener *flattener, const kiln_model *source)
{
    flattener->positions += (double)source->position_count;
    flattener->normals += (double)source->normal_count;
    flattener->made_normals += (double)source->made_normal_count;
    flattener->uvs += (double)source->uv_count;
    flattener->has_colors |= source->colors != NULL;
    flattener->has_second_uvs |= source->second_uvs != NULL;
    flattener->faces += (double)source->face_count;
}

static double bytes_for(const kiln_flattener *flattener)
{
    return (flattener->positions + flattener->normals) * sizeof(kiln_vec3) +
           flattener->has_colors * flattener->positions * sizeof(kiln_rgb) +
           (1 + flattener->has_second_uvs) * flattener->uvs * sizeof(kiln_uv) +
           flattener->faces * sizeof(kiln_face);
}

bool kiln_flatten_check(kiln_context *ctx, const kiln_flattener *flattener, const char *path,
                        const char *advice)
{
    const double vertices = fmax(flattener->positions, fmax(flattener->normals, flattener->uvs));
    if (flattener->faces > KILN_MAX_TRIANGLES || vertices > KILN_MAX_VERTICES)
        return kiln_fail(ctx, KILN_ERR_INPUT,
                         "%s: the objects have %.0f triangles and %.0f vertices in all; the limits "
                         "are %d and %d%s",
                         path, flattener->faces, vertices, KILN_MAX_TRIANGLES, KILN_MAX_VERTICES,
                         advice);
    char task[80];
    snprintf(task, sizeof task, "placing %.0f triangles", flattener->faces);
    return kiln_memory_expect(ctx, task, bytes_for(flattener));
}

static void count_normals(kiln_flattener *flattener)
{
    kiln_model *model = flattener->model;
    model->normal_count = (size_t)flattener->normals;
    model->made_normal_count = (size_t)flattener->made_normals;
    flattener->next_made_normal = model->normal_count - model->made_normal_count;
}

void kiln_flatten_adopt(kiln_flattener *flattener, const kiln_model *source)
{
    *flattener->model = (kiln_model){.positions = source->positions,
                                     .colors = source->colors,
                                     .normals = source->normals,
                                     .uvs = source->uvs,
                                     .second_uvs = source->second_uvs,
                                     .faces = source->faces};
    count_normals(flattener);
}

bool kiln_flatten_allocate(kiln_context *ctx, kiln_flattener *flattener)
{
    kiln_model *model = flattener->model;
    count_normals(flattener);
    return KILN_NEW(ctx, model->positions, (size_t)flattener->positions) &&
           (!flattener->has_colors || KILN_NEW(ctx, model->colors, (size_t)flattener->positions)) &&
           KILN_NEW(ctx, model->normals, model->normal_count) &&
           KILN_NEW(ctx, model->uvs, (size_t)flattener->uvs) &&
           (!flattener->has_second_uvs ||
            KILN_NEW(ctx, model->second_uvs, (size_t)flattener->uvs)) &&
           KILN_NEW(ctx, model->faces, (size_t)flattener->faces);
}

/* Normals that smoothing made go after all the others. */
static uint32_t normal_place(const kiln_flattener *flattener, const kiln_model *source, size_t i)
{
    const size_t given = source->normal_count - source->made_normal_count;
    return (uint32_t)(i < given ? flattener->next_normal + i
                                : flattener->next_made_normal + i - given);
}

static bool has_collapsed(const kiln_model *model, size_t face)
{
    kiln_vec3 corners[3];
    kiln_face_corners(model, face, corners);
    const double span =
        kiln_distance(corners[0], corners[1]) + kiln_distance(corners[0], corners[2]);
    return kiln_length(kiln_area_normal(corners)) <= 1e-9 * span * span;
}

static void add_faces(const kiln_flattener *flattener, const kiln_model *source, double handedness,
                      const uint32_t *materials, const uint32_t *names)
{
    kiln_model *model = flattener->model;
    const uint32_t polygon =
        model->face_count ? model->faces[model->face_count - 1].polygon + 1 : 0;
    for (size_t index = 0; index < source->face_count; index++) {
        const kiln_face from = source->faces[index]; /* the two may be one */
        kiln_face *face = &model->faces[model->face_count];
        *face = (kiln_face){.material = materials[from.material],
                            .object = names[from.object],
                            .group = names[from.group],
                            .polygon = polygon + from.polygon};
        for (int i = 0; i < 3; i++) {
            const int k = handedness < 0 ? (3 - i) % 3 : i;
            face->position[i] = (uint32_t)model->position_count + from.position[k];
            face->uv[i] =
                from.uv[k] == KILN_NONE ? KILN_NONE : (uint32_t)model->uv_count + from.uv[k];
            face->normal[i] = from.normal[k] == KILN_NONE || handedness == 0
                                  ? KILN_NONE
                                  : normal_place(flattener, source, from.normal[k]);
        }
        model->face_count += handedness != 0 || !has_collapsed(model, model->face_count);
    }
}

void kiln_flatten_add(kiln_flattener *flattener, const kiln_model *source,
                      const kiln_affine *matrix, const uint32_t *materials, const uint32_t *names)
{
    kiln_model *model = flattener->model;
    const double handedness = kiln_affine_handedness(matrix);
    for (size_t i = 0; i < source->position_count; i++)
        model->positions[model->position_count + i] =
            kiln_affine_point(matrix, source->positions[i]);
    for (size_t i = 0; model->colors && i < source->position_count; i++)
        model->colors[model->position_count + i] =
            source->colors ? source->colors[i] : kiln_grey(1);
    const kiln_affine dual = handedness == 0 ? *matrix : kiln_affine_dual(matrix);
    for (size_t i = 0; i < source->normal_count; i++)
        model->normals[normal_place(flattener, source, i)] =
            handedness == 0 ? source->normals[i]
                            : kiln_unit(kiln_affine_vector(&dual, source->normals[i]));
    if (source->uv_count > 0)
        memmove(model->uvs + model->uv_count, source->uvs, source->uv_count * sizeof *model->uvs);
    if (source->second_uvs)
        memmove(model->second_uvs + model->uv_count, source->second_uvs,
                source->uv_count * sizeof *model->uvs);
    add_faces(flattener, source, handedness, materials, names);
    model->position_count += source->position_count;
    model->uv_count += source->uv_count;
    flattener->next_normal += source->normal_count - source->made_normal_count;
    flattener->next_made_normal += source->made_normal_count;
}
