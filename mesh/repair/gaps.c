/* From a point in each of two linked sides, a path runs just over the surface to their common edge.
 * If one starts within a solid and the other outside, the paths cross that solid a different number
 * of times, wherever the cuts lie. */
#include "mesh/repair/gaps.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "mesh/adjacency.h"

#define LIFT 1.5 /* in tolerances: clear of the faces that coincide with the element */

enum { BLOCK = 1024, MOST_MET = 512 /* by one element: bounds the work in a tangle */ };

typedef struct {
    const kiln_analysis *analysis;
    const kiln_mesh *mesh, *uncut;
    const uint8_t *cuts_of_face;
    uint32_t *uncut_of_face; /* one of its analysed elements */
    uint32_t *adjacency;
    /* Per half-edge of a side: a sum over the surfaces that its path crosses, of a hash of their
     * body, signed by the direction. */
    uint16_t *crossings;
} gap_job;

/* The paths over both sides of one element. */
typedef struct {
    const gap_job *job;
    uint32_t smooth_group;
    int count, met;
    struct {
        kiln_vec3 from, to;
        uint32_t side_half;
    } paths[6];
} path_set;

static const kiln_element_info *facts_of(const gap_job *job, uint32_t element)
{
    return &job->analysis->info[job->uncut_of_face[job->mesh->elements[element].face]];
}

static kiln_vec3 normal_of(const gap_job *job, uint32_t side)
{
    return kiln_scale(facts_of(job, side / 2)->normal, side % 2 ? -1 : 1);
}

static bool is_tested(const gap_job *job, uint32_t side_half)
{
    const kiln_element *elements = job->mesh->elements;
    return job->adjacency[side_half] != KILN_NONE &&
           (job->cuts_of_face[elements[side_half / 6].face] |
            job->cuts_of_face[elements[job->adjacency[side_half] / 6].face]) == KILN_CUTS_MADE;
}

/* The path ends where the two lifted sides meet. Odd shares keep it off the edges and corners of
 * models that are built on a grid. */
static void add_path(path_set *set, uint32_t side_half)
{
    const kiln_mesh *mesh = set->job->mesh;
    const kiln_model *model = set->job->analysis->job->model;
    const kiln_vec3 normal = normal_of(set->job, side_half / 3);
    const kiln_vec3 beyond = normal_of(set->job, set->job->adjacency[side_half] / 3);
    const uint32_t half = side_half / 6 * 3 + side_half % 3;
    const uint32_t a = kiln_half_from(mesh, half), b = kiln_half_to(mesh, half);
    const kiln_vec3 on_edge =
        kiln_lerp(mesh->positions[a], mesh->positions[b], a < b ? 0.47 : 0.53);
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, side_half / 6, corners);
    const kiln_vec3 within = kiln_interpolate(corners, (kiln_uv){0.317f, 0.353f});
    set->paths[set->count].side_half = side_half;
    set->paths[set->count].from =
        kiln_add_scaled(within, normal, LIFT * kiln_tolerance_at(model, within));
    set->paths[set->count++].to = kiln_add_scaled(on_edge, kiln_add(normal, beyond),
                                                  LIFT * kiln_tolerance_at(model, on_edge) /
                                                      kiln_max(1 + kiln_dot(normal, beyond), 0.1));
}

/* 1 if the segment passes through the triangle from its front, -1 if from its back, else 0. */
static int crossing_of(const kiln_vec3 corners[3], kiln_vec3 normal, kiln_vec3 from, kiln_vec3 to)
{
    const double start = kiln_dot(normal, kiln_sub(from, corners[0]));
    const double end = kiln_dot(normal, kiln_sub(to, corners[0]));
    if ((start > 0) == (end > 0))
        return 0;
    const kiln_vec3 at = kiln_lerp(from, to, start / (start - end));
    for (int i = 0; i < 3; i++)
        if (kiln_dot(normal,
                     kiln_cross(kiln_sub(corners[i], at), kiln_sub(corners[(i + 1) % 3], at))) < 0)
            return 0;
    return start > 0 ? 1 : -1;
}

static bool count_crossings(void *user, uint32_t other)
{
    path_set *set = user;
    const kiln_element_info *info = &set->job->analysis->info[other];
    if (info->transmits || info->smooth_group == set->smooth_group)
        return ++set->met < MOST_MET;
    kiln_vec3 corners[3];
    kiln_element_corners(set->job->uncut, other, corners);
    const kiln_vec3 normal = kiln_area_normal(corners);
    for (int i = 0; i < set->count; i++)
        set->job->crossings[set->paths[i].side_half] +=
            crossing_of(corners, normal, set->paths[i].from, set->paths[i].to) *
            (kiln_hash_key(info->body) | 1);
    return ++set->met < MOST_MET;
}

static void follow_paths(void *user, size_t begin, size_t end)
{
    const gap_job *job = user;
    for (uint32_t e = begin; e < end; e++) {
        const kiln_element_info *own = facts_of(job, e);
        path_set set = {.job = job, .smooth_group = own->smooth_group};
        for (uint32_t side_half = 6 * e; side_half < 6 * e + 6; side_half++)
            if (is_tested(job, side_half))
                add_path(&set, side_half);
        if (set.count == 0)
            continue;
        kiln_region region = {
            kiln_box_empty(), {{own->normal, own->offset, own->offset}}, 1, own->planar_region};
        for (int i = 0; i < set.count; i++)
            region.box =
                kiln_box_with(kiln_box_with(region.box, set.paths[i].from), set.paths[i].to);
        kiln_box_tree_search(&job->analysis->tree, &region, count_crossings, &set);
    }
}

bool kiln_wall_gaps(kiln_repair_job *repair, const kiln_analysis *analysis, const kiln_mesh *uncut,
                    const uint8_t *cuts_of_face)
{
    kiln_mesh *mesh = repair->mesh;
    gap_job job = {
        .analysis = analysis, .mesh = mesh, .uncut = uncut, .cuts_of_face = cuts_of_face};
    job.adjacency = kiln_adjacency_find(repair->ctx, mesh);
    bool ok = job.adjacency && KILN_NEW(repair->ctx, job.crossings, 6 * mesh->element_count) &&
              KILN_NEW(repair->ctx, job.uncut_of_face, repair->model->face_count);
    for (uint32_t e = 0; ok && e < uncut->element_count; e++)
        job.uncut_of_face[uncut->elements[e].face] = e;
    ok = ok && kiln_parallel_for(repair->ctx, mesh->element_count, BLOCK, follow_paths, &job);
    for (uint32_t side_half = 0; ok && side_half < 6 * mesh->element_count; side_half++)
        if (job.adjacency[side_half] != KILN_NONE &&
            job.crossings[side_half] != job.crossings[job.adjacency[side_half]])
            mesh->elements[side_half / 6].walled[side_half / 3 % 2] |= 1 << side_half % 3;
    kiln_free(job.uncut_of_face);
    kiln_free(job.crossings);
    kiln_free(job.adjacency);
    return ok;
}
