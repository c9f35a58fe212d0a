#include "mesh/flush/flush.h"

#include "mesh/flush/job.h"
#include "mesh/flush/rounding.h"
#include "mesh/origin.h"
#include "mesh/weld.h"

/* Of the width of the detail. Numbers that are any rounder were written by hand, and are exact: two
 * decimals pass for rounded in a room of 2 m, but one decimal only in a hall of 20 m. */
#define COARSEST_ROUNDING 0.002

enum { TRIES_PER_FACE = 200, SPARE_TRIES = 1 << 22 };

/* Whether the rounding can part two points by more than the tolerance, and is plausible. */
static bool needs_care(const kiln_model *centred, kiln_rounding rounding)
{
    const kiln_box bounds = {kiln_add(centred->bounds.low, centred->origin),
                             kiln_add(centred->bounds.high, centred->origin)};
    const kiln_vec3 worst =
        kiln_rounding_at(rounding, kiln_box_extreme(bounds, kiln_box_centre(bounds)));
    const kiln_vec3 usual = kiln_rounding_at(rounding, centred->origin);
    return 2 * kiln_length(worst) > centred->tolerance.low &&
           kiln_max(usual.x, kiln_max(usual.y, usual.z)) <=
               COARSEST_ROUNDING * kiln_surroundings_at(centred, (kiln_vec3){0, 0, 0});
}

static bool describe_vertices(kiln_flush_job *job, kiln_rounding rounding)
{
    kiln_context *ctx = job->ctx;
    const size_t count = job->mesh.vertex_count;
    if (!(job->written = kiln_copy(ctx, job->mesh.positions, count, sizeof *job->written)) ||
        !KILN_NEW(ctx, job->roundings, count) || !KILN_NEW(ctx, job->tree.entries, count) ||
        !KILN_NEW(ctx, job->fixed_axes, count) || !KILN_NEW(ctx, job->freedom_of, count))
        return false;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        const kiln_vec3 point = job->written[vertex];
        job->roundings[vertex] = kiln_rounding_at(rounding, kiln_add(point, job->model->origin));
        job->tree.entries[job->tree.count++] =
            kiln_tree_entry_of((kiln_box){point, point}, vertex, KILN_NONE);
    }
    return kiln_box_tree_build(ctx, &job->tree);
}

typedef struct {
    kiln_flush_job *job;
    unsigned axes;
} level_face;

static bool fix_vertex(void *user, uint32_t vertex)
{
    const level_face *face = user;
    face->job->fixed_axes[vertex] |= face->axes;
    return --face->job->tries_left > 0;
}

/* What lies in a face along the axes stays in it. A face of a plane that is only just oblique may
 * lie along them by rounding alone, and holds nothing. */
static void fix_levels(kiln_flush_job *job)
{
    for (size_t e = 0; e < job->mesh.element_count; e++) {
        const kiln_box box = kiln_element_box(&job->mesh, e);
        level_face face = {job, kiln_box_flat_axes(box)};
        if (!face.axes || job->is_in_plane[e])
            continue;
        const kiln_vec3 normal = kiln_side_normal(&job->mesh, 2 * e);
        if (!kiln_flush_is_wide(job, e, kiln_flush_element_error(job, e, normal)))
            continue;
        const kiln_region region = kiln_flush_region(job, box);
        for (int i = 0; i < 3; i++)
            fix_vertex(&face, job->mesh.elements[e].vertex[i]);
        kiln_box_tree_search(&job->tree, &region, fix_vertex, &face);
    }
}

/* The largest first, since a vertex can lie in only three planes of its choice. */
static bool align_planes(kiln_flush_job *job)
{
    size_t count = 0;
    uint32_t *order = kiln_rank(job->ctx, job->areas, job->plane_count, &count);
    bool ok = order != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        const kiln_flush_plane *plane = &job->planes[order[i]];
        const kiln_vec3 normal = kiln_side_normal(&job->mesh, 2 * (size_t)plane->seed);
        ok = kiln_flush_align(job, job->listed + plane->first, plane->count,
                              kiln_frame_about(normal), false);
    }
    kiln_free(order);
    return ok;
}

static void move_positions(const kiln_flush_job *job, const uint32_t *vertex_of, kiln_model *model)
{
    for (size_t i = 0; i < model->position_count; i++)
        if (vertex_of[i] != KILN_NONE && job->freedom_of[vertex_of[i]])
            model->positions[i] =
                kiln_add(model->positions[i],
                         kiln_sub(job->mesh.positions[vertex_of[i]], job->written[vertex_of[i]]));
}

static bool make_flush(kiln_flush_job *job, kiln_rounding rounding, kiln_model *model)
{
    uint32_t *vertex_of;
    bool ok = KILN_NEW(job->ctx, vertex_of, model->position_count) &&
              kiln_weld_model(job->ctx, job->model, &job->mesh, vertex_of) &&
              describe_vertices(job, rounding) &&
              KILN_NEW(job->ctx, job->is_in_plane, job->mesh.element_count) &&
              kiln_flush_find_planes(job);
    if (ok)
        fix_levels(job);
    ok = ok && align_planes(job) && kiln_flush_close_cracks(job);
    if (ok)
        move_positions(job, vertex_of, model);
    kiln_free(vertex_of);
    return ok;
}

bool kiln_make_flush(kiln_context *ctx, kiln_model *model)
{
    const kiln_rounding rounding = kiln_rounding_of(model->positions, model->position_count);
    kiln_model centred = *model;
    centred.positions =
        kiln_copy(ctx, model->positions, model->position_count, sizeof *model->positions);
    if (!centred.positions)
        return false;
    kiln_model_recentre(&centred);
    kiln_flush_job job = {ctx, &centred,
                          .tries_left = SPARE_TRIES + TRIES_PER_FACE * (long)model->face_count};
    const bool ok = !needs_care(&centred, rounding) || make_flush(&job, rounding, model);
    kiln_free(job.freedoms);
    kiln_free(job.freedom_of);
    kiln_free(job.fixed_axes);
    kiln_free(job.is_in_plane);
    kiln_free(job.listed);
    kiln_free(job.areas);
    kiln_free(job.planes);
    kiln_box_tree_free(&job.tree);
    kiln_free(job.roundings);
    kiln_free(job.written);
    kiln_mesh_free(&job.mesh);
    kiln_free(centred.positions);
    return ok;
}
