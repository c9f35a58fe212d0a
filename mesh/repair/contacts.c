#include "mesh/repair/contacts.h"

#include "base/parallel.h"
#include "mesh/repair/cover.h"
#include "mesh/repair/runs.h"

#include <string.h>

#define STEEP_COSINE 0.85 /* a face this far from parallel stands on another, rather than lies */
#define GENTLE_COSINE 0.5 /* parts of one smooth group this close to parallel never wall it */

/* An element gives up once it has met too many peers, others of about its own size or more, or its
 * block has too many cuts from peers. That bounds the work in a tangle, while a floor can still
 * carry any number of small things. */
enum { BLOCK = 512, FEW_MET = 32, MOST_PEERS = 2048, PEER_CUTS = 32 * BLOCK, SPARE_CUTS = 1 << 19 };

typedef struct {
    const kiln_analysis *analysis;
    kiln_cut_list *blocks;
    uint8_t *overlaps;
} contact_job;

/* An element while it gathers its cuts. */
typedef struct {
    const kiln_analysis *analysis;
    kiln_cut_list *cuts;
    uint32_t element;
    const kiln_element_info *info;
    kiln_vec3 corners[3];
    kiln_edge_functions outline;
    double snap, longest_edge;
    uint32_t body;                     /* of the cutter at hand */
    size_t met, peers, found;          /* elements, peers among them, and cuts */
    long *peer_cuts_left, *tries_left; /* in its block */
    uint8_t overlaps;
    bool replaced; /* wholly, so that it needs no cuts */
} target;

/* Moves a point that is near the border onto it, and says where it is. */
static uint8_t settle(const target *t, kiln_vec3 *point)
{
    uint8_t place = KILN_AT_INSIDE;
    double least = kiln_depth_in(&t->outline, *point) < 0 ? INFINITY : t->snap;
    kiln_vec3 settled = *point;
    for (int edge = 0; edge < 3; edge++) {
        const kiln_vec3 a = t->corners[edge], b = t->corners[(edge + 1) % 3], run = kiln_sub(b, a);
        const double length = kiln_length(run);
        const double along = kiln_clamp(kiln_dot(kiln_sub(*point, a), run) / length, 0, length);
        const kiln_vec3 foot = kiln_lerp(a, b, along / length);
        const double distance = kiln_distance(foot, *point);
        if (distance > least)
            continue;
        least = distance;
        const int corner = 2 * along < length ? edge : (edge + 1) % 3;
        const bool at_corner = kiln_min(along, length - along) <= t->snap;
        place = at_corner ? KILN_AT_CORNER + corner : edge;
        settled = at_corner ? t->corners[corner] : foot;
    }
    *point = settled;
    return place;
}

static void add_cut(target *t, kiln_vec3 a, kiln_vec3 b, uint8_t walls)
{
    kiln_cut_line cut = {{a, b}, t->element, t->body, {0, 0}, walls};
    for (int end = 0; end < 2; end++)
        cut.places[end] = settle(t, &cut.ends[end]);
    if (kiln_distance(cut.ends[0], cut.ends[1]) > 1e-6 * t->snap &&
        KILN_RESERVE(t->analysis->job->ctx, t->cuts->lines, t->cuts->count + 1)) {
        t->cuts->lines[t->cuts->count++] = cut;
        t->found++;
    }
}

/* Narrows `span` to where a value that runs from `from` at 0 to `to` at 1 is not negative. */
static void narrow(double span[2], double from, double to)
{
    if (from < 0 && to < 0)
        span[1] = -1;
    else if (from < 0)
        span[0] = kiln_max(span[0], from / (from - to));
    else if (to < 0)
        span[1] = kiln_min(span[1], from / (from - to));
}

static void add_inner_part(target *t, kiln_vec3 a, kiln_vec3 b, double low, double high,
                           uint8_t walls)
{
    double span[2] = {low, high};
    for (int edge = 0; edge < 3; edge++)
        narrow(span, kiln_depth_behind(&t->outline, edge, a),
               kiln_depth_behind(&t->outline, edge, b));
    if (span[0] < span[1])
        add_cut(t, kiln_lerp(a, b, span[0]), kiln_lerp(a, b, span[1]), walls);
}

