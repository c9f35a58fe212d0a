/* Moving a vertex onto a plane is a Kalman update by an exact measurement, in square-root form: it
 * takes the shortest way that its freedom allows, and loses the freedom to leave the plane. */
#include "mesh/flush/job.h"

#define FARTHEST                                                                                   \
    4 /* roundings, which are half steps: the vertex's own error, and three planes'                \
       */

static kiln_freedom freedom_of(const kiln_flush_job *job, uint32_t vertex)
{
    if (job->freedom_of[vertex])
        return job->freedoms[job->freedom_of[vertex] - 1];
    const kiln_vec3 r = job->roundings[vertex];
    const unsigned fixed = job->fixed_axes[vertex];
    return (kiln_freedom){
        {{fixed & 1 ? 0 : r.x, 0, 0}, {0, fixed & 2 ? 0 : r.y, 0}, {0, 0, fixed & 4 ? 0 : r.z}}};
}

static bool set_freedom(kiln_flush_job *job, uint32_t vertex, const kiln_freedom *freedom)
{
    if (!job->freedom_of[vertex]) {
        if (!KILN_RESERVE(job->ctx, job->freedoms, job->freedom_count + 1))
            return false;
        job->freedom_of[vertex] = (uint32_t)++job->freedom_count;
    }
    job->freedoms[job->freedom_of[vertex] - 1] = *freedom;
    return true;
}

/* What each way adds to the height. */
static kiln_vec3 rises_of(const kiln_freedom *freedom, kiln_vec3 gradient)
{
    return (kiln_vec3){kiln_dot(freedom->ways[0], gradient), kiln_dot(freedom->ways[1], gradient),
                       kiln_dot(freedom->ways[2], gradient)};
}

/* A vertex with less freedom than this toward a plane has none. */
static double least_freedom(const kiln_flush_job *job)
{
    return job->model->tolerance.low / 100;
}

static bool is_within_rounding(const kiln_flush_job *job, uint32_t vertex, kiln_vec3 point)
{
    const kiln_vec3 most = kiln_scale(job->roundings[vertex], FARTHEST);
    const kiln_box allowed = {kiln_sub(job->written[vertex], most),
                              kiln_add(job->written[vertex], most)};
    return kiln_box_holds(allowed, (kiln_box){point, point});
}

static bool move_onto(kiln_flush_job *job, uint32_t vertex, const kiln_plane_fit *fit)
{
    kiln_freedom freedom = freedom_of(job, vertex);
    const kiln_vec3 rises = rises_of(&freedom, kiln_plane_fit_gradient(fit));
    if (kiln_length(rises) <= least_freedom(job))
        return true;
    kiln_vec3 step = {0, 0, 0}; /* adds 1 to the height */
    for (int k = 0; k < 3; k++)
        step = kiln_add_scaled(step, freedom.ways[k],
                               kiln_component(rises, k) / kiln_dot(rises, rises));
    kiln_vec3 *position = &job->mesh.positions[vertex];
    const kiln_vec3 moved =
        kiln_add_scaled(*position, step, -kiln_plane_fit_offset(fit, *position).height);
    if (!is_within_rounding(job, vertex, moved))
        return true;
    *position = moved;
    for (int k = 0; k < 3; k++)
        freedom.ways[k] = kiln_add_scaled(freedom.ways[k], step, -kiln_component(rises, k));
    return set_freedom(job, vertex, &freedom);
}

/* The less a vertex can move, the more the plane goes to it. */
static kiln_plane_fit fit_to(const kiln_flush_job *job, const uint32_t *vertices, size_t count,
                             kiln_frame frame, bool is_line, kiln_vec3 gradient)
{
    const kiln_vec3 *positions = job->mesh.positions;
    kiln_plane_fit fit = kiln_plane_fit_start(positions[vertices[0]], frame, is_line);
    for (size_t i = 0; i < count; i++) {
        const kiln_freedom freedom = freedom_of(job, vertices[i]);
        kiln_plane_fit_offer(&fit, positions[vertices[i]],
                             kiln_length(rises_of(&freedom, gradient)) + least_freedom(job));
    }
    return fit;
}

bool kiln_flush_align(kiln_flush_job *job, const uint32_t *vertices, size_t count, kiln_frame frame,
                      bool is_line)
{
    /* The weights depend on the normal, so a first fit finds that. */
    kiln_plane_fit fit = fit_to(job, vertices, count, frame, is_line, frame.normal);
    fit = fit_to(job, vertices, count, frame, is_line, kiln_plane_fit_gradient(&fit));
    for (size_t i = 0; i < count; i++)
        if (!move_onto(job, vertices[i], &fit))
            return false;
    return true;
}
