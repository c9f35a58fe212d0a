/* Works one vertex at a time. The corners there that blend with each other form a fan, and share a
 * normal. */
#include "mesh/smooth.h"

#include "base/sets.h"
#include "base/sort.h"

#define CREASE_COSINE 0.51 /* just under 60 degrees, so that a hexagonal prism is always sharp */
#define FLAT_COSINE (1 - 1e-12)

enum {
    MOST_PARTNERS = 3, /* on one edge: enough for a doubled surface, and keeps the work linear */
    ITEMS_PER_POLL = 1 << 16,
};

/* A face's corner at the current vertex. */
typedef struct {
    uint32_t corner;  /* 3 f + i for corner i of face f */
    kiln_vec3 normal; /* of the face; zero if that has no area */
    double angle;
    kiln_vec3 fan;      /* at the root of a fan: its normal */
    uint32_t stored[2]; /* and that normal's index in the model, for each sign */
} wedge;

/* One of a wedge's two edges: its far vertex in the high half, and in the low half twice the
 * wedge's number, plus one if the edge arrives at the current vertex. */
typedef uint64_t spoke;

static uint32_t wedge_of(spoke s)
{
    return (uint32_t)s / 2;
}

typedef struct {
    kiln_context *ctx;
    kiln_model *model;
    const uint32_t *groups;
    uint32_t *ends, *corners; /* the corners at vertex v are corners[ends[v - 1] ... ends[v] - 1] */
    wedge *wedges;
    spoke *spokes;
    uint32_t *fans;
} smoother;

static bool keep_going(const smoother *job, size_t item)
{
    return item % ITEMS_PER_POLL != 0 || kiln_progress(job->ctx, 0);
}

static bool sort_corners(smoother *job)
{
    const kiln_model *model = job->model;
    if (!KILN_NEW(job->ctx, job->ends, model->position_count + 1) ||
        !KILN_NEW(job->ctx, job->corners, 3 * model->face_count))
        return false;
    for (size_t face = 0; face < model->face_count; face++)
        for (int i = 0; i < 3 && job->groups[face]; i++)
            job->ends[model->faces[face].position[i] + 1]++;
    for (size_t vertex = 0; vertex < model->position_count; vertex++)
        job->ends[vertex + 1] += job->ends[vertex];
    for (uint32_t face = 0; face < model->face_count; face++) {
        for (uint32_t i = 0; i < 3 && job->groups[face]; i++)
            job->corners[job->ends[model->faces[face].position[i]]++] = 3 * face + i;
        if (!keep_going(job, face))
            return false;
    }
    return true;
}

static void add_wedge(const smoother *job, uint32_t number, uint32_t corner)
{
    const kiln_vec3 *positions = job->model->positions;
    const uint32_t *vertices = job->model->faces[corner / 3].position;
    const uint32_t next = vertices[(corner + 1) % 3], previous = vertices[(corner + 2) % 3];
    const kiln_vec3 a = kiln_sub(positions[next], positions[vertices[corner % 3]]);
    const kiln_vec3 b = kiln_sub(positions[previous], positions[vertices[corner % 3]]);
    const kiln_vec3 cross = kiln_cross(a, b);
    job->wedges[number] = (wedge){.corner = corner,
                                  .normal = kiln_unit(cross),
                                  .angle = atan2(kiln_length(cross), kiln_dot(a, b)),
                                  .stored = {KILN_NONE, KILN_NONE}};
    job->spokes[2 * number] = (spoke)next << 32 | 2 * number;
    job->spokes[2 * number + 1] = (spoke)previous << 32 | (2 * number + 1);
    job->fans[number] = number;
}

/* Two spokes along one edge run the same way if one of their faces is flipped. */
static bool blends(const smoother *job, spoke a, spoke b)
{
    const wedge *first = &job->wedges[wedge_of(a)], *second = &job->wedges[wedge_of(b)];
    const double cosine = kiln_dot(first->normal, second->normal);
    return job->groups[first->corner / 3] == job->groups[second->corner / 3] &&
           (a % 2 == b % 2 ? -cosine : cosine) > CREASE_COSINE;
}

/* Each face counts by its angle at the vertex, so the normal does not depend on how a surface was
 * cut into triangles (Thürmer and Wüthrich, 1998). */
