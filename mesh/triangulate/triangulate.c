/* The polygon is laid flat, its ears are clipped, and diagonals are then flipped toward the
 * Delaunay triangulation, which has the largest smallest angle. */
#include "mesh/triangulate/triangulate.h"

#include "base/memory.h"

#define WARP 1e-3 /* a face is non-planar if a corner lifts by this share of the face's size */
#define DENT 1e-3 /* and concave if it turns right by this many radians at a corner */

enum { FLIPS_PER_CORNER = 32 }; /* ample for any ordinary face, and keeps the rest linear */

void kiln_triangulator_free(kiln_triangulator *triangulator)
{
    kiln_free(triangulator->pending);
    kiln_free(triangulator->across);
    kiln_ears_free(&triangulator->ears);
    kiln_free(triangulator->points);
    kiln_free(triangulator->corners);
    *triangulator = (kiln_triangulator){0};
}

/* A frame about the polygon's vector area, or about its largest part where the parts cancel.
 * The tangent follows the longest edge, so the result turns with the polygon. */
static kiln_frame plane_of(const kiln_vec3 *polygon, size_t count)
{
    kiln_vec3 sum = {0}, largest = {0}, longest = {0};
    for (size_t i = 0; i < count; i++) {
        const kiln_vec3 edge = kiln_sub(polygon[i + 1 < count ? i + 1 : 0], polygon[i]);
        const kiln_vec3 part = kiln_cross(kiln_sub(polygon[i], polygon[0]), edge);
        sum = kiln_add(sum, part);
        if (kiln_dot(part, part) > kiln_dot(largest, largest))
            largest = part;
        if (kiln_dot(edge, edge) > kiln_dot(longest, longest))
            longest = edge;
    }
    const bool cancels = kiln_dot(sum, sum) < 1e-18 * kiln_dot(largest, largest);
    const kiln_vec3 normal = kiln_unit(cancels ? largest : sum);
    const kiln_vec3 bitangent = kiln_unit(kiln_cross(normal, longest));
    return (kiln_frame){kiln_cross(bitangent, normal), bitangent, normal};
}

/* Fills in the points and the shape, and returns the distance within which points coincide. */
static double lay_flat(kiln_triangulator *triangulator, const kiln_vec3 *polygon, size_t count)
{
    const kiln_frame plane = plane_of(polygon, count);
    kiln_point *points = triangulator->points;
    double size = 0, lift = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_vec3 offset = kiln_sub(polygon[i], polygon[0]);
        points[i] =
            (kiln_point){kiln_dot(offset, plane.tangent), kiln_dot(offset, plane.bitangent)};
        size = kiln_max(size, kiln_dot(offset, offset));
        lift = kiln_max(lift, fabs(kiln_dot(offset, plane.normal)));
    }
    size = sqrt(size);
    triangulator->warped = lift > WARP * size;
    for (size_t a = count - 2, b = count - 1, c = 0; c < count; a = b, b = c++) {
        const double onward = -kiln_spread(points[a], points[b], points[c]);
        triangulator->concave |=
            kiln_orient2d(points[a], points[b], points[c]) < -DENT * kiln_max(onward, 0);
    }
    /* The rounding of the projection, and of coordinates far from the origin. */
    return 1e-14 * size + 1e-15 * kiln_length(polygon[0]);
}

/* Whether the quadrilateral a b c d is better split along b d than along a c: if both new
 * triangles are sound, and the angles at b and d sum to over 180 degrees. */
static bool should_flip(kiln_point a, kiln_point b, kiln_point c, kiln_point d)
{
    if (kiln_orient2d(a, b, d) <= 0 || kiln_orient2d(b, c, d) <= 0)
        return false;
    const double sin_b = kiln_orient2d(a, b, c), cos_b = kiln_spread(a, b, c);
    const double sin_d = kiln_orient2d(c, d, a), cos_d = kiln_spread(c, d, a);
    const double scale = (fabs(sin_b) + fabs(cos_b)) * (fabs(sin_d) + fabs(cos_d));
    return sin_b * cos_d + cos_b * sin_d < -1e-9 * scale; /* a rectangle keeps its diagonal */
}