/* Takes a segment in the element's plane. One that keeps close to an edge is laid on it, so that
 * rounding cannot send it from side to side. */
static void add_segment(target *t, kiln_vec3 a, kiln_vec3 b, uint8_t walls)
{
    double depths[3][2], taken[2] = {1, 0};
    for (int edge = 0; edge < 3; edge++) {
        depths[edge][0] = kiln_depth_behind(&t->outline, edge, a);
        depths[edge][1] = kiln_depth_behind(&t->outline, edge, b);
        if (kiln_max(depths[edge][0], depths[edge][1]) < -t->snap)
            return;
    }
    for (int edge = 0; edge < 3; edge++) {
        const kiln_vec3 p = t->corners[edge], q = t->corners[(edge + 1) % 3], run = kiln_sub(q, p);
        double span[2] = {0, 1};
        narrow(span, kiln_dot(kiln_sub(a, p), run), kiln_dot(kiln_sub(b, p), run));
        narrow(span, kiln_dot(kiln_sub(q, a), run), kiln_dot(kiln_sub(q, b), run));
        const double rise = depths[edge][1] - depths[edge][0];
        const double from = depths[edge][0] + span[0] * rise, to = depths[edge][0] + span[1] * rise;
        if (span[0] >= span[1] || kiln_max(fabs(from), fabs(to)) > t->snap ||
            fabs(rise) > 0.5 * kiln_distance(a, b))
            continue;
        if (walls)
            add_cut(t, kiln_add_scaled(kiln_lerp(a, b, span[0]), t->outline.inward[edge], -from),
                    kiln_add_scaled(kiln_lerp(a, b, span[1]), t->outline.inward[edge], -to), walls);
        taken[0] = kiln_min(taken[0], span[0]);
        taken[1] = kiln_max(taken[1], span[1]);
    }
    add_inner_part(t, a, b, 0, taken[0], walls);
    if (taken[0] < taken[1])
        add_inner_part(t, a, b, taken[1], 1, walls);
}

static kiln_vec3 dropped(const target *t, kiln_vec3 point)
{
    return kiln_add_scaled(point, t->info->normal, -kiln_height_over(t->info, point));
}

/* An outline needs no cut where what lies just beyond it is replaced too. */
static void add_outline(target *t, kiln_vec3 a, kiln_vec3 b, kiln_vec3 inward, kiln_overlap kind)
{
    const size_t first = t->cuts->count;
    add_segment(t, dropped(t, a), dropped(t, b), 0);
    if (kind != KILN_OVERLAP_REPLACES || t->cuts->count != first + 1)
        return;
    kiln_vec3 beyond[3];
    for (int i = 0; i < 3; i++)
        beyond[i] = kiln_add_scaled(t->cuts->lines[first].ends[i % 2], inward, -2 * t->snap);
    if (kiln_find_cover(t->analysis, t->element, beyond, kind, t->tries_left) != KILN_NONE)
        t->cuts->count = first;
}

/* Only the outline of the overlapping surface cuts, not the edges within it. */
static void meet_coplanar(target *t, uint32_t other, const kiln_vec3 corners[3])
{
    const kiln_analysis *analysis = t->analysis;
    if (kiln_lies_beyond(&t->outline, corners, t->info->tolerance))
        return;
    const kiln_edge_functions outline =
        kiln_edge_functions_of(corners, analysis->info[other].normal);
    if (kiln_lies_beyond(&outline, t->corners, t->info->tolerance))
        return;
    const kiln_overlap kind = kiln_overlap_of(analysis, other, t->element);
    if (kind == KILN_OVERLAP_REPLACES && !(t->overlaps & kind))
        t->replaced =
            kiln_find_cover(analysis, t->element, t->corners, kind, t->tries_left) != KILN_NONE;
    t->overlaps |= kind;
    for (int i = 0; i < 3 && !t->replaced && kind & (KILN_OVERLAP_REPLACES | KILN_OVERLAP_BACKS);
         i++) {
        const uint32_t next = analysis->across[3 * other + i];
        if (next == KILN_NONE || analysis->info[next / 3].planar_region == t->info->planar_region ||
            !kiln_are_coplanar(analysis, next / 3, t->element) ||
            kiln_overlap_of(analysis, next / 3, t->element) != kind)
            add_outline(t, corners[i], corners[(i + 1) % 3], outline.inward[i], kind);
    }
}

