#include "mesh/repair.h"

#include "base/memory.h"
#include "mesh/edges.h"
#include "mesh/weld.h"

static bool is_against_normals(const kiln_model *model, const kiln_face *face, kiln_vec3 normal)
{
    double agreement = 0;
    for (int i = 0; i < 3 && face->normal[0] != KILN_NONE; i++)
        agreement += kiln_dot(model->normals[face->normal[i]], kiln_unit(normal));
    return agreement < -0.15;
}

static bool take_faces(kiln_context *ctx, const kiln_model *model,
                       const kiln_repair_options *options, kiln_mesh *mesh)
{
    const double tolerance = kiln_max(KILN_COINCIDENT * kiln_box_diagonal(model->bounds), 1e-300);
    kiln_welder welder;
    const bool ok = kiln_welder_open(ctx, mesh, tolerance, model->position_count, &welder) &&
                    KILN_NEW(ctx, mesh->elements, model->face_count);
    for (uint32_t f = 0; ok && f < model->face_count; f++) {
        const kiln_face *face = &model->faces[f];
        kiln_vec3 corners[3];
        kiln_face_corners(model, f, corners);
        const bool turn = is_against_normals(model, face, kiln_area_normal(corners));
        kiln_element *element = &mesh->elements[mesh->element_count];
        *element = (kiln_element){.face = f, .twin = KILN_NONE};
        for (int i = 0; i < 3; i++) {
            const int corner = turn ? (3 - i) % 3 : i;
            element->vertex[i] = kiln_weld(&welder, corners[corner]);
            element->at[i] = (kiln_uv){corner == 1, corner == 2};
        }
        mesh->element_count += !options->roles[face->material].hidden &&
                               kiln_element_area(mesh, mesh->element_count) > tolerance * tolerance;
    }
    kiln_welder_close(&welder);
    return ok;
}

static bool merge_copies(kiln_context *ctx, kiln_mesh *mesh)
{
    kiln_edges edges;
    const bool ok = kiln_edges_find(ctx, mesh, &edges);
    for (size_t k = 0; ok && k < edges.count; k++)
        for (uint32_t i = edges.first[k]; i < edges.first[k + 1]; i++)
            for (uint32_t j = edges.first[k]; j < i; j++) {
                const uint32_t a = edges.halves[j], b = edges.halves[i];
                if (kiln_half_to(mesh, a / 3 * 3 + (a + 1) % 3) !=
                    kiln_half_to(mesh, b / 3 * 3 + (b + 1) % 3))
                    continue;
                if (kiln_half_from(mesh, a) == kiln_half_from(mesh, b)) {
                    mesh->elements[b / 3].face = KILN_NONE;
                    break;
                }
                if (mesh->elements[a / 3].face != KILN_NONE &&
                    mesh->elements[a / 3].twin == KILN_NONE) {
                    mesh->elements[a / 3].twin = mesh->elements[b / 3].face;
                    mesh->elements[b / 3].twin = mesh->elements[a / 3].face;
                }
            }
    size_t kept = 0;
    for (size_t e = 0; e < mesh->element_count; e++)
        if (mesh->elements[e].face != KILN_NONE)
            mesh->elements[kept++] = mesh->elements[e];
    mesh->element_count = kept;
    kiln_edges_free(&edges);
    return ok;
}

bool kiln_repair(kiln_context *ctx, const kiln_model *model, const kiln_repair_options *options,
                 kiln_mesh *mesh)
{
    *mesh = (kiln_mesh){0};
    return take_faces(ctx, model, options, mesh) && merge_copies(ctx, mesh) &&
           kiln_drop_unused_vertices(ctx, mesh);
}
