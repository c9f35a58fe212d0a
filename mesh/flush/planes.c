/* Region growing, from the largest triangles. A plane takes in the vertices that lie on its
 * triangles, whatever they belong to, and then those triangles at them that lie in it too. */
#include "mesh/flush/job.h"
#include "mesh/repair/cover.h"

#define PARALLEL 0.7 /* the cosine: rounding tilts a small triangle a long way */

/* A wall may take in a poster that has grown by itself before. More would be quadratic. */
enum { MOST_PLANES = 2 };

typedef struct {
    kiln_flush_job *job;
    kiln_buckets corners;                     /* by vertex; corner i of element e is 3 e + i */
    uint8_t *plane_counts;                    /* per element */
    uint32_t *vertex_stamps, *element_stamps; /* 1 + the seed of the last plane that took it */
    uint64_t *edges;
    /* The plane at hand: */
    uint32_t stamp;
    kiln_plane_fit fit;
    double worst_error; /* of its vertices */
    size_t element_count;
    uint32_t *elements;
    bool is_touched; /* by a vertex that is no corner of the element that it lies on */
    /* The element at hand: */
    kiln_vec3 at[3];
    kiln_edge_functions outline;
    double margin;
} grower;

static double height_of(const grower *g, uint32_t vertex)
{
    return kiln_plane_fit_offset(&g->fit, g->job->written[vertex]).height;
}

/* Whether a short edge leads from the vertex down to the plane, as at the rim of a thin plate. */
static bool is_raised(const grower *g, uint32_t vertex, double height)
{
    kiln_flush_job *job = g->job;
    for (uint32_t i = g->corners.first[vertex];
         i < g->corners.first[vertex + 1] && --job->tries_left > 0; i++)
        for (uint32_t step = 1; step < 3; step++) {
            const uint32_t other =
                kiln_half_from(&job->mesh, kiln_half_after(g->corners.items[i], step));
            const double length = kiln_distance(job->written[vertex], job->written[other]);
            if (length < 3 * fabs(height) &&
                copysign(1, height) * (height - height_of(g, other)) > length / 2)
                return true;
        }
    return false;
}

/* The plane errs as much as its vertices between them, and three times as much at the fourth corner
 * of a parallelogram. Farther out, it is not trusted. */
static bool lies_in_plane(const grower *g, uint32_t vertex)
{
    if (g->vertex_stamps[vertex] == g->stamp)
        return true;
    const double error = kiln_flush_error(g->job, vertex, g->fit.frame.normal);
    const kiln_plane_offset offset = kiln_plane_fit_offset(&g->fit, g->job->written[vertex]);
    const double reach = error + kiln_max(error, kiln_min(1.75 * offset.error, 3 * g->worst_error));
    return fabs(offset.height) <= error ||
           (fabs(offset.height) <= reach && !is_raised(g, vertex, offset.height));
}

static bool take_vertex(grower *g, uint32_t vertex)
{
    kiln_flush_job *job = g->job;
    if (g->vertex_stamps[vertex] == g->stamp)
        return true;
    if (!KILN_RESERVE(job->ctx, job->listed, job->listed_count + 1))
        return false;
    const double error = kiln_flush_error(job, vertex, g->fit.frame.normal);
    g->vertex_stamps[vertex] = g->stamp;
    g->worst_error = kiln_max(g->worst_error, error);
    job->listed[job->listed_count++] = vertex;
    kiln_plane_fit_offer(&g->fit, job->written[vertex], error);
    return true;
}

static bool take_element(grower *g, uint32_t element)
{
    const uint32_t *v = g->job->mesh.elements[element].vertex;
    if (!KILN_RESERVE(g->job->ctx, g->elements, g->element_count + 1))
        return false;
    g->elements[g->element_count++] = element;
    g->element_stamps[element] = g->stamp;
    g->plane_counts[element]++;
    return take_vertex(g, v[0]) && take_vertex(g, v[1]) && take_vertex(g, v[2]);
}

