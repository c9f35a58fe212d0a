#include "mesh/components.h"

#include "base/sets.h"
#include "mesh/edges.h"

enum { MOST_ON_AN_EDGE = 8 };

/* Where several faces meet, a component goes on only straight ahead, within its own object. */
static bool continues(const kiln_model *model, const kiln_mesh *mesh, uint32_t a, uint32_t b,
                      size_t sharers)
{
    if (kiln_half_from(mesh, a) == kiln_half_from(mesh, b))
        return false;
    return sharers == 2 ||
           (model->faces[mesh->elements[a / 3].face].object ==
                model->faces[mesh->elements[b / 3].face].object &&
            kiln_dot(kiln_side_normal(mesh, a / 3 * 2), kiln_side_normal(mesh, b / 3 * 2)) > 0.9);
}

/* Joins the faces that continue across an edge, and marks those that end at it. */
static void join_at_edge(const kiln_model *model, const kiln_mesh *mesh, const uint32_t *halves,
                         size_t count, uint32_t *sets, bool *ends)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t face = mesh->elements[halves[i] / 3].face;
        bool goes_on = false;
        for (size_t j = 0; j < count && count <= MOST_ON_AN_EDGE && !goes_on; j++) {
            goes_on = continues(model, mesh, halves[i], halves[j], count);
            if (goes_on)
                kiln_sets_join(sets, face, mesh->elements[halves[j] / 3].face);
        }
        ends[face] |= !goes_on;
    }
}

bool kiln_components_find(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                          kiln_components *components)
{
    *components = (kiln_components){.of_face = kiln_sets_new(ctx, model->face_count)};
    kiln_edges edges = {0};
    bool *ends = NULL;
    bool ok = components->of_face && KILN_NEW(ctx, ends, model->face_count) &&
              kiln_edges_find(ctx, mesh, &edges);
    if (ok) {
        for (size_t edge = 0; edge < edges.count; edge++)
            join_at_edge(model, mesh, &edges.halves[edges.first[edge]],
                         edges.first[edge + 1] - edges.first[edge], components->of_face, ends);
        components->count = kiln_sets_number(components->of_face, model->face_count);
        ok = KILN_NEW(ctx, components->is_open, components->count);
    }
    for (size_t face = 0; ok && face < model->face_count; face++)
        components->is_open[components->of_face[face]] |= ends[face];
    kiln_edges_free(&edges);
    kiln_free(ends);
    return ok;
}

void kiln_components_free(kiln_components *components)
{
    kiln_free(components->is_open);
    kiln_free(components->of_face);
    *components = (kiln_components){0};
}