static bool precedes(kiln_vec3 a, kiln_vec3 b)
{
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

/* A warped quadrilateral's diagonal decides its surface, so the choice must not depend on the
 * order of the corners: the two sides of a sheet then coincide. */
static bool prefers_odd_diagonal(const kiln_vec3 quad[4])
{
    const double even = kiln_distance(quad[0], quad[2]), odd = kiln_distance(quad[1], quad[3]);
    if (even != odd)
        return odd < even;
    return precedes(quad[precedes(quad[1], quad[3]) ? 1 : 3],
                    quad[precedes(quad[0], quad[2]) ? 0 : 2]);
}

static void split_quad(kiln_triangulator *triangulator, const kiln_vec3 quad[4])
{
    const kiln_point *p = triangulator->points;
    const double even_worst =
        kiln_min(kiln_orient2d(p[0], p[1], p[2]), kiln_orient2d(p[2], p[3], p[0]));
    const double odd_worst =
        kiln_min(kiln_orient2d(p[1], p[2], p[3]), kiln_orient2d(p[3], p[0], p[1]));
    uint32_t first = odd_worst > even_worst;
    if (even_worst > 0 && odd_worst > 0)
        first =
            triangulator->warped ? prefers_odd_diagonal(quad) : should_flip(p[0], p[1], p[2], p[3]);
    triangulator->tangled = triangulator->concave && kiln_max(even_worst, odd_worst) < 0;
    static const uint32_t order[6] = {0, 1, 2, 0, 2, 3};
    for (int i = 0; i < 6; i++)
        triangulator->corners[i] = (order[i] + first) % 4;
}

static uint32_t next_half(uint32_t half)
{
    return half % 3 == 2 ? half - 2 : half + 1;
}

static void pair(uint32_t *across, uint32_t half, uint32_t other)
{
    across[half] = other;
    if (other != KILN_NONE)
        across[other] = half;
}

/* Half-edge 3 t + i runs from corner i of triangle t to the next. Each ear (a, b, c) uses up the
 * outline's edges from a and from b, and leaves its third side as the edge from a. */
static void pair_halves(kiln_triangulator *triangulator, size_t count)
{
    uint32_t *outline = triangulator->pending, *across = triangulator->across;
    const uint32_t *corners = triangulator->corners;
    for (size_t i = 0; i < count; i++)
        outline[i] = KILN_NONE;
    const uint32_t last = 3 * ((uint32_t)count - 3);
    for (uint32_t half = 0; half <= last; half += 3) {
        pair(across, half, outline[corners[half]]);
        pair(across, half + 1, outline[corners[half + 1]]);
        pair(across, half + 2, half == last ? outline[corners[half + 2]] : KILN_NONE);
        outline[corners[half]] = half + 2;
    }
}

/* Lawson's flips. `pending` is a stack of the half-edges that may need one. */
static bool improve(kiln_context *ctx, kiln_triangulator *triangulator, size_t count)
{
    uint32_t *corners = triangulator->corners, *across = triangulator->across;
    const kiln_point *points = triangulator->points;
    size_t depth = 0, flips = 0;
    for (uint32_t triangle = 0; triangle < count - 2; triangle++)
        triangulator->pending[depth++] = 3 * triangle + 2;
    while (depth > 0 && flips < FLIPS_PER_CORNER * count) {
        const uint32_t ca = triangulator->pending[--depth], ac = across[ca];
        if (ac == KILN_NONE)
            continue;
        const uint32_t ab = next_half(ca), bc = next_half(ab);
        const uint32_t cd = next_half(ac), da = next_half(cd);
        if (!should_flip(points[corners[ab]], points[corners[bc]], points[corners[cd]],
                         points[corners[da]]))
            continue;
        /* The triangles become d a b and b c d. */
        corners[ca] = corners[da];
        corners[ac] = corners[bc];
        pair(across, ca, across[da]);
        pair(across, ac, across[bc]);
        pair(across, bc, da);
        if (!KILN_RESERVE(ctx, triangulator->pending, depth + 4) ||
            (++flips % 65536 == 0 && !kiln_progress(ctx, 0)))
            return false;
        const uint32_t sides[4] = {ca, ab, ac, cd};
        for (int i = 0; i < 4; i++)
            triangulator->pending[depth++] = sides[i];
    }
    return true;
}

bool kiln_triangulate(kiln_context *ctx, kiln_triangulator *triangulator, const kiln_vec3 *polygon,
                      size_t count)
{
    triangulator->concave = triangulator->warped = triangulator->tangled = false;
    if (!KILN_RESERVE(ctx, triangulator->corners, 3 * (count - 2)))
        return false;
    if (count == 3) {
        for (uint32_t i = 0; i < 3; i++)
            triangulator->corners[i] = i;
        return true;
    }
    if (!KILN_RESERVE(ctx, triangulator->points, count))
        return false;
    const double tolerance = lay_flat(triangulator, polygon, count);
    if (count == 4) {
        split_quad(triangulator, polygon);
        return true;
    }
    if (!kiln_ears_clip(ctx, &triangulator->ears, triangulator->points, count, tolerance,
                        triangulator->corners) ||
        !KILN_RESERVE(ctx, triangulator->across, 3 * (count - 2)) ||
        !KILN_RESERVE(ctx, triangulator->pending, count))
        return false;
    triangulator->tangled = triangulator->ears.tangled;
    pair_halves(triangulator, count);
    return improve(ctx, triangulator, count);
}
