/* Closes T-junctions. Only rims take part: a finely divided wall that stands on the diagonal of a
 * floor should not divide the floor. */
#include "mesh/repair/joins.h"
#include "mesh/repair/split.h"
#include "mesh/spatial/box_tree.h"
#include "mesh/weld.h"

#include <stdlib.h>

/* In a tangle of long edges, each passes close to more vertices the more there are. */
enum { TRIES_PER_ELEMENT = 100, SPARE_TRIES = 1 << 22 };

typedef struct {
    kiln_repair_job *job;
    double reach;          /* in tolerances */
    bool *is_rim, *on_rim; /* per edge; per vertex */
    kiln_box_tree tree;    /* of the vertices on rims */
    kiln_split_plan plan;
    uint32_t edge, ends[2]; /* at hand */
    long tries_left;
} stitcher;

static bool find_rims(stitcher *s, const bool *among)
{
    kiln_repair_job *job = s->job;
    uint32_t *across = kiln_joins_find(job);
    const bool ok = across && KILN_NEW(job->ctx, s->is_rim, job->edges.count) &&
                    KILN_NEW(job->ctx, s->on_rim, job->mesh->vertex_count);
    for (size_t half = 0; ok && half < 3 * job->mesh->element_count; half++) {
        const uint32_t a = kiln_half_from(job->mesh, half), b = kiln_half_to(job->mesh, half);
        if (across[half] == KILN_NONE && (!among || (among[a] && among[b])))
            s->is_rim[job->edges.of_half[half]] = s->on_rim[a] = s->on_rim[b] = true;
    }
    kiln_free(across);
    return ok;
}

static bool plant_tree(stitcher *s)
{
    const kiln_mesh *mesh = s->job->mesh;
    size_t count = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        count += s->on_rim[vertex];
    if (!KILN_NEW(s->job->ctx, s->tree.entries, count))
        return false;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const kiln_box box = {mesh->positions[vertex], mesh->positions[vertex]};
        if (s->on_rim[vertex])
            s->tree.entries[s->tree.count++] = kiln_tree_entry_of(box, vertex, KILN_NONE);
    }
    return kiln_box_tree_build(s->job->ctx, &s->tree);
}

/* In a sliver, a vertex may be nearer to another edge, and would turn a piece inside out. */
static bool suits_elements(const stitcher *s, kiln_vec3 point, double distance)
{
    const kiln_mesh *mesh = s->job->mesh;
    const kiln_edges *edges = &s->job->edges;
    for (uint32_t i = 0; i < kiln_edge_uses(edges, s->edge) && i < KILN_MOST_EDGE_USES; i++) {
        const uint32_t half = edges->halves[edges->first[s->edge] + i];
        const kiln_vec3 apex = mesh->positions[mesh->elements[half / 3].vertex[(half + 2) % 3]];
        for (int end = 0; end < 2; end++)
            if (kiln_distance_to_segment(point, mesh->positions[s->ends[end]], apex) <= distance)
                return false;
    }
    return true;
}

static bool try_vertex(void *user, uint32_t vertex)
{
    stitcher *s = user;
    s->tries_left--;
    if (vertex == s->ends[0] || vertex == s->ends[1])
        return true;
    const kiln_vec3 *positions = s->job->mesh->positions;
    const kiln_vec3 a = positions[s->ends[0]], b = positions[s->ends[1]], point = positions[vertex];
    const double distance = kiln_distance_to_segment(point, a, b);
    const double tolerance = kiln_tolerance_at(s->job->model, point);
    if (distance > s->reach * tolerance)
        return true;
    const double along = kiln_along_edge(s->job, s->edge, point);
    if (kiln_min(along, 1 - along) * kiln_distance(a, b) <= kiln_max(tolerance, distance) ||
        !suits_elements(s, point, distance))
        return true;
    if (!KILN_RESERVE(s->job->ctx, s->plan.points, s->plan.point_count + 1))
        return false;
    s->plan.points[s->plan.point_count++] = (kiln_edge_point){s->edge, vertex, along};
    return true;
}

static void find_points_on_edge(stitcher *s)
{
    kiln_edge_ends(s->job, s->edge, s->ends);
    const kiln_vec3 a = s->job->mesh->positions[s->ends[0]],
                    b = s->job->mesh->positions[s->ends[1]];
    const kiln_frame frame = kiln_frame_about(kiln_unit(kiln_sub(b, a)));
    const kiln_box box = kiln_box_with((kiln_box){a, a}, b);
    const double margin = (s->reach + 1) * kiln_box_tolerance(s->job->model, box);
    const double x = kiln_dot(frame.tangent, a), y = kiln_dot(frame.bitangent, a);
    const kiln_region region = {
        kiln_box_grown(box, margin),
        {{frame.tangent, x - margin, x + margin}, {frame.bitangent, y - margin, y + margin}},
        2,
        KILN_NONE};
    const size_t first = s->plan.point_count;
    kiln_box_tree_search(&s->tree, &region, try_vertex, s);
    if (s->plan.point_count < first + 2)
        return;
    kiln_edge_point *points = s->plan.points;
    qsort(points + first, s->plan.point_count - first, sizeof *points, kiln_edge_point_order);
    const double least_step =
        0.5 * kiln_box_least_tolerance(s->job->model, box) / kiln_distance(a, b);
    size_t kept = first + 1;
    for (size_t i = kept; i < s->plan.point_count; i++)
        if (points[i].along - points[kept - 1].along > least_step)
            points[kept++] = points[i];
    s->plan.point_count = kept;
}