static uint8_t side_of(double height)
{
    return height > 0 ? KILN_WALLS_FRONT : height < 0 ? KILN_WALLS_BACK : 0;
}

/* `heights` are over the element's plane, and exactly 0 for corners that lie in it. */
static void meet_crossing(target *t, const kiln_vec3 corners[3], const double heights[3])
{
    kiln_vec3 ends[3];
    int count = 0;
    uint8_t walls = 0;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        walls |= side_of(heights[i]);
        if (heights[i] == 0)
            ends[count++] = dropped(t, corners[i]);
        else if (heights[i] * heights[j] < 0)
            ends[count++] =
                kiln_lerp(corners[i], corners[j], heights[i] / (heights[i] - heights[j]));
    }
    if (count == 2)
        add_segment(t, ends[0], ends[1], walls);
}

/* The foot of a wall that stops short, or the border of a sheet that lies close. */
static void meet_nearly(target *t, const kiln_element_info *cutter, const kiln_vec3 corners[3],
                        const double heights[3])
{
    const bool steep = fabs(kiln_dot(cutter->normal, t->info->normal)) < STEEP_COSINE;
    const uint8_t edges = steep ? cutter->rims : cutter->borders;
    const double gap =
        (steep ? KILN_WALL_GAP : KILN_SHEET_GAP) * kiln_min(cutter->size, 4 * t->info->size);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const double far = kiln_max(fabs(heights[i]), fabs(heights[j])),
                     apex = heights[(i + 2) % 3];
        if (!(edges >> i & 1) || far == 0 || far > gap || (steep && fabs(apex) < 2 * far))
            continue;
        const uint8_t sides = side_of(heights[i]) | side_of(heights[j]);
        const uint8_t walls = steep ? sides & side_of(apex) : sides;
        if (walls)
            add_segment(t, dropped(t, corners[i]), dropped(t, corners[j]), walls);
    }
}

static int shared_vertices(const kiln_mesh *mesh, uint32_t a, uint32_t b)
{
    const uint32_t *p = mesh->elements[a].vertex, *q = mesh->elements[b].vertex;
    int shared = 0;
    for (int i = 0; i < 3; i++)
        shared += (p[i] == q[0]) | (p[i] == q[1]) | (p[i] == q[2]);
    return shared;
}

static void meet(target *t, uint32_t other)
{
    const kiln_analysis *analysis = t->analysis;
    const kiln_element_info *cutter = &analysis->info[other];
    const double cosine = kiln_dot(cutter->normal, t->info->normal);
    kiln_vec3 corners[3];
    kiln_element_corners(analysis->job->mesh, other, corners);
    t->body = cutter->body;
    if (fabs(cosine) > 0.99 && kiln_are_coplanar(analysis, other, t->element)) {
        meet_coplanar(t, other, corners);
        return;
    }
    if (cutter->transmits ||
        (cutter->smooth_group == t->info->smooth_group && cosine > GENTLE_COSINE) ||
        shared_vertices(analysis->job->mesh, other, t->element) >= 2)
        return;
    double heights[3];
    for (int i = 0; i < 3; i++)
        heights[i] =
            kiln_lies_in(analysis, t->info, corners[i]) ? 0 : kiln_height_over(t->info, corners[i]);
    meet_crossing(t, corners, heights);
    if (cutter->rims)
        meet_nearly(t, cutter, corners, heights);
}

static bool is_peer(const target *t, uint32_t other)
{
    kiln_vec3 corners[3];
    kiln_element_corners(t->analysis->job->mesh, other, corners);
    return 8 * kiln_longest_edge(corners) > t->longest_edge;
}

