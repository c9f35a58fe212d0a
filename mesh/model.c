#include "mesh/model.h"

#include "base/memory.h"

void kiln_model_free(kiln_model *model)
{
    for (size_t i = 0; i < model->name_count; i++)
        kiln_free(model->names[i]);
    kiln_free(model->names);
    kiln_free(model->faces);
    kiln_free(model->uvs);
    kiln_free(model->normals);
    kiln_free(model->colors);
    kiln_free(model->positions);
    *model = (kiln_model){0};
}

void kiln_model_recentre(kiln_model *model)
{
    if (model->face_count == 0)
        return;
    kiln_box bounds = kiln_box_empty();
    for (size_t face = 0; face < model->face_count; face++)
        for (int i = 0; i < 3; i++)
            bounds = kiln_box_with(bounds, model->positions[model->faces[face].position[i]]);
    const kiln_vec3 centre = kiln_box_centre(bounds);
    for (size_t i = 0; i < model->position_count; i++)
        model->positions[i] = kiln_sub(model->positions[i], centre);
    model->origin = kiln_add(model->origin, centre);
    model->bounds = (kiln_box){kiln_sub(bounds.low, centre), kiln_sub(bounds.high, centre)};
}
