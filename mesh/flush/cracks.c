/* Rounding opens a T-junction within its plane too. The vertices on an open edge go to the plane
 * that stands upright on it. */
#include "mesh/edges.h"
#include "mesh/flush/job.h"

typedef struct {
    kiln_flush_job *job;
    /* The edge at hand: */
    kiln_frame frame; /* along it, out of its element, and across it */
    double length;
    kiln_vec3 errors; /* along those axes */
    size_t count;
    uint32_t *vertices; /* its ends, and then those that lie on it */
} crack;

static kiln_frame frame_of(const kiln_mesh *mesh, size_t half)
{
    const kiln_vec3 along = kiln_unit(kiln_sub(mesh->positions[kiln_half_to(mesh, half)],
                                               mesh->positions[kiln_half_from(mesh, half)]));
    const kiln_vec3 normal = kiln_side_normal(mesh, half / 3 * 2);
    return (kiln_frame){along, normal, kiln_cross(along, normal)};
}

static bool try_vertex(void *user, uint32_t vertex)
{
    crack *c = user;
    const kiln_vec3 *positions = c->job->mesh.positions;
    const kiln_vec3 at =
        kiln_to_frame(&c->frame, kiln_sub(positions[vertex], positions[c->vertices[0]]));
    if (kiln_min(at.x, c->length - at.x) > 4 * c->errors.x && fabs(at.y) <= 2 * c->errors.y &&
        fabs(at.z) <= 2 * c->errors.z) {
        if (!KILN_RESERVE(c->job->ctx, c->vertices, c->count + 1))
            return false;
        c->vertices[c->count++] = vertex;
    }
    return --c->job->tries_left > 0;
}

static bool close_crack(crack *c, size_t half)
{
    kiln_flush_job *job = c->job;
    const kiln_mesh *mesh = &job->mesh;
    c->vertices[0] = kiln_half_from(mesh, half);
    c->vertices[1] = kiln_half_to(mesh, half);
    c->count = 2;
    c->frame = frame_of(mesh, half);
    const kiln_vec3 from = mesh->positions[c->vertices[0]];
    c->length = kiln_distance(from, mesh->positions[c->vertices[1]]);
    c->errors = (kiln_vec3){kiln_flush_element_error(job, half / 3, c->frame.tangent),
                            kiln_flush_element_error(job, half / 3, c->frame.bitangent),
                            kiln_flush_element_error(job, half / 3, c->frame.normal)};
    kiln_region region = kiln_flush_region(job, kiln_flush_box(job, c->vertices, 2));
    /* The tree has the vertices where they were written. */
    const double slack = 8 * kiln_length(c->errors) + kiln_box_tolerance(job->model, region.box);
    for (int i = 0; i < 2; i++) {
        const kiln_vec3 axis = i ? c->frame.normal : c->frame.bitangent;
        region.slabs[region.slab_count++] =
            (kiln_slab){axis, kiln_dot(axis, from) - slack, kiln_dot(axis, from) + slack};
    }
    kiln_box_tree_search(&job->tree, &region, try_vertex, c);
    return job->ctx->status == KILN_OK &&
           (c->count == 2 || kiln_flush_align(job, c->vertices, c->count, c->frame, true));
}

/* The length of an open edge that rounding may have parted from its neighbours, or else 0. */
static double oblique_length(const kiln_flush_job *job, size_t half)
{
    const uint32_t ends[2] = {kiln_half_from(&job->mesh, half), kiln_half_to(&job->mesh, half)};
    const kiln_box box = kiln_flush_box(job, ends, 2);
    const unsigned flat = kiln_box_flat_axes(box);
    if (flat & (flat - 1))
        return 0;
    const double error = kiln_flush_element_error(job, half / 3, frame_of(&job->mesh, half).normal);
    const double length = kiln_box_diagonal(box);
    return length >= KILN_FLUSH_LENGTH * error && kiln_flush_matters(job, half / 3, error) ? length
                                                                                           : 0;
}

bool kiln_flush_close_cracks(kiln_flush_job *job)
{
    const size_t halves = 3 * job->mesh.element_count;
    crack c = {.job = job};
    float *lengths = NULL;
    uint32_t *radial_next = kiln_radial_cycles_find(job->ctx, &job->mesh), *order = NULL;
    bool ok =
        radial_next && KILN_NEW(job->ctx, lengths, halves) && KILN_NEW(job->ctx, c.vertices, 2);
    for (size_t half = 0; ok && half < halves; half++)
        lengths[half] = radial_next[half] == half ? (float)oblique_length(job, half) : 0;
    size_t count = 0;
    ok = ok && (order = kiln_rank(job->ctx, lengths, halves, &count));
    for (size_t i = 0; ok && i < count && job->tries_left > 0; i++)
        ok = (i % 4096 != 0 || kiln_still_wanted(job->ctx)) && close_crack(&c, order[i]);
    kiln_free(order);
    kiln_free(c.vertices);
    kiln_free(lengths);
    kiln_free(radial_next);
    return ok;
}
