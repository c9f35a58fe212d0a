#include "mesh/mesh.h"

#include "base/memory.h"

void kiln_mesh_free(kiln_mesh *mesh)
{
    kiln_free(mesh->radial_next);
    kiln_free(mesh->elements);
    kiln_free(mesh->positions);
    *mesh = (kiln_mesh){0};
}

bool kiln_mesh_copy(kiln_context *ctx, const kiln_mesh *mesh, kiln_mesh *copy)
{
    *copy = *mesh;
    copy->positions = kiln_copy(ctx, mesh->positions, mesh->vertex_count, sizeof *mesh->positions);
    copy->elements = kiln_copy(ctx, mesh->elements, mesh->element_count, sizeof *mesh->elements);
    if (mesh->radial_next)
        copy->radial_next =
            kiln_copy(ctx, mesh->radial_next, 3 * mesh->element_count, sizeof *mesh->radial_next);
    return copy->positions && copy->elements && (copy->radial_next || !mesh->radial_next);
}
