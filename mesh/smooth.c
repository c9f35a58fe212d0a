#include "mesh/smooth.h"

#include "base/sets.h"
#include "mesh/edges.h"

#define CREASE_COSINE 0.51 /* just under 60 degrees, so that a hexagonal prism is always sharp */
#define FLAT_COSINE (1 - 1e-12)

enum { FACES_PER_POLL = 1 << 16 };

/* Corner 3 f + i is corner i of face f. Corners that share a normal form a fan. */
typedef struct {
    kiln_context *ctx;
    kiln_model *model;
    const uint32_t *groups;
    kiln_vec3 *flat; /* per face: its unit normal; zero if it is degenerate or not smoothed */
    uint32_t *fans;  /* per corner */
    size_t fan_count;
    kiln_vec3 *fan_normals;
    uint32_t *stored; /* per fan, for each sign of its normal: the index in the model, plus one */
} smoother;

static bool keep_going(const smoother *job, size_t item)
{
    return item % FACES_PER_POLL != 0 || kiln_progress(job->ctx, 0);
}

static bool find_flat_normals(const smoother *job)
{
    for (size_t face = 0; face < job->model->face_count; face++) {
        kiln_vec3 corners[3];
        kiln_face_corners(job->model, face, corners);
        if (job->groups[face])
            job->flat[face] = kiln_unit(kiln_area_normal(corners));
        if (!keep_going(job, face))
            return false;
    }
    return true;
}

static uint32_t next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

/* Half-edges `a` and `b` lie on one edge. They run the same way if one face is flipped. */
static void join_across(const smoother *job, const kiln_mesh *mesh, uint32_t a, uint32_t b)
{
    const bool flipped = kiln_half_from(mesh, a) == kiln_half_from(mesh, b);
    const double cosine = kiln_dot(job->flat[a / 3], job->flat[b / 3]);
    if (job->groups[a / 3] != job->groups[b / 3] || (flipped ? -cosine : cosine) < CREASE_COSINE)
        return;
    kiln_sets_join(job->fans, a, flipped ? b : next_corner(b));
    kiln_sets_join(job->fans, next_corner(a), flipped ? next_corner(b) : b);
}

static bool find_fans(smoother *job)
{
    enum { MOST_PARTNERS = 3 }; /* enough for a surface that is doubled, and keeps this linear */
    const kiln_model *model = job->model;
    kiln_mesh mesh = {.vertex_count = model->position_count, .element_count = model->face_count};
    kiln_edges edges = {0};
    bool ok = KILN_NEW(job->ctx, mesh.elements, mesh.element_count);
    for (size_t corner = 0; ok && corner < 3 * model->face_count; corner++)
        mesh.elements[corner / 3].vertex[corner % 3] =
            model->faces[corner / 3].position[corner % 3];
    ok = ok && kiln_edges_find(job->ctx, &mesh, &edges);
    job->fans = ok ? kiln_sets_new(job->ctx, 3 * model->face_count) : NULL;
    ok = job->fans != NULL;
    for (size_t edge = 0; ok && edge < edges.count; edge++) {
        const uint32_t end = edges.first[edge + 1];
        for (uint32_t i = edges.first[edge]; i < end; i++)
            for (uint32_t j = i + 1; j < end && j <= i + MOST_PARTNERS; j++)
                join_across(job, &mesh, edges.halves[i], edges.halves[j]);
        ok = keep_going(job, edge);
    }
    if (ok)
        job->fan_count = kiln_sets_number(job->fans, 3 * model->face_count);
    kiln_edges_free(&edges);
    kiln_mesh_free(&mesh);
    return ok;
}

/* Each face counts by its angle at the vertex, so the result does not depend on how a surface was
 * cut into triangles (Thürmer and Wüthrich, 1998). */
static bool sum_fan_normals(const smoother *job)
{
    for (size_t face = 0; face < job->model->face_count; face++) {
        kiln_vec3 corners[3];
        kiln_face_corners(job->model, face, corners);
        const double twice_area = 2 * kiln_dot(kiln_area_normal(corners), job->flat[face]);
        for (int i = 0; twice_area > 0 && i < 3; i++) {
            const double angle =
                atan2(twice_area, kiln_dot(kiln_sub(corners[(i + 1) % 3], corners[i]),
                                           kiln_sub(corners[(i + 2) % 3], corners[i])));
            kiln_vec3 *sum = &job->fan_normals[job->fans[3 * face + i]];
            *sum = kiln_add_scaled(*sum, job->flat[face],
                                   kiln_dot(*sum, job->flat[face]) < 0 ? -angle : angle);
        }
        if (!keep_going(job, face))
            return false;
    }
    for (size_t fan = 0; fan < job->fan_count; fan++)
        job->fan_normals[fan] = kiln_unit(job->fan_normals[fan]);
    return true;
}

static bool store_normals(const smoother *job, size_t face)
{
    kiln_model *model = job->model;
    const uint32_t *fans = &job->fans[3 * face];
    double cosines[3];
    bool curved = false;
    for (int i = 0; i < 3; i++) {
        cosines[i] = kiln_dot(job->fan_normals[fans[i]], job->flat[face]);
        if (cosines[i] == 0)
            return true;
        curved |= fabs(cosines[i]) < FLAT_COSINE;
    }
    for (int i = 0; curved && i < 3; i++) {
        uint32_t *stored = &job->stored[2 * (size_t)fans[i] + (cosines[i] < 0)];
        if (*stored == 0) {
            if (!KILN_RESERVE(job->ctx, model->normals, model->normal_count + 1))
                return false;
            model->normals[model->normal_count++] =
                kiln_scale(job->fan_normals[fans[i]], copysign(1, cosines[i]));
            *stored = (uint32_t)model->normal_count;
        }
        model->faces[face].normal[i] = *stored - 1;
    }
    return true;
}

bool kiln_smooth_normals(kiln_context *ctx, kiln_model *model, const uint32_t *groups)
{
    smoother job = {.ctx = ctx, .model = model, .groups = groups};
    bool ok = KILN_NEW(ctx, job.flat, model->face_count) && find_flat_normals(&job) &&
              find_fans(&job) && KILN_NEW(ctx, job.fan_normals, job.fan_count) &&
              sum_fan_normals(&job) && KILN_NEW(ctx, job.stored, 2 * job.fan_count);
    for (size_t face = 0; ok && face < model->face_count; face++)
        ok = store_normals(&job, face) && keep_going(&job, face);
    kiln_free(job.stored);
    kiln_free(job.fan_normals);
    kiln_free(job.fans);
    kiln_free(job.flat);
    return ok;
}
