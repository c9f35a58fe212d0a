#include "mesh/refine/surfels.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/adjacency.h"

typedef struct {
    const kiln_model *model;
    const kiln_mesh *mesh;
    kiln_surfels *surfels;
} measuring;

static void measure_elements(void *user, size_t begin, size_t end)
{
    const measuring *job = user;
    const kiln_uv middle = {1.0f / 3, 1.0f / 3};
    for (size_t i = begin; i < end; i++) {
        const kiln_element *element = &job->mesh->elements[i];
        const kiln_vec3 flat = kiln_element_area_normal(job->mesh, i);
        const kiln_vec3 centre = kiln_element_centre(job->mesh, i);
        const kiln_vec3 normal = kiln_face_normal(
            job->model, element->face, kiln_interpolate_uv(element->at, middle), kiln_unit(flat));
        /* About its centre, the mean of |x|^2 over a triangle is (|a|^2 + |b|^2 + |c|^2) / 12. */
        double squares = 0;
        for (int k = 0; k < 3; k++) {
            const kiln_vec3 offset = kiln_sub(job->mesh->positions[element->vertex[k]], centre);
            squares += kiln_dot(offset, offset);
        }
        job->surfels->shapes[i] = (kiln_surfel){centre,
                                                kiln_length(flat),
                                                {(float)normal.x, (float)normal.y, (float)normal.z},
                                                (float)(squares / 12)};
        /* An adjacency names an edge of the neighbour. */
        for (uint32_t *link = &job->surfels->links[6 * i]; link < &job->surfels->links[6 * i + 6];
             link++)
            *link = *link == KILN_NONE ? KILN_NONE : *link / 3;
    }
}

bool kiln_surfels_of_mesh(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                          kiln_surfels *surfels)
{
    *surfels = (kiln_surfels){.count = 2 * mesh->element_count, .is_two_sided = true, .degree = 3};
    return (surfels->links = kiln_adjacency_find(ctx, mesh)) &&
           KILN_RESERVE(ctx, surfels->shapes, mesh->element_count) &&
           kiln_parallel_aside(ctx, mesh->element_count, 2048, measure_elements,
                               &(measuring){model, mesh, surfels});
}

void kiln_surfels_free(kiln_surfels *surfels)
{
    kiln_free(surfels->links);
    kiln_free(surfels->shapes);
    *surfels = (kiln_surfels){0};
}