/* Only an open edge that stitching joins to another element was a crack. Closed objects that touch
 * are sound, and so is a wall whose corner stands on the border of a floor. */
static bool mark_cracks(kiln_repair_job *job, const bool *was_open, const uint32_t *parents)
{
    if (!kiln_repair_edges(job))
        return false;
    const kiln_edges *edges = &job->edges;
    for (uint32_t half = 0; half < 3 * job->mesh->element_count; half++) {
        const uint32_t edge = edges->of_half[half], parent = parents[half / 3];
        if (was_open[half] && (parents[edges->halves[edges->first[edge]] / 3] != parent ||
                               parents[edges->halves[edges->first[edge + 1] - 1] / 3] != parent))
            kiln_mark_fault(job, half / 3, KILN_FAULT_T_JUNCTION);
    }
    return true;
}

/* Per half-edge of the pieces: whether it starts at a point put on a parent with an open edge. */
static bool *find_opened(const kiln_repair_job *job, const kiln_pieces *pieces)
{
    bool *was_open = NULL;
    if (!KILN_NEW(job->ctx, was_open, 3 * pieces->count))
        return NULL;
    for (size_t half = 0; half < 3 * pieces->count; half++) {
        const uint32_t parent = pieces->parents[half / 3],
                       *old = job->mesh->elements[parent].vertex;
        const uint32_t from = pieces->elements[half / 3].vertex[half % 3];
        for (int i = 0; i < 3 && from != old[0] && from != old[1] && from != old[2]; i++)
            was_open[half] |= kiln_edge_uses(&job->edges, job->edges.of_half[3 * parent + i]) == 1;
    }
    return was_open;
}

static bool split_rims(stitcher *s, bool are_faults)
{
    kiln_repair_job *job = s->job;
    size_t count = job->mesh->element_count;
    for (s->edge = 0; s->edge < job->edges.count && s->tries_left > 0; s->edge++) {
        if (s->is_rim[s->edge])
            find_points_on_edge(s);
        if (!kiln_repair_goes_on(job, s->edge))
            return false;
    }
    for (size_t i = 0; i < s->plan.point_count; i++)
        count += kiln_edge_uses(&job->edges, s->plan.points[i].edge);
    if (s->plan.point_count == 0 || count > job->options->max_elements)
        return job->ctx->status == KILN_OK;
    kiln_pieces pieces;
    bool *was_open = NULL;
    bool ok = kiln_split(job, &s->plan, &pieces);
    if (ok && are_faults)
        ok = (was_open = find_opened(job, &pieces)) != NULL;
    if (ok)
        kiln_pieces_adopt(job, &pieces);
    ok = ok && (!are_faults || mark_cracks(job, was_open, pieces.parents));
    kiln_free(was_open);
    kiln_pieces_free(&pieces);
    return ok && job->ctx->status == KILN_OK;
}

static bool stitch(kiln_repair_job *job, const bool *among, double reach)
{
    stitcher s = {.job = job, .reach = reach, .plan.most_added = SIZE_MAX};
    s.tries_left = SPARE_TRIES + TRIES_PER_ELEMENT * (long)job->mesh->element_count;
    const bool ok = find_rims(&s, among) && plant_tree(&s) && split_rims(&s, !among);
    kiln_free(s.plan.points);
    kiln_box_tree_free(&s.tree);
    kiln_free(s.on_rim);
    kiln_free(s.is_rim);
    return ok;
}

bool kiln_stitch(kiln_repair_job *job)
{
    return job->options->keep_faces || stitch(job, NULL, KILN_SNAP);
}

static void rename_vertices(kiln_repair_job *job, const uint32_t *names, size_t first)
{
    for (size_t e = 0; e < job->mesh->element_count; e++) {
        kiln_element *element = &job->mesh->elements[e];
        uint32_t *v = element->vertex;
        for (int i = 0; i < 3; i++)
            v[i] = v[i] < first ? v[i] : names[v[i] - first];
        if (!kiln_has_area(job, element))
            element->face = KILN_NONE;
    }
    kiln_edges_free(&job->edges);
    kiln_sweep_elements(job);
}

static bool weld_seams(kiln_repair_job *job, const bool *on_seam, size_t first_new)
{
    const kiln_mesh *mesh = job->mesh;
    size_t count = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        count += on_seam[vertex];
    kiln_mesh points = {0};
    kiln_welder welder;
    uint32_t *firsts = NULL, *names = NULL; /* per point: its vertex; per new vertex: its name */
    const bool ok = kiln_welder_open(job->ctx, job->model, &points, KILN_SNAP, count, &welder) &&
                    KILN_NEW(job->ctx, firsts, count) &&
                    KILN_NEW(job->ctx, names, mesh->vertex_count - first_new);
    for (uint32_t vertex = 0; ok && vertex < mesh->vertex_count; vertex++) {
        uint32_t name = vertex;
        if (on_seam[vertex]) {
            const size_t known = points.vertex_count;
            const uint32_t point = kiln_weld(&welder, mesh->positions[vertex]);
            if (point == known)
                firsts[point] = vertex;
            name = firsts[point];
        }
        if (vertex >= first_new)
            names[vertex - first_new] = name;
    }
    if (ok)
        rename_vertices(job, names, first_new);
    kiln_free(names);
    kiln_free(firsts);
    kiln_welder_close(&welder);
    kiln_mesh_free(&points);
    return ok;
}

bool kiln_stitch_seams(kiln_repair_job *job, const bool *on_seam, size_t first_new)
{
    return job->options->keep_faces ||
           (weld_seams(job, on_seam, first_new) && stitch(job, on_seam, 1.5 * KILN_SNAP));
}