static bool take_elements_at(grower *g, uint32_t vertex)
{
    kiln_flush_job *job = g->job;
    for (uint32_t i = g->corners.first[vertex];
         i < g->corners.first[vertex + 1] && --job->tries_left > 0; i++) {
        const uint32_t element = g->corners.items[i] / 3, *v = job->mesh.elements[element].vertex;
        if (g->element_stamps[element] != g->stamp && g->plane_counts[element] < MOST_PLANES &&
            fabs(kiln_dot(kiln_side_normal(&job->mesh, 2 * (size_t)element), g->fit.frame.normal)) >
                PARALLEL &&
            lies_in_plane(g, v[0]) && lies_in_plane(g, v[1]) && lies_in_plane(g, v[2]) &&
            !take_element(g, element))
            return false;
    }
    return true;
}

static bool try_vertex(void *user, uint32_t vertex)
{
    grower *g = user;
    const kiln_vec3 point = g->job->written[vertex];
    if (kiln_depth_in(&g->outline, point) >= -g->margin && lies_in_plane(g, vertex)) {
        g->is_touched |= kiln_distance(point, g->at[0]) > 2 * g->margin &&
                         kiln_distance(point, g->at[1]) > 2 * g->margin &&
                         kiln_distance(point, g->at[2]) > 2 * g->margin;
        if (!take_vertex(g, vertex))
            return false;
    }
    return --g->job->tries_left > 0;
}

static void take_vertices_on(grower *g, uint32_t element)
{
    const kiln_flush_job *job = g->job;
    const kiln_vec3 normal = kiln_side_normal(&job->mesh, 2 * (size_t)element);
    kiln_element_corners(&job->mesh, element, g->at);
    g->outline = kiln_edge_functions_of(g->at, normal);
    g->margin = kiln_flush_element_error(job, element, (kiln_vec3){1, 1, 1});
    kiln_region region = kiln_flush_region(job, kiln_triangle_box(g->at));
    const double level = kiln_dot(normal, g->at[0]);
    const double slack = 4 * g->margin + kiln_triangle_tolerance(job->model, g->at);
    region.slabs[region.slab_count++] = (kiln_slab){normal, level - slack, level + slack};
    for (int i = 0; i < 3; i++)
        region.slabs[region.slab_count++] =
            (kiln_slab){g->outline.inward[i], g->outline.offset[i] - slack, INFINITY};
    kiln_box_tree_search(&job->tree, &region, try_vertex, g);
}