static void find_fans(const smoother *job, uint32_t count)
{
    const spoke *spokes = job->spokes, *end = spokes + 2 * (size_t)count;
    kiln_sort_numbers(job->spokes, 2 * (size_t)count);
    for (const spoke *a = spokes; a < end; a++)
        for (const spoke *b = a + 1; b < end && b - a <= MOST_PARTNERS && *b >> 32 == *a >> 32; b++)
            if (blends(job, *a, *b))
                kiln_sets_join(job->fans, wedge_of(*a), wedge_of(*b));
    for (uint32_t i = 0; i < count; i++) {
        const wedge *part = &job->wedges[i];
        kiln_vec3 *sum = &job->wedges[kiln_sets_root(job->fans, i)].fan;
        *sum = kiln_add_scaled(*sum, part->normal,
                               kiln_dot(*sum, part->normal) < 0 ? -part->angle : part->angle);
    }
}

static bool store_normal(const smoother *job, kiln_vec3 normal, uint32_t *index)
{
    kiln_model *model = job->model;
    if (*index != KILN_NONE)
        return true;
    if (!KILN_RESERVE(job->ctx, model->normals, model->normal_count + 1))
        return false;
    *index = (uint32_t)model->normal_count;
    model->normals[model->normal_count++] = normal;
    model->made_normal_count++;
    return true;
}

/* Gives a normal only to the corners where it differs from their face's. */
static bool smooth_vertex(smoother *job, const uint32_t *corners, uint32_t count)
{
    if (!KILN_RESERVE(job->ctx, job->wedges, count) || !KILN_RESERVE(job->ctx, job->fans, count) ||
        !KILN_RESERVE(job->ctx, job->spokes, 2 * (size_t)count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        add_wedge(job, i, corners[i]);
    find_fans(job, count);
    for (uint32_t i = 0; i < count; i++) {
        wedge *root = &job->wedges[kiln_sets_root(job->fans, i)];
        if (root == &job->wedges[i])
            root->fan = kiln_unit(root->fan);
        const double cosine = kiln_dot(root->fan, job->wedges[i].normal);
        if (cosine == 0 || fabs(cosine) > FLAT_COSINE)
            continue;
        uint32_t *index = &root->stored[cosine < 0];
        if (!store_normal(job, kiln_scale(root->fan, copysign(1, cosine)), index))
            return false;
        job->model->faces[corners[i] / 3].normal[corners[i] % 3] = *index;
    }
    return true;
}

/* A face that is curved at some of its corners takes its own normal at the others. */
static bool complete_face(const smoother *job, size_t face)
{
    uint32_t *normals = job->model->faces[face].normal, own = KILN_NONE;
    const int missing =
        (normals[0] == KILN_NONE) + (normals[1] == KILN_NONE) + (normals[2] == KILN_NONE);
    if (missing == 0 || missing == 3)
        return true;
    kiln_vec3 corners[3];
    kiln_face_corners(job->model, face, corners);
    const kiln_vec3 area_normal = kiln_area_normal(corners);
    const bool has_area = kiln_length(area_normal) > 1e-150;
    if (has_area && !store_normal(job, kiln_unit(area_normal), &own))
        return false;
    for (int i = 0; i < 3; i++)
        if (normals[i] == KILN_NONE || !has_area)
            normals[i] = own;
    return true;
}

bool kiln_smooth_normals(kiln_context *ctx, kiln_model *model, const uint32_t *groups)
{
    smoother job = {.ctx = ctx, .model = model, .groups = groups};
    bool ok = sort_corners(&job);
    for (uint32_t vertex = 0, begin = 0; ok && vertex < model->position_count; vertex++) {
        ok = smooth_vertex(&job, job.corners + begin, job.ends[vertex] - begin) &&
             keep_going(&job, vertex);
        begin = job.ends[vertex];
    }
    for (size_t face = 0; ok && face < model->face_count; face++)
        ok = complete_face(&job, face) && keep_going(&job, face);
    kiln_free(job.fans);
    kiln_free(job.spokes);
    kiln_free(job.wedges);
    kiln_free(job.corners);
    kiln_free(job.ends);
    return ok;
}
