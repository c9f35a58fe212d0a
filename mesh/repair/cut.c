/* Makes the cuts that the budget allows, then settles each piece that another face overlaps. */
#include "base/parallel.h"
#include "mesh/repair/budget.h"
#include "mesh/repair/cover.h"
#include "mesh/repair/gaps.h"

#include <stdlib.h>

/* Whatever the caller allows, cuts add about this many elements at most, plus a share of the
 * input. Past that they go to the many small contacts of ornament, and refinement has better use.
 */
#define FREE_ELEMENTS 40000
#define GROWTH_SHARE 0.35
#define OVERRUN 1.4 /* by which the estimate may be out before it is made again */

typedef struct {
    kiln_repair_job *job;
    kiln_analysis analysis;
    kiln_contacts contacts;
    kiln_budget budget;
    kiln_split_plan plan;
    kiln_pieces pieces;
    size_t first_new; /* vertex */
    kiln_mesh uncut;  /* the elements that were analysed, once the pieces have taken their place */
} cutter;

static double edge_length(const kiln_repair_job *job, size_t edge)
{
    uint32_t ends[2];
    kiln_edge_ends(job, edge, ends);
    return kiln_distance(job->mesh->positions[ends[0]], job->mesh->positions[ends[1]]);
}

/* A cut that is left out still walls an existing edge if it runs along most of it. */
static void wall_whole_edge(kiln_repair_job *job, const kiln_cut_line *cut)
{
    const int edge = kiln_cut_edge(cut);
    if (edge < 0 || 2 * kiln_distance(cut->ends[0], cut->ends[1]) <
                        edge_length(job, job->edges.of_half[3 * cut->element + edge]))
        return;
    for (int side = 0; side < 2; side++)
        job->mesh->elements[cut->element].walled[side] |= (cut->walls >> side & 1) << edge;
}

static void list_chosen_cuts(cutter *c)
{
    kiln_split_plan *plan = &c->plan;
    plan->cut_count = plan->point_count = 0;
    for (size_t i = 0; i < c->contacts.cuts.count; i++) {
        const kiln_cut_line *cut = &c->contacts.cuts.lines[i];
        if (!c->budget.chosen[c->budget.contact_of[i]]) {
            wall_whole_edge(c->job, cut);
            continue;
        }
        plan->cuts[plan->cut_count++] = *cut;
        for (int end = 0; end < 2; end++) {
            if (cut->places[end] >= KILN_AT_CORNER)
                continue;
            const uint32_t edge = c->job->edges.of_half[3 * cut->element + cut->places[end]];
            plan->points[plan->point_count++] =
                (kiln_edge_point){edge, 0, kiln_along_edge(c->job, edge, cut->ends[end])};
        }
    }
}

/* Gives each cluster of the points on an edge one vertex, for all the elements on that edge. */
static bool place_edge_points(cutter *c)
{
    kiln_mesh *mesh = c->job->mesh;
    kiln_edge_point *points = c->plan.points, previous = {KILN_NONE, 0, 0};
    if (!KILN_RESERVE(c->job->ctx, mesh->positions, mesh->vertex_count + c->plan.point_count))
        return false;
    qsort(points, c->plan.point_count, sizeof *points, kiln_edge_point_order);
    size_t kept = 0;
    for (size_t i = 0; i < c->plan.point_count; i++) {
        kiln_edge_point point = points[i];
        uint32_t ends[2];
        kiln_edge_ends(c->job, point.edge, ends);
        const kiln_vec3 position =
            kiln_lerp(mesh->positions[ends[0]], mesh->positions[ends[1]], point.along);
        if (point.edge == previous.edge &&
            (point.along - previous.along) * edge_length(c->job, point.edge) <=
                kiln_snap_at(c->job, position))
            continue;
        point.vertex = (uint32_t)mesh->vertex_count++;
        mesh->positions[point.vertex] = position;
        points[kept++] = previous = point;
    }
    c->plan.point_count = kept;
    return true;
}

