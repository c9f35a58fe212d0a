/* Points in a plane. */
#pragma once

#include "base/vec.h"

typedef struct {
    double x, y;
} kiln_point;

typedef struct {
    kiln_point low, high;
} kiln_rectangle;

/* Twice the area of a b c; positive if the path turns left at b. */
static inline double kiln_orient2d(kiln_point a, kiln_point b, kiln_point c)
{
    return (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
}

/* (a - b) . (c - b); positive if the angle at b is acute. */
static inline double kiln_spread(kiln_point a, kiln_point b, kiln_point c)
{
    return (a.x - b.x) * (c.x - b.x) + (a.y - b.y) * (c.y - b.y);
}

static inline double kiln_gap_squared(kiln_point a, kiln_point b)
{
    return kiln_spread(a, b, a);
}

static inline double kiln_gap(kiln_point a, kiln_point b)
{
    return sqrt(kiln_gap_squared(a, b));
}

static inline kiln_rectangle kiln_rectangle_with(kiln_rectangle box, kiln_point p)
{
    return (kiln_rectangle){{kiln_min(box.low.x, p.x), kiln_min(box.low.y, p.y)},
                            {kiln_max(box.high.x, p.x), kiln_max(box.high.y, p.y)}};
}
