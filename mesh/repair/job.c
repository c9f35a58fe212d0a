#include "mesh/repair/job.h"

bool kiln_repair_edges(kiln_repair_job *job)
{
    return kiln_progress(job->ctx, 0) &&
           (job->edges.first || kiln_edges_find(job->ctx, job->mesh, &job->edges));
}

void kiln_sweep_elements(kiln_repair_job *job)
{
    kiln_mesh *mesh = job->mesh;
    size_t kept = 0;
    for (size_t e = 0; e < mesh->element_count; e++)
        if (mesh->elements[e].face != KILN_NONE)
            mesh->elements[kept++] = mesh->elements[e];
    if (kept < mesh->element_count)
        kiln_edges_free(&job->edges);
    mesh->element_count = kept;
}

bool kiln_has_area(const kiln_repair_job *job, const kiln_element *element)
{
    const kiln_vec3 *positions = job->mesh->positions;
    const uint32_t *v = element->vertex;
    const kiln_vec3 corners[3] = {positions[v[0]], positions[v[1]], positions[v[2]]};
    return kiln_length(kiln_area_normal(corners)) >
           1e-7 * kiln_cut_tolerance(job, corners) * kiln_longest_edge(corners);
}

void kiln_turn_element(kiln_element *element)
{
    const kiln_element old = *element;
    for (int i = 1; i < 3; i++) {
        element->vertex[i] = old.vertex[3 - i];
        element->at[i] = old.at[3 - i];
    }
}

/* Smoothed normals near a sharp fold can point anywhere, so all three have to agree. */
int kiln_stated_front(const kiln_model *model, size_t face)
{
    const uint32_t *normals = model->faces[face].normal;
    if (normals[0] == KILN_NONE || normals[0] >= model->normal_count - model->made_normal_count)
        return 0;
    kiln_vec3 corners[3];
    kiln_face_corners(model, face, corners);
    const kiln_vec3 flat = kiln_unit(kiln_area_normal(corners));
    int votes = 0;
    for (int i = 0; i < 3; i++) {
        const double agreement = kiln_dot(model->normals[normals[i]], flat);
        votes += (agreement > 0.05) - (agreement < -0.05);
    }
    return votes / 3;
}

bool kiln_joined_in_file(const kiln_repair_job *job, size_t a, size_t b)
{
    const uint32_t *p = kiln_face_of(job, a)->position, *q = kiln_face_of(job, b)->position;
    int shared = 0;
    for (int i = 0; i < 3; i++)
        shared += p[i] == q[0] || p[i] == q[1] || p[i] == q[2];
    return shared >= 2;
}
