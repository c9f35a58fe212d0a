#include "mesh/repair/split.h"

#include "base/sort.h"
#include "mesh/triangulate/constraints.h"

/* A vertex on one side of the element, and the border half-edge that runs on from it. */
typedef struct {
    double along;
    uint32_t name, half;
} stop;

typedef struct {
    kiln_repair_job *job;
    const kiln_split_plan *plan;
    kiln_pieces *pieces;
    uint32_t *first_point; /* per edge, and one more */
    kiln_delaunay delaunay;
    /* The element at hand: */
    uint32_t element;
    kiln_vec3 origin, x, y;
    kiln_point corners[3];
    stop *stops; /* round its border; side i has those from sides[i] to sides[i + 1] */
    uint32_t sides[4];
    uint64_t *order; /* of the cuts: a position in the high half, an index in the low */
    uint32_t *ends;  /* per cut: its two vertices */
    kiln_uv *at;     /* per vertex: where it lies in the face */
} splitter;

int kiln_edge_point_order(const void *a, const void *b)
{
    const kiln_edge_point *p = a, *q = b;
    if (p->edge != q->edge)
        return kiln_compare(p->edge, q->edge);
    return p->along != q->along ? kiln_compare(p->along, q->along)
                                : kiln_compare(p->vertex, q->vertex);
}

void kiln_edge_ends(const kiln_repair_job *job, size_t edge, uint32_t ends[2])
{
    const uint32_t half = job->edges.halves[job->edges.first[edge]];
    const uint32_t a = kiln_half_from(job->mesh, half), b = kiln_half_to(job->mesh, half);
    ends[0] = a < b ? a : b;
    ends[1] = a < b ? b : a;
}

static double along_line(kiln_vec3 from, kiln_vec3 to, kiln_vec3 point)
{
    const kiln_vec3 run = kiln_sub(to, from);
    return kiln_dot(kiln_sub(point, from), run) / kiln_dot(run, run);
}

double kiln_along_edge(const kiln_repair_job *job, size_t edge, kiln_vec3 point)
{
    uint32_t ends[2];
    kiln_edge_ends(job, edge, ends);
    return along_line(job->mesh->positions[ends[0]], job->mesh->positions[ends[1]], point);
}

static bool touches_edge(int place, int edge)
{
    return place == edge || place == KILN_AT_CORNER + edge ||
           place == KILN_AT_CORNER + (edge + 1) % 3;
}

int kiln_cut_edge(const kiln_cut_line *cut)
{
    for (int edge = 0; edge < 3; edge++)
        if (touches_edge(cut->places[0], edge) && touches_edge(cut->places[1], edge))
            return edge;
    return -1;
}

static kiln_point flatten(const splitter *s, kiln_vec3 point)
{
    const kiln_vec3 offset = kiln_sub(point, s->origin);
    return (kiln_point){kiln_dot(offset, s->x), kiln_dot(offset, s->y)};
}

static void set_frame(splitter *s)
{
    kiln_vec3 corners[3];
    kiln_element_corners(s->job->mesh, s->element, corners);
    s->delaunay.snap = KILN_SNAP * kiln_cut_tolerance(s->job, corners);
    s->origin = corners[0];
    s->x = kiln_unit(kiln_sub(corners[1], corners[0]));
    s->y = kiln_unit(kiln_cross(kiln_area_normal(corners), s->x));
    for (int i = 0; i < 3; i++)
        s->corners[i] = flatten(s, corners[i]);
}

