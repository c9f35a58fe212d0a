/* Ears with short diagonals go first, which keeps triangles small and searches local. Clipping an
 * ear changes only its two neighbours, and a triangle that holds a corner holds one that is not
 * convex, so only those are searched for. */
#include "mesh/triangulate/ears.h"

#include "base/memory.h"

/* A simple polygon needs some tens of visits per corner, and a thicket of spikes some hundreds. */
enum { VISITS_PER_CORNER = 4000, VISITS_PER_POLL = 1 << 20, EARS_PER_POLL = 1 << 16 };

/* Each corner waits in one of these queues, which are served in this order. */
enum {
    EMPTY,                 /* a repeated corner or the tip of a spike: its triangle has no area */
    CONVEX,                /* plus log2 of (diagonal / tolerance)^2 */
    IN_LINE = CONVEX + 99, /* from here on, needed only where no area is left or edges cross */
    BLOCKED,
    REFLEX,
    QUEUES,
};

/* The queues are circular lists, whose heads follow the polygon's corners in the same array. */
struct kiln_ear_corner {
    uint32_t before, after; /* on the outline */
    uint32_t ahead, behind; /* in its queue */
};

typedef struct {
    kiln_context *ctx;
    kiln_ears *ears;
    struct kiln_ear_corner *ring;
    const kiln_point *points;
    uint32_t count;
    double tolerance;
    uint32_t first_queue; /* those before it are empty */
} clipper;

void kiln_ears_free(kiln_ears *ears)
{
    kiln_free(ears->ring);
    kiln_point_tree_free(&ears->tree);
    *ears = (kiln_ears){0};
}

static void leave_queue(const clipper *job, uint32_t corner)
{
    struct kiln_ear_corner *ring = job->ring;
    ring[ring[corner].ahead].behind = ring[corner].behind;
    ring[ring[corner].behind].ahead = ring[corner].ahead;
}

static void move_to_queue(clipper *job, uint32_t corner, uint32_t queue)
{
    struct kiln_ear_corner *ring = job->ring;
    const uint32_t head = job->count + queue;
    leave_queue(job, corner);
    ring[corner].ahead = ring[head].ahead;
    ring[corner].behind = head;
    ring[ring[head].ahead].behind = corner;
    ring[head].ahead = corner;
    if (queue < job->first_queue)
        job->first_queue = queue;
}

static void triangle_at(const clipper *job, uint32_t corner, kiln_point triangle[3])
{
    triangle[0] = job->points[job->ring[corner].before];
    triangle[1] = job->points[corner];
    triangle[2] = job->points[job->ring[corner].after];
}

static uint32_t queue_for(const clipper *job, const kiln_point p[3])
{
    const double turn = kiln_orient2d(p[0], p[1], p[2]), unit = job->tolerance * job->tolerance;
    const double longer = kiln_max(kiln_gap_squared(p[0], p[1]), kiln_gap_squared(p[1], p[2]));
    if (turn * turn <= unit * longer)
        return kiln_spread(p[0], p[1], p[2]) >= 0 ? EMPTY : IN_LINE;
    if (turn < 0)
        return REFLEX;
    const int size = ilogb(kiln_gap_squared(p[0], p[2]) / unit);
    return CONVEX + (uint32_t)kiln_clamp(size, 0, IN_LINE - CONVEX - 1);
}

static void classify(clipper *job, uint32_t corner)
{
    kiln_point triangle[3];
    triangle_at(job, corner, triangle);
    const uint32_t queue = queue_for(job, triangle);
    kiln_point_tree_mark(&job->ears->tree, corner, queue == EMPTY || queue >= IN_LINE);
    move_to_queue(job, corner, queue);
}

static bool choose(clipper *job, uint32_t *corner)
{
    kiln_point_tree *tree = &job->ears->tree;
    for (;;) {
        while ((*corner = job->ring[job->count + job->first_queue].behind) >= job->count)
            job->first_queue++;
        if (job->first_queue == EMPTY || job->first_queue == IN_LINE)
            return true;
        const size_t visits = tree->visits;
        if (job->first_queue > IN_LINE || visits > VISITS_PER_CORNER * tree->count) {
            job->ears->tangled = true;
            return true;
        }
        kiln_point triangle[3];
        triangle_at(job, *corner, triangle);
        const bool blocked = kiln_point_tree_any_within(tree, triangle, job->tolerance);
        if (visits / VISITS_PER_POLL != tree->visits / VISITS_PER_POLL &&
            !kiln_progress(job->ctx, 0))
            return false;
        if (!blocked)
            return true;
        move_to_queue(job, *corner, BLOCKED);
    }
}

bool kiln_ears_clip(kiln_context *ctx, kiln_ears *ears, const kiln_point *points, size_t count,
                    double tolerance, uint32_t *triangles)
{
    ears->tangled = false;
    if (!KILN_RESERVE(ctx, ears->ring, count + QUEUES) ||
        !kiln_point_tree_build(ctx, &ears->tree, points, count))
        return false;
    struct kiln_ear_corner *ring = ears->ring;
    clipper job = {ctx, ears, ring, points, (uint32_t)count, tolerance, REFLEX};
    for (uint32_t i = 0; i < count + QUEUES; i++)
        ring[i] = (struct kiln_ear_corner){i - 1, i + 1, i, i};
    ring[0].before = job.count - 1;
    ring[count - 1].after = 0;
    for (uint32_t i = 0; i < count; i++)
        classify(&job, i);
    for (size_t left = count; left >= 3; left--) {
        uint32_t tip;
        if (!choose(&job, &tip) || (left % EARS_PER_POLL == 0 && !kiln_progress(ctx, 0)))
            return false;
        const uint32_t before = ring[tip].before, after = ring[tip].after;
        *triangles++ = before;
        *triangles++ = tip;
        *triangles++ = after;
        ring[before].after = after;
        ring[after].before = before;
        leave_queue(&job, tip);
        kiln_point_tree_mark(&ears->tree, tip, false);
        classify(&job, before);
        classify(&job, after);
    }
    return true;
}