static bool visit_other(void *user, uint32_t other)
{
    target *t = user;
    const size_t known = t->found;
    meet(t, other);
    if (++t->met > FEW_MET && is_peer(t, other)) {
        t->peers++;
        *t->peer_cuts_left -= (long)(t->found - known);
    }
    return !t->replaced && t->peers < MOST_PEERS && (t->peers == 0 || *t->peer_cuts_left > 0);
}

static void gather_cuts(target *t)
{
    const kiln_mesh *mesh = t->analysis->job->mesh;
    t->info = &t->analysis->info[t->element];
    kiln_element_corners(mesh, t->element, t->corners);
    t->outline = kiln_edge_functions_of(t->corners, t->info->normal);
    t->longest_edge = kiln_longest_edge(t->corners);
    kiln_region region = {kiln_box_empty(),
                          {{t->info->normal, t->info->offset, t->info->offset}},
                          4,
                          t->info->planar_region};
    for (int i = 0; i < 3; i++) {
        t->corners[i] = dropped(t, t->corners[i]);
        region.box = kiln_box_with(region.box, t->corners[i]);
        region.slabs[i + 1] = (kiln_slab){t->outline.inward[i], t->outline.offset[i], INFINITY};
    }
    kiln_box_tree_search(&t->analysis->tree, &region, visit_other, t);
}

static void contact_block(void *user, size_t begin, size_t end)
{
    const contact_job *job = user;
    const kiln_analysis *analysis = job->analysis;
    kiln_cut_list *cuts = &job->blocks[begin / BLOCK];
    kiln_run_merger merger = {.ctx = analysis->job->ctx};
    const size_t total = analysis->job->mesh->element_count;
    long tries_left = kiln_cover_tries(end - begin, total);
    long peer_cuts_left = PEER_CUTS + (long)((end - begin) * SPARE_CUTS / total);
    for (size_t e = begin; e < end && merger.ctx->status == KILN_OK; e++) {
        const size_t first = cuts->count;
        merger.snap = KILN_SNAP * analysis->info[e].tolerance;
        target t = {.analysis = analysis,
                    .cuts = cuts,
                    .element = e,
                    .snap = merger.snap,
                    .peer_cuts_left = &peer_cuts_left,
                    .tries_left = &tries_left};
        gather_cuts(&t);
        job->overlaps[e] = t.overlaps;
        if (t.replaced)
            cuts->count = first;
        if (cuts->count > first)
            cuts->count =
                first + kiln_merge_runs(&merger, cuts->lines + first, cuts->count - first);
    }
    kiln_run_merger_free(&merger);
}

bool kiln_contacts_find(const kiln_analysis *analysis, kiln_contacts *contacts)
{
    kiln_context *ctx = analysis->job->ctx;
    const size_t count = analysis->job->mesh->element_count, blocks = (count + BLOCK - 1) / BLOCK;
    *contacts = (kiln_contacts){0};
    contact_job job = {.analysis = analysis};
    if (!KILN_NEW(ctx, contacts->overlaps, count) || !KILN_NEW(ctx, job.blocks, blocks))
        return false;
    job.overlaps = contacts->overlaps;
    bool ok = kiln_parallel_for(ctx, count, BLOCK, contact_block, &job);
    size_t total = 0;
    for (size_t i = 0; i < blocks; i++)
        total += job.blocks[i].count;
    kiln_cut_list *all = &contacts->cuts;
    ok = ok && KILN_NEW(ctx, all->lines, total);
    for (size_t i = 0; i < blocks; i++) {
        const kiln_cut_list *block = &job.blocks[i];
        if (ok && block->count > 0) {
            memcpy(all->lines + all->count, block->lines, block->count * sizeof *block->lines);
            all->count += block->count;
        }
        kiln_free(block->lines);
    }
    kiln_free(job.blocks);
    return ok;
}

void kiln_contacts_free(kiln_contacts *contacts)
{
    kiln_free(contacts->overlaps);
    kiln_free(contacts->cuts.lines);
}