static bool list_stops(splitter *s)
{
    const kiln_mesh *mesh = s->job->mesh;
    uint32_t count = 0;
    for (uint32_t side = 0; side < 3; side++) {
        const uint32_t half = 3 * s->element + side, edge = s->job->edges.of_half[half];
        const uint32_t first = s->first_point[edge], points = s->first_point[edge + 1] - first;
        const bool rising = kiln_half_from(mesh, half) < kiln_half_to(mesh, half);
        if (!KILN_RESERVE(s->job->ctx, s->stops, count + points + 2))
            return false;
        s->sides[side] = count;
        s->stops[count++] = (stop){0, kiln_half_from(mesh, half), 2 * side};
        for (uint32_t i = 0; i < points; i++) {
            const kiln_edge_point *point = &s->plan->points[first + (rising ? i : points - 1 - i)];
            s->stops[count++] = (stop){rising ? point->along : 1 - point->along, point->vertex, 0};
        }
    }
    s->sides[3] = count;
    s->stops[count] = s->stops[0];
    return true;
}

/* Adds the stops between two that are in place, the middle one first to keep the flips few. */
static bool add_stops(splitter *s, uint32_t low, uint32_t high)
{
    if (high - low < 2)
        return true;
    const uint32_t middle = low + (high - low) / 2;
    stop *added = &s->stops[middle];
    const kiln_point at = flatten(s, s->job->mesh->positions[added->name]);
    if (!kiln_delaunay_split_border(&s->delaunay, s->stops[low].half, at, &added->half))
        return false;
    if (added->half != KILN_NONE)
        s->delaunay.vertices[s->delaunay.vertex_count - 1].name = added->name;
    if (!add_stops(s, low, middle))
        return false;
    if (added->half == KILN_NONE)
        added->half = added[-1].half;
    return add_stops(s, middle, high);
}

static uint32_t nearest_stop(const splitter *s, int side, kiln_vec3 point)
{
    kiln_vec3 corners[3];
    kiln_element_corners(s->job->mesh, s->element, corners);
    const double along = along_line(corners[side], corners[(side + 1) % 3], point);
    uint32_t low = s->sides[side], high = s->sides[side + 1];
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        *(s->stops[middle].along <= along ? &low : &high) = middle;
    }
    const double next = high == s->sides[side + 1] ? 1 : s->stops[high].along;
    return along - s->stops[low].along <= next - along ? low : high;
}

static void wall_border(splitter *s, int side, const kiln_cut_line *cut)
{
    const uint32_t a = nearest_stop(s, side, cut->ends[0]), b = nearest_stop(s, side, cut->ends[1]);
    for (uint32_t i = a < b ? a : b; i < (a < b ? b : a); i++)
        kiln_delaunay_mark(&s->delaunay, s->stops[i].half, cut->walls);
}

static bool add_end(splitter *s, const kiln_cut_line *cut, int end, uint32_t *vertex)
{
    const int place = cut->places[end];
    if (place == KILN_AT_INSIDE)
        return kiln_delaunay_add_point(&s->delaunay, flatten(s, cut->ends[end]), vertex);
    *vertex = place >= KILN_AT_CORNER
                  ? (uint32_t)place - KILN_AT_CORNER
                  : s->delaunay.halves[s->stops[nearest_stop(s, place, cut->ends[end])].half].from;
    return true;
}

/* Interleaves the bits of a point's barycentric coordinates: near points get near numbers. */
static uint64_t curve_position(const splitter *s, kiln_vec3 point)
{
    const kiln_point p = flatten(s, point), *c = s->corners;
    const double scale = 65535 / kiln_orient2d(c[0], c[1], c[2]);
    const uint32_t u = kiln_clamp(scale * kiln_orient2d(c[0], p, c[2]), 0, 65535);
    const uint32_t v = kiln_clamp(scale * kiln_orient2d(c[0], c[1], p), 0, 65535);
    return kiln_morton_code(u, v);
}

/* Along a space-filling curve, so that each search is short; and coarse to fine, since points added
 * in a row would flip the same edges many times. */