/* Whether two elements lie on the same side of an edge, as those of a doubled face do. */
static bool is_doubled(grower *g)
{
    const kiln_mesh *mesh = &g->job->mesh;
    const size_t count = 3 * g->element_count;
    if (!KILN_RESERVE(g->job->ctx, g->edges, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const size_t element = g->elements[i / 3], half = 3 * element + i % 3;
        const uint64_t from = kiln_half_from(mesh, half), to = kiln_half_to(mesh, half);
        g->edges[i] = kiln_dot(kiln_element_area_normal(mesh, element), g->fit.frame.normal) > 0
                          ? from << 32 | to
                          : to << 32 | from;
    }
    kiln_sort_numbers(g->edges, count);
    for (size_t i = 1; i < count; i++)
        if (g->edges[i] == g->edges[i - 1])
            return true;
    return false;
}

/* A surface that nothing else lies in is left as it was written. */
static bool keep_plane(grower *g, kiln_flush_plane plane)
{
    kiln_flush_job *job = g->job;
    const kiln_box box = kiln_flush_box(job, job->listed + plane.first, plane.count);
    if (kiln_box_diagonal(box) < KILN_FLUSH_LENGTH * g->worst_error ||
        !(g->is_touched || is_doubled(g))) {
        job->listed_count = plane.first;
        return job->ctx->status == KILN_OK;
    }
    if (!KILN_RESERVE(job->ctx, job->planes, job->plane_count + 1) ||
        !KILN_RESERVE(job->ctx, job->areas, job->plane_count + 1))
        return false;
    double area = 0;
    for (size_t i = 0; i < g->element_count; i++) {
        area += kiln_element_area(&job->mesh, g->elements[i]);
        job->is_in_plane[g->elements[i]] = true;
    }
    job->areas[job->plane_count] = (float)area;
    job->planes[job->plane_count++] = plane;
    return true;
}

static bool grow_from(grower *g, uint32_t seed)
{
    kiln_flush_job *job = g->job;
    const size_t first = job->listed_count;
    g->stamp = seed + 1;
    g->fit = kiln_plane_fit_start(kiln_element_centre(&job->mesh, seed),
                                  kiln_frame_about(kiln_side_normal(&job->mesh, 2 * (size_t)seed)),
                                  false);
    g->worst_error = 0;
    g->element_count = 0;
    g->is_touched = false;
    bool ok = take_element(g, seed);
    /* The surface's own triangles come first, so that the plane is at its best for the rest. */
    for (size_t vertex = first, element = 0;
         ok && (vertex < job->listed_count || element < g->element_count);) {
        if (vertex < job->listed_count)
            take_elements_at(g, job->listed[vertex++]);
        else
            take_vertices_on(g, g->elements[element++]);
        ok = (vertex + element) % 4096 ? job->ctx->status == KILN_OK : kiln_still_wanted(job->ctx);
    }
    return ok && keep_plane(g, (kiln_flush_plane){seed, first, job->listed_count - first});
}

/* Rounding does not part equal coordinates, so a plane along the axes has lost nothing. */
static uint32_t *rank_seeds(const kiln_flush_job *job, size_t *count)
{
    const kiln_mesh *mesh = &job->mesh;
    float *areas;
    if (!KILN_NEW(job->ctx, areas, mesh->element_count))
        return NULL;
    for (size_t e = 0; e < mesh->element_count; e++)
        if (!kiln_box_flat_axes(kiln_element_box(mesh, e)) &&
            kiln_flush_matters(job, e,
                               kiln_flush_element_error(job, e, kiln_side_normal(mesh, 2 * e))))
            areas[e] = (float)kiln_element_area(mesh, e);
    uint32_t *seeds = kiln_rank(job->ctx, areas, mesh->element_count, count);
    kiln_free(areas);
    return seeds;
}

static bool list_corners(grower *g)
{
    const kiln_mesh *mesh = &g->job->mesh;
    uint32_t *vertices;
    if (!KILN_NEW(g->job->ctx, vertices, 3 * mesh->element_count))
        return false;
    for (size_t half = 0; half < 3 * mesh->element_count; half++)
        vertices[half] = kiln_half_from(mesh, half);
    const bool ok = kiln_buckets_fill(g->job->ctx, vertices, 3 * mesh->element_count,
                                      mesh->vertex_count, &g->corners);
    kiln_free(vertices);
    return ok;
}

bool kiln_flush_find_planes(kiln_flush_job *job)
{
    const kiln_mesh *mesh = &job->mesh;
    grower g = {.job = job};
    size_t count = 0;
    uint32_t *seeds = rank_seeds(job, &count);
    bool ok = seeds && list_corners(&g) &&
              KILN_NEW(job->ctx, g.plane_counts, mesh->element_count) &&
              KILN_NEW(job->ctx, g.element_stamps, mesh->element_count) &&
              KILN_NEW(job->ctx, g.vertex_stamps, mesh->vertex_count);
    for (size_t i = 0; ok && i < count && job->tries_left > 0; i++)
        ok = (i % 4096 != 0 || kiln_still_wanted(job->ctx)) &&
             (g.plane_counts[seeds[i]] > 0 || grow_from(&g, seeds[i]));
    kiln_free(g.elements);
    kiln_free(g.edges);
    kiln_free(g.vertex_stamps);
    kiln_free(g.element_stamps);
    kiln_free(g.plane_counts);
    kiln_buckets_free(&g.corners);
    kiln_free(seeds);
    return ok;
}
