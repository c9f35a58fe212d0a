/* The ear with the shortest diagonal goes first, which keeps triangles small and searches local.
 * Clipping an ear changes only its two neighbours, and a triangle that holds a corner holds one
 * that is not convex, so only those are searched for. */
#include "mesh/ears.h"

#include "base/memory.h"

/* A simple polygon needs some tens of visits per corner, and a thicket of spikes some hundreds. */
enum { VISITS_PER_CORNER = 4000, VISITS_PER_POLL = 1 << 20 };

struct kiln_ear_corner {
    uint32_t before, after;
    uint32_t version; /* rises with each change, which outdates the corner's candidates */
};

/* Candidates are tried in this order. */
typedef enum {
    EMPTY,   /* a repeated corner or the tip of a spike, whose triangle has no area */
    CONVEX,  /* an ear, unless it holds a corner */
    IN_LINE, /* needed only when nothing with an area is left, or the polygon crosses itself */
    BLOCKED,
    REFLEX,
} rank;

struct kiln_ear_candidate {
    double diagonal;
    uint32_t corner, version;
    rank rank;
};

typedef struct kiln_ear_candidate candidate;

typedef struct {
    kiln_context *ctx;
    kiln_ears *ears;
    const kiln_point *points;
    double tolerance;
    size_t heap_size;
} clipper;

void kiln_ears_free(kiln_ears *ears)
{
    kiln_free(ears->heap);
    kiln_free(ears->ring);
    kiln_point_tree_free(&ears->tree);
    *ears = (kiln_ears){0};
}

static bool sooner(const candidate *a, const candidate *b)
{
    return a->rank != b->rank ? a->rank < b->rank : a->diagonal < b->diagonal;
}

static bool push(clipper *job, candidate added)
{
    if (!KILN_RESERVE(job->ctx, job->ears->heap, job->heap_size + 1))
        return false;
    candidate *heap = job->ears->heap;
    size_t at = job->heap_size++;
    for (; at > 0 && sooner(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
    return true;
}

static candidate pop(clipper *job)
{
    candidate *heap = job->ears->heap;
    const candidate first = heap[0], last = heap[--job->heap_size];
    size_t at = 0;
    for (size_t child = 1; child < job->heap_size; at = child, child = 2 * at + 1) {
        child += child + 1 < job->heap_size && sooner(&heap[child + 1], &heap[child]);
        if (!sooner(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void triangle_at(const clipper *job, uint32_t corner, kiln_point triangle[3])
{
    triangle[0] = job->points[job->ears->ring[corner].before];
    triangle[1] = job->points[corner];
    triangle[2] = job->points[job->ears->ring[corner].after];
}

static rank rank_of(const clipper *job, const kiln_point p[3])
{
    const double turn = kiln_turn(p[0], p[1], p[2]);
    const double longer = kiln_max(kiln_gap_squared(p[0], p[1]), kiln_gap_squared(p[1], p[2]));
    if (turn * turn > job->tolerance * job->tolerance * longer)
        return turn > 0 ? CONVEX : REFLEX;
    return kiln_spread(p[0], p[1], p[2]) >= 0 ? EMPTY : IN_LINE;
}

static bool offer(clipper *job, uint32_t corner)
{
    kiln_point triangle[3];
    triangle_at(job, corner, triangle);
    const candidate offered = {kiln_gap_squared(triangle[0], triangle[2]), corner,
                               ++job->ears->ring[corner].version, rank_of(job, triangle)};
    kiln_point_tree_mark(&job->ears->tree, corner, offered.rank != CONVEX);
    return push(job, offered);
}

/* Every corner in the ring has one current candidate, so the heap cannot run dry. */
static bool choose(clipper *job, uint32_t *corner)
{
    kiln_point_tree *tree = &job->ears->tree;
    for (;;) {
        candidate best = pop(job);
        if (best.version != job->ears->ring[best.corner].version)
            continue;
        *corner = best.corner;
        const size_t visits = tree->visits;
        if (best.rank != CONVEX || visits > VISITS_PER_CORNER * tree->count) {
            job->ears->tangled |= best.rank != EMPTY && best.rank != IN_LINE;
            return true;
        }
        kiln_point triangle[3];
        triangle_at(job, best.corner, triangle);
        const bool blocked = kiln_point_tree_any_within(tree, triangle, job->tolerance);
        if (visits / VISITS_PER_POLL != tree->visits / VISITS_PER_POLL &&
            !kiln_progress(job->ctx, 0))
            return false;
        if (!blocked)
            return true;
        best.rank = BLOCKED;
        if (!push(job, best))
            return false;
    }
}

bool kiln_ears_clip(kiln_context *ctx, kiln_ears *ears, const kiln_point *points, size_t count,
                    double tolerance, uint32_t *triangles)
{
    clipper job = {ctx, ears, points, tolerance, 0};
    ears->tangled = false;
    if (!KILN_RESERVE(ctx, ears->ring, count) ||
        !kiln_point_tree_build(ctx, &ears->tree, points, count))
        return false;
    struct kiln_ear_corner *ring = ears->ring;
    for (size_t i = 0; i < count; i++)
        ring[i] = (struct kiln_ear_corner){(i + count - 1) % count, (i + 1) % count, 0};
    for (uint32_t i = 0; i < count; i++)
        if (!offer(&job, i))
            return false;
    for (size_t left = count; left >= 3; left--) {
        uint32_t tip;
        if (!choose(&job, &tip) || (left % 65536 == 0 && !kiln_progress(ctx, 0)))
            return false;
        const uint32_t before = ring[tip].before, after = ring[tip].after;
        *triangles++ = before;
        *triangles++ = tip;
        *triangles++ = after;
        ring[before].after = after;
        ring[after].before = before;
        ring[tip].version++;
        kiln_point_tree_mark(&ears->tree, tip, false);
        if (!offer(&job, before) || !offer(&job, after))
            return false;
    }
    return true;
}