/* Prices leave out the points where cuts cross, so it may take a few tries to fit. */
static bool split_within_budget(cutter *c)
{
    kiln_repair_job *job = c->job;
    const size_t count = job->mesh->element_count, most = job->options->max_elements;
    const double planned = FREE_ELEMENTS + GROWTH_SHARE * (double)count;
    const double room = job->options->keep_faces || most < count
                            ? 0
                            : kiln_min((double)(most - count), OVERRUN * planned);
    if (!kiln_budget_open(&c->analysis, &c->contacts.cuts, &c->budget) ||
        !KILN_NEW(job->ctx, c->plan.cuts, c->contacts.cuts.count) ||
        !KILN_NEW(job->ctx, c->plan.points, 2 * c->contacts.cuts.count))
        return false;
    c->plan.most_added = (size_t)(4 * room);
    double allowance = kiln_min(room, planned);
    for (int attempt = 1;; attempt++) {
        job->contacts_left_out = kiln_budget_spend(&c->budget, allowance < 1 ? -1 : allowance);
        list_chosen_cuts(c);
        if (!place_edge_points(c) || !kiln_split(job, &c->plan, &c->pieces))
            return false;
        const double added = (double)c->pieces.added;
        if (added <= room)
            return true;
        allowance = kiln_min(allowance, added) * room / added * pow(0.9, attempt);
        kiln_pieces_free(&c->pieces);
        job->mesh->vertex_count = c->first_new;
    }
}

static void cover_block(void *user, size_t begin, size_t end)
{
    const cutter *c = user;
    const kiln_mesh *mesh = c->job->mesh;
    long tries_left = kiln_cover_tries(end - begin, c->pieces.count);
    for (size_t i = begin; i < end; i++) {
        kiln_element *piece = &c->pieces.elements[i];
        const uint32_t parent = c->pieces.parents[i];
        const uint8_t overlaps = c->contacts.overlaps[parent];
        kiln_vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = mesh->positions[piece->vertex[k]];
        if (overlaps & KILN_OVERLAP_REPLACES &&
            kiln_find_cover(&c->analysis, parent, corners, KILN_OVERLAP_REPLACES, &tries_left) !=
                KILN_NONE) {
            piece->face = KILN_NONE;
        } else if (overlaps & KILN_OVERLAP_BACKS) {
            const uint32_t twin =
                kiln_find_cover(&c->analysis, parent, corners, KILN_OVERLAP_BACKS, &tries_left);
            piece->twin = twin == KILN_NONE ? KILN_NONE : mesh->elements[twin].face;
        }
    }
}

static bool drop_covered(cutter *c)
{
    kiln_repair_job *job = c->job;
    bool *on_seam = NULL, any = false;
    if (!kiln_parallel_for(job->ctx, c->pieces.count, 1024, cover_block, c) ||
        !KILN_NEW(job->ctx, on_seam, job->mesh->vertex_count))
        return false;
    for (size_t i = 0; i < c->pieces.count; i++) {
        const kiln_element *piece = &c->pieces.elements[i];
        const uint32_t parent = c->pieces.parents[i];
        if (c->contacts.overlaps[parent] & (KILN_OVERLAP_REPLACES | KILN_OVERLAP_YIELDS))
            for (int k = 0; k < 3; k++)
                on_seam[piece->vertex[k]] = true;
        if (piece->face == KILN_NONE) {
            kiln_mark_fault(job, parent, KILN_FAULT_COINCIDENT);
            any = true;
        }
    }
    c->uncut = *job->mesh;
    job->mesh->elements = NULL;
    kiln_pieces_adopt(job, &c->pieces);
    kiln_sweep_elements(job);
    const bool ok = !any || kiln_stitch_seams(job, on_seam, c->first_new);
    kiln_free(on_seam);
    return ok;
}

static bool close_walls(cutter *c)
{
    uint8_t *cuts_of_face = NULL;
    if (!KILN_NEW(c->job->ctx, cuts_of_face, c->job->model->face_count))
        return false;
    for (size_t i = 0; i < c->contacts.cuts.count; i++)
        cuts_of_face[c->uncut.elements[c->contacts.cuts.lines[i].element].face] |=
            c->budget.chosen[c->budget.contact_of[i]] ? KILN_CUTS_MADE : KILN_CUTS_LEFT_OUT;
    c->uncut.positions = c->job->mesh->positions;
    const bool ok =
        kiln_seal_walls(c->job) && kiln_wall_gaps(c->job, &c->analysis, &c->uncut, cuts_of_face);
    kiln_free(cuts_of_face);
    return ok;
}

bool kiln_cut(kiln_repair_job *job)
{
    cutter c = {.job = job, .first_new = job->mesh->vertex_count};
    const bool ok = kiln_analysis_make(job, &c.analysis) &&
                    kiln_contacts_find(&c.analysis, &c.contacts) && split_within_budget(&c) &&
                    drop_covered(&c) && (c.contacts.cuts.count == 0 || close_walls(&c));
    kiln_free(c.uncut.elements);
    kiln_pieces_free(&c.pieces);
    kiln_free(c.plan.points);
    kiln_free(c.plan.cuts);
    kiln_budget_free(&c.budget);
    kiln_contacts_free(&c.contacts);
    kiln_analysis_free(&c.analysis);
    return ok;
}
