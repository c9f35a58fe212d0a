#include "scene/surfaces.h"

#include "base/memory.h"
#include "base/text.h"
#include "kiln/view_factors.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 256, NUMBER_SIZE = 16, MOST_TRIANGLES = 500000 };

void kiln_surfaces_free(kiln_surfaces *surfaces)
{
    kiln_name_set_free(&surfaces->names);
    kiln_free(surfaces->areas);
    kiln_free(surfaces->emittances);
    kiln_free(surfaces->polygons.items);
    kiln_free(surfaces->contacts);
}

/* Programs look columns up by name, so the table's own three are taken too. */
static bool is_taken(const kiln_name_set *names, const char *name)
{
    return kiln_name_set_find(names, name) != KILN_NONE || !strcmp(name, "surface") ||
           !strcmp(name, "area") || !strcmp(name, "escaped");
}

bool kiln_surfaces_add(kiln_context *ctx, kiln_surfaces *surfaces, const char *name,
                       uint32_t *index)
{
    kiln_name_set *names = &surfaces->names;
    char text[NAME_SIZE + NUMBER_SIZE];
    kiln_make_printable(name, text, NAME_SIZE);
    const size_t length = strlen(text);
    const uint32_t namesake = kiln_name_set_find(names, text);
    uint32_t copies = namesake == KILN_NONE ? 1 : names->values[namesake];
    while (is_taken(names, text))
        snprintf(text + length, NUMBER_SIZE, " (%u)", ++copies);
    if (!KILN_RESERVE(ctx, surfaces->areas, names->count + 1) ||
        !KILN_RESERVE(ctx, surfaces->emittances, names->count + 1) ||
        !kiln_name_set_add(ctx, names, text, index))
        return false;
    names->values[*index] = 1;
    if (namesake != KILN_NONE)
        names->values[namesake] = copies;
    surfaces->areas[*index] = surfaces->emittances[*index] = 0;
    return true;
}

bool kiln_surfaces_expect(kiln_context *ctx, const char *source, size_t count, bool per_face)
{
    return count <= KILN_MOST_SURFACES ||
           kiln_fail(ctx, KILN_ERR_INPUT, "%s: %zu surfaces; at most %d are allowed, so %s", source,
                     count, KILN_MOST_SURFACES,
                     per_face ? "leave out --per-face" : "put several in one group");
}

static bool starts_polygon(const kiln_model *model, size_t face)
{
    return face == 0 || model->faces[face].polygon != model->faces[face - 1].polygon;
}

/* Marks in `rows` the groups that have faces, with KILN_NONE: they have no row yet. */
static size_t count_surfaces(const kiln_model *model, bool per_face, uint32_t *rows)
{
    size_t count = 0;
    for (size_t f = 0; f < model->face_count; f++) {
        uint32_t *row = &rows[model->faces[f].group];
        count += per_face ? starts_polygon(model, f) : *row != KILN_NONE;
        *row = KILN_NONE;
    }
    return count;
}

/* Where a face has normals, they name its front, unless they lie almost in its plane. */
static bool normals_face_back(const kiln_model *model, const kiln_face *face, kiln_vec3 flat)
{
    bool back = face->normal[0] != KILN_NONE;
    for (int i = 0; back && i < 3; i++)
        back = kiln_dot(model->normals[face->normal[i]], flat) < -0.05;
    return back;
}

static bool add_face(kiln_context *ctx, const kiln_model *model, size_t f, bool per_face,
                     uint32_t *rows, kiln_surfaces *surfaces)
{
    const kiln_face *face = &model->faces[f];
    uint32_t *row = &rows[face->group];
    if (per_face ? starts_polygon(model, f) : *row == KILN_NONE) {
        char numbered[NAME_SIZE];
        snprintf(numbered, sizeof numbered, "%.200s:%u", model->names[face->group],
                 face->polygon + 1);
        if (!kiln_surfaces_add(ctx, surfaces, per_face ? numbered : model->names[face->group], row))
            return false;
    }
    kiln_polygon triangle = {.surface = *row, .count = 3};
    kiln_face_corners(model, f, triangle.corners);
    if (!kiln_polygon_measure(&triangle))
        return true;
    if (normals_face_back(model, face, triangle.plane.normal)) {
        triangle.corners[1] = model->positions[face->position[2]];
        triangle.corners[2] = model->positions[face->position[1]];
        kiln_polygon_measure(&triangle);
    }
    surfaces->emittances[*row] = surfaces->areas[*row] += triangle.area;
    return kiln_polygons_add(ctx, &surfaces->polygons, &triangle);
}

bool kiln_surfaces_of_scene(kiln_context *ctx, const char *source, const kiln_scene *scene,
                            bool per_face, kiln_surfaces *surfaces)
{
    const kiln_model *model = &scene->model;
    if (model->face_count > MOST_TRIANGLES)
        return kiln_fail(ctx, KILN_ERR_INPUT, "%s: %zu triangles; view factors allow at most %d",
                         source, model->face_count, MOST_TRIANGLES);
    uint32_t *rows; /* per group */
    bool ok = KILN_NEW(ctx, rows, model->name_count) &&
              kiln_surfaces_expect(ctx, source, count_surfaces(model, per_face, rows), per_face);
    for (size_t f = 0; ok && f < model->face_count; f++)
        if (kiln_face_material(scene, f)->kind != KILN_MATERIAL_HIDDEN)
            ok = add_face(ctx, model, f, per_face, rows, surfaces);
    kiln_free(rows);
    return ok;
}
