/* The first steps: from faces to welded elements, less those that add nothing. */
#include "base/hash.h"
#include "base/sets.h"
#include "mesh/repair/job.h"
#include "mesh/weld.h"

#include <string.h>

static bool is_sliver(const kiln_repair_job *job, size_t element)
{
    kiln_vec3 corners[3];
    kiln_element_corners(job->mesh, element, corners);
    return 2 * kiln_length(kiln_area_normal(corners)) <=
           kiln_triangle_tolerance(job->model, corners) * kiln_longest_edge(corners);
}

static void take_face(kiln_repair_job *job, uint32_t face, kiln_welder *welder, uint32_t *welded)
{
    const kiln_model *model = job->model;
    const size_t e = job->mesh->element_count;
    kiln_element *element = &job->mesh->elements[e];
    *element = (kiln_element){.face = face, .at = {{0, 0}, {1, 0}, {0, 1}}, .twin = KILN_NONE};
    for (int i = 0; i < 3; i++) {
        const uint32_t position = model->faces[face].position[i];
        if (welded[position] == KILN_NONE)
            welded[position] = kiln_weld(welder, model->positions[position]);
        element->vertex[i] = welded[position];
    }
    if (!kiln_has_area(job, element)) {
        kiln_mark_fault(job, e, KILN_FAULT_NO_AREA);
        return;
    }
    if (kiln_stated_front(model, face) < 0) {
        kiln_turn_element(element);
        kiln_mark_fault(job, e, KILN_FAULT_AGAINST_NORMALS);
    }
    job->mesh->element_count++;
}

static bool weld_faces(kiln_repair_job *job)
{
    const kiln_model *model = job->model;
    kiln_welder welder;
    uint32_t *welded = NULL;
    bool ok = kiln_welder_open(job->ctx, model, job->mesh, 1, model->position_count, &welder) &&
              KILN_NEW(job->ctx, welded, model->position_count) &&
              KILN_NEW(job->ctx, job->mesh->elements, model->face_count);
    if (ok)
        memset(welded, 0xFF, model->position_count * sizeof *welded);
    for (uint32_t face = 0; ok && face < model->face_count; face++) {
        if (!job->options->roles[model->faces[face].material].hidden)
            take_face(job, face, &welder, welded);
        ok = kiln_repair_goes_on(job, face);
    }
    kiln_free(welded);
    kiln_welder_close(&welder);
    return ok;
}

typedef struct {
    kiln_box bounds;
    double area;
} sliver_group;

static bool join_by_edges(kiln_context *ctx, const kiln_mesh *mesh, uint32_t *parents)
{
    kiln_edges edges;
    const bool ok = kiln_edges_find(ctx, mesh, &edges);
    for (size_t half = 0; ok && half < 3 * mesh->element_count; half++)
        kiln_sets_join(parents, half / 3, edges.halves[edges.first[edges.of_half[half]]] / 3);
    kiln_edges_free(&edges);
    return ok;
}

/* A sliver thinner than the tolerance is a line, and stitching closes the crack that it leaves.
 * Many side by side make up a real area, as in a fan of thousands, and stay. */
static bool drop_thin_groups(kiln_repair_job *job, const kiln_mesh *slivers,
                             const uint32_t *elements)
{
    const size_t count = slivers->element_count;
    uint32_t *group_of = kiln_sets_new(job->ctx, count);
    sliver_group *groups = NULL;
    const bool ok =
        group_of && KILN_NEW(job->ctx, groups, count) && join_by_edges(job->ctx, slivers, group_of);
    const size_t group_count = ok ? kiln_sets_number(group_of, count) : 0;
    for (size_t g = 0; g < group_count; g++)
        groups[g].bounds = kiln_box_empty();
    for (size_t s = 0; ok && s < count; s++) {
        sliver_group *group = &groups[group_of[s]];
        group->area += kiln_element_area(slivers, s);
        group->bounds = kiln_box_union(group->bounds, kiln_element_box(slivers, s));
    }
    for (size_t s = 0; ok && s < count; s++) {
        const sliver_group *group = &groups[group_of[s]];
        if (2 * group->area <=
            kiln_box_tolerance(job->model, group->bounds) * kiln_box_diagonal(group->bounds)) {
            kiln_mark_fault(job, elements[s], KILN_FAULT_NO_AREA);
            job->mesh->elements[elements[s]].face = KILN_NONE;
        }
    }
    kiln_sweep_elements(job);
    kiln_free(groups);
    kiln_free(group_of);
    return ok;
}

static bool drop_slivers(kiln_repair_job *job)
{
    const kiln_mesh *mesh = job->mesh;
    kiln_mesh slivers = {.vertex_count = mesh->vertex_count, .positions = mesh->positions};
    uint32_t *elements = NULL;
    bool ok = true;
    for (uint32_t e = 0; ok && e < mesh->element_count; e++) {
        if (!is_sliver(job, e))
            continue;
        const size_t s = slivers.element_count++;
        ok = KILN_RESERVE(job->ctx, slivers.elements, s + 1) &&
             KILN_RESERVE(job->ctx, elements, s + 1);
        if (ok) {
            slivers.elements[s] = mesh->elements[e];
            elements[s] = e;
        }
    }
    ok = ok && (!elements || drop_thin_groups(job, &slivers, elements));
    kiln_free(elements);
    kiln_free(slivers.elements);
    return ok;
}

bool kiln_take_faces(kiln_repair_job *job)
{
    return weld_faces(job) && drop_slivers(job);
}

static bool is_copy(const kiln_repair_job *job, size_t a, size_t b)
{
    const uint32_t *p = job->mesh->elements[a].vertex, *q = job->mesh->elements[b].vertex;
    for (int i = 0; i < 3; i++)
        if (p[0] == q[i] && p[1] == q[(i + 1) % 3] && p[2] == q[(i + 2) % 3])
            return kiln_face_of(job, a)->material == kiln_face_of(job, b)->material;
    return false;
}

/* The same whichever corner comes first. */
static uint64_t copy_hash(const kiln_repair_job *job, size_t element)
{
    uint64_t hash = kiln_hash_key(~(uint64_t)kiln_face_of(job, element)->material);
    for (int i = 0; i < 3; i++)
        hash += kiln_hash_key(job->mesh->elements[element].vertex[i]);
    return hash;
}

bool kiln_drop_copies(kiln_repair_job *job)
{
    kiln_mesh *mesh = job->mesh;
    kiln_hash_table table = {0};
    bool ok = kiln_hash_table_reset(job->ctx, &table, mesh->element_count);
    for (uint32_t e = 0; ok && e < mesh->element_count; e++) {
        uint32_t *slot = kiln_hash_first(&table, copy_hash(job, e));
        while (*slot != KILN_NONE && !is_copy(job, *slot, e))
            slot = kiln_hash_next(&table, slot);
        if (*slot != KILN_NONE) {
            kiln_mark_fault(job, e, KILN_FAULT_COINCIDENT);
            mesh->elements[e].face = KILN_NONE;
        } else {
            *slot = e;
        }
        ok = kiln_repair_goes_on(job, e);
    }
    kiln_sweep_elements(job);
    kiln_free(table.slots);
    return ok;
}