static bool add_ends(splitter *s, const kiln_cut_line *cuts, size_t count)
{
    if (!KILN_RESERVE(s->job->ctx, s->ends, 2 * count) ||
        !KILN_RESERVE(s->job->ctx, s->order, count))
        return false;
    for (size_t i = 0; i < count; i++)
        s->order[i] = curve_position(s, cuts[i].ends[0]) << 32 | i;
    kiln_sort_numbers(s->order, count);
    size_t top = 1, added = 0;
    while (top < count)
        top *= 2;
    for (size_t stride = top; stride > 0; stride /= 2)
        for (size_t k = stride - 1; k < count; k += 2 * stride) {
            const size_t i = (uint32_t)s->order[k];
            if (!add_end(s, &cuts[i], 0, &s->ends[2 * i]) ||
                !add_end(s, &cuts[i], 1, &s->ends[2 * i + 1]) ||
                !kiln_repair_goes_on(s->job, ++added))
                return false;
        }
    return true;
}

static bool add_cuts(splitter *s, const kiln_cut_line *cuts, size_t count)
{
    if (!add_ends(s, cuts, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t from = s->ends[2 * i], to = s->ends[2 * i + 1];
        const int side = kiln_cut_edge(&cuts[i]);
        if (!kiln_repair_goes_on(s->job, i + 1))
            return false;
        if (side >= 0)
            wall_border(s, side, &cuts[i]);
        else if (from != KILN_NONE && to != KILN_NONE &&
                 !kiln_delaunay_add_line(&s->delaunay, from, to, cuts[i].walls))
            return false;
    }
    return true;
}

static bool name_new_vertices(splitter *s)
{
    kiln_mesh *mesh = s->job->mesh;
    if (!KILN_RESERVE(s->job->ctx, mesh->positions, mesh->vertex_count + s->delaunay.vertex_count))
        return false;
    for (uint32_t i = 0; i < s->delaunay.vertex_count; i++) {
        kiln_plane_vertex *vertex = &s->delaunay.vertices[i];
        if (vertex->name != KILN_NONE)
            continue;
        vertex->name = (uint32_t)mesh->vertex_count++;
        mesh->positions[vertex->name] =
            kiln_add_scaled(kiln_add_scaled(s->origin, s->x, vertex->at.x), s->y, vertex->at.y);
    }
    return true;
}

/* A stitched vertex may lie a little off its side, but its coordinates stay in the face. */
static bool locate_vertices(splitter *s)
{
    const kiln_delaunay *d = &s->delaunay;
    const kiln_uv *whole = s->job->mesh->elements[s->element].at;
    const kiln_point *c = s->corners;
    const double area = kiln_orient2d(c[0], c[1], c[2]);
    if (!KILN_RESERVE(s->job->ctx, s->at, d->vertex_count))
        return false;
    for (uint32_t i = 0; i < d->vertex_count; i++) {
        const kiln_point p = d->vertices[i].at;
        const kiln_uv at = {kiln_orient2d(c[0], p, c[2]) / area,
                            kiln_orient2d(c[0], c[1], p) / area};
        s->at[i] = kiln_interpolate_uv(whole, at);
    }
    for (int side = 0; side < 3; side++)
        for (uint32_t i = s->sides[side]; i < s->sides[side + 1]; i++) {
            const uint32_t vertex = d->halves[s->stops[i].half].from;
            const kiln_uv a = whole[side], b = whole[(side + 1) % 3];
            const double t = s->stops[i].along;
            if (d->vertices[vertex].name == s->stops[i].name)
                s->at[vertex] = (kiln_uv){a.u + t * (b.u - a.u), a.v + t * (b.v - a.v)};
        }
    return true;
}

static bool add_piece(splitter *s, const kiln_element *piece)
{
    kiln_pieces *pieces = s->pieces;
    if (!KILN_RESERVE(s->job->ctx, pieces->elements, pieces->count + 1) ||
        !KILN_RESERVE(s->job->ctx, pieces->parents, pieces->count + 1))
        return false;
    pieces->elements[pieces->count] = *piece;
    pieces->parents[pieces->count++] = s->element;
    return true;
}

static bool add_triangles(splitter *s)
{
    const kiln_delaunay *d = &s->delaunay;
    const kiln_element *whole = &s->job->mesh->elements[s->element];
    for (uint32_t first = 0; first < d->half_count; first++) {
        const kiln_plane_half *half = &d->halves[first];
        if (half->outside || half->next < first || half->previous < first)
            continue;
        kiln_element piece = {.face = whole->face, .twin = whole->twin};
        for (int i = 0; i < 3; i++, half = &d->halves[half->next]) {
            piece.vertex[i] = d->vertices[half->from].name;
            piece.at[i] = s->at[half->from];
            for (int side = 0; side < 2; side++)
                piece.walled[side] |= (half->marks >> side & 1) << i;
        }
        if (kiln_has_area(s->job, &piece) && !add_piece(s, &piece))
            return false;
    }
    return true;
}

static bool split_element(splitter *s, const kiln_cut_line *cuts, size_t cut_count)
{
    const kiln_element *whole = &s->job->mesh->elements[s->element];
    if (!list_stops(s))
        return false;
    if (cut_count == 0 && s->sides[3] == 3)
        return add_piece(s, whole);
    set_frame(s);
    if (!kiln_delaunay_start(&s->delaunay, s->corners, cut_count + s->sides[3]))
        return false;
    for (int side = 0; side < 3; side++) {
        s->delaunay.vertices[side].name = whole->vertex[side];
        kiln_delaunay_mark(&s->delaunay, 2 * side,
                           (whole->walled[0] >> side & 1) | (whole->walled[1] >> side & 1) << 1);
        if (!add_stops(s, s->sides[side], s->sides[side + 1]))
            return false;
    }
    return add_cuts(s, cuts, cut_count) && name_new_vertices(s) && locate_vertices(s) &&
           add_triangles(s);
}

bool kiln_split(kiln_repair_job *job, const kiln_split_plan *plan, kiln_pieces *pieces)
{
    splitter s = {.job = job, .plan = plan, .pieces = pieces};
    s.delaunay = (kiln_delaunay){.ctx = job->ctx};
    *pieces = (kiln_pieces){0};
    const size_t expected = job->mesh->element_count + 2 * plan->point_count + 2 * plan->cut_count;
    bool ok = KILN_NEW(job->ctx, s.first_point, job->edges.count + 1) &&
              KILN_RESERVE(job->ctx, pieces->elements, expected) &&
              KILN_RESERVE(job->ctx, pieces->parents, expected);
    for (size_t i = 0; ok && i < plan->point_count; i++)
        s.first_point[plan->points[i].edge + 1]++;
    for (size_t edge = 0; ok && edge < job->edges.count; edge++)
        s.first_point[edge + 1] += s.first_point[edge];
    for (size_t cut = 0; ok && s.element < job->mesh->element_count; s.element++) {
        const size_t first = cut, known = pieces->count;
        while (cut < plan->cut_count && plan->cuts[cut].element == s.element)
            cut++;
        ok = split_element(&s, cut > first ? &plan->cuts[first] : NULL, cut - first) &&
             kiln_repair_goes_on(job, cut - first > 64 ? 0 : s.element);
        pieces->added += pieces->count > known ? pieces->count - known - 1 : 0;
        if (pieces->added > plan->most_added)
            break;
    }
    kiln_delaunay_free(&s.delaunay);
    kiln_free(s.at);
    kiln_free(s.ends);
    kiln_free(s.order);
    kiln_free(s.stops);
    kiln_free(s.first_point);
    return ok;
}

void kiln_pieces_adopt(kiln_repair_job *job, kiln_pieces *pieces)
{
    kiln_edges_free(&job->edges);
    kiln_free(job->mesh->elements);
    job->mesh->elements = pieces->elements;
    job->mesh->element_count = pieces->count;
    pieces->elements = NULL;
}

void kiln_pieces_free(kiln_pieces *pieces)
{
    kiln_free(pieces->parents);
    kiln_free(pieces->elements);
    *pieces = (kiln_pieces){0};
}
