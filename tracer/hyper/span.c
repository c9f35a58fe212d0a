/* Where a view ray crosses a solid's image on the retina.
 *
 * The 4-D rays of one line of the retina sweep a plane. With u as one over the distance, its points
 * are E + (A + s B) / u in the solid's own coordinates. In (u, s), each flat side of the solid is a
 * line and its round side is a conic, and they bound a convex region. The least and the greatest s
 * of that region lie where two bounds cross, or where a ray touches the round side. */
#include "tracer/hyper/solid.h"

#define SLACK 1e-7

typedef struct {
    const kiln_solid *solid;
    kiln_vec4 eye, start, sweep; /* E, A and B */
    kiln_span span;
} fan;

/* Takes in a point that is known to lie within the round side, if it is within the flat ones. */
static void offer(fan *self, double u, double s)
{
    if (!(u > 0) || !isfinite(s + u))
        return;
    for (int k = self->solid->round; k < KILN_AXES; k++)
        if (fabs(u * self->eye.at[k] + self->start.at[k] + s * self->sweep.at[k]) >
            u * (self->solid->half[k] + SLACK))
            return;
    self->span = kiln_span_with(self->span, s);
}

/* Of a x^2 + 2 b x + c, in the form that subtracts nothing. One is infinite if a is 0. */
static int find_roots(double a, double b, double c, double roots[2])
{
    const double discriminant = b * b - a * c;
    if (!(discriminant >= 0))
        return 0;
    const double q = -(b + copysign(sqrt(discriminant), b));
    roots[0] = q / a;
    roots[1] = c / q;
    return 2;
}

/* The round side is |u E + D|^2 = u^2 with D = A + s B. It has a double root, u = -E.D / m with
 * m = E.E - 1, where (E.D)^2 = m D.D. Returns false if the plane misses the round side. */
static bool offer_tangents(fan *self)
{
    const kiln_solid *solid = self->solid;
    const double m = kiln_round_dot(solid, self->eye, self->eye) - 1;
    const double ea = kiln_round_dot(solid, self->eye, self->start);
    const double eb = kiln_round_dot(solid, self->eye, self->sweep);
    double roots[2];
    const int count =
        find_roots(eb * eb - m * kiln_round_dot(solid, self->sweep, self->sweep),
                   ea * eb - m * kiln_round_dot(solid, self->start, self->sweep),
                   ea * ea - m * kiln_round_dot(solid, self->start, self->start), roots);
    for (int i = 0; i < count; i++)
        offer(self, -(ea + roots[i] * eb) / m, roots[i]);
    return count > 0 || m <= 0;
}

/* A flat side, as the line u x + s y + z = 0. */
static kiln_vec3 line_of(const fan *self, int side)
{
    const int k = side / 2;
    return (kiln_vec3){self->eye.at[k] + (side % 2 ? 1 : -1) * self->solid->half[k],
                       self->sweep.at[k], self->start.at[k]};
}

/* The line's points are (u0, s0) + r (y, -x), and those on the round side solve a quadratic. */
static void offer_rim(fan *self, kiln_vec3 line)
{
    const double scale = -line.z / (line.x * line.x + line.y * line.y);
    const double u0 = scale * line.x, s0 = scale * line.y;
    const kiln_vec4 p =
        kiln_add_scaled4(kiln_add_scaled4(self->start, self->sweep, s0), self->eye, u0);
    const kiln_vec4 q = kiln_add_scaled4(kiln_scale4(self->eye, line.y), self->sweep, -line.x);
    double roots[2];
    const int count = find_roots(kiln_round_dot(self->solid, q, q) - line.y * line.y,
                                 kiln_round_dot(self->solid, p, q) - u0 * line.y,
                                 kiln_round_dot(self->solid, p, p) - u0 * u0, roots);
    for (int i = 0; i < count; i++)
        offer(self, u0 + roots[i] * line.y, s0 - roots[i] * line.x);
}

static void offer_corners(fan *self, int side)
{
    for (int other = side / 2 * 2 + 2; other < 2 * KILN_AXES; other++) {
        const kiln_vec3 crossing = kiln_cross(line_of(self, side), line_of(self, other));
        offer(self, crossing.x / crossing.z, crossing.y / crossing.z);
    }
}

static bool meets(const kiln_solid *solid, const kiln_ray4 *ray, kiln_vec4 sweep, double s)
{
    const kiln_ray4 swept = {ray->origin, kiln_add_scaled4(ray->direction, sweep, s)};
    return kiln_solid_distance(solid, &swept) < INFINITY;
}

kiln_span kiln_solid_span(const kiln_solid *solid, const kiln_ray4 *ray, kiln_vec4 sweep,
                          kiln_span window)
{
    fan self = {solid, kiln_solid_local(solid, kiln_sub4(ray->origin, solid->centre)),
                kiln_solid_local(solid, ray->direction), kiln_solid_local(solid, sweep),
                kiln_span_empty()};
    if (solid->round && !offer_tangents(&self))
        return self.span;
    for (int side = 2 * solid->round; side < 2 * KILN_AXES; side++) {
        if (solid->round)
            offer_rim(&self, line_of(&self, side));
        else
            offer_corners(&self, side);
    }
    /* The image of a solid that reaches behind the eye has no end on that side. */
    if (self.span.low > window.low && meets(solid, ray, sweep, window.low))
        self.span = kiln_span_with(self.span, window.low);
    if (self.span.high < window.high && meets(solid, ray, sweep, window.high))
        self.span = kiln_span_with(self.span, window.high);
    return (kiln_span){kiln_max(self.span.low, window.low), kiln_min(self.span.high, window.high)};
}
