#include "mesh/model.h"

#include "base/memory.h"

void kiln_model_free(kiln_model *model)
{
    for (size_t i = 0; i < model->name_count; i++)
        kiln_free(model->names[i]);
    kiln_free(model->names);
    kiln_free(model->controls);
    kiln_free(model->stacking);
    kiln_free(model->faces);
    kiln_free(model->second_uvs);
    kiln_free(model->uvs);
    kiln_free(model->normals);
    kiln_free(model->colors);
    kiln_free(model->positions);
    *model = (kiln_model){0};
}

kiln_box kiln_faces_bounds(const kiln_model *model, size_t first, size_t count)
{
    kiln_box bounds = kiln_box_empty();
    for (size_t face = first; face < first + count; face++)
        for (int i = 0; i < 3; i++)
            bounds = kiln_box_with(bounds, model->positions[model->faces[face].position[i]]);
    return bounds;
}
