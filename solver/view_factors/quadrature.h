/* Gauss-Legendre rules on [0, 1], and their products on a convex polygon. */
#pragma once

#include "mesh/polygon.h"

enum { KILN_GAUSS_LOWEST = 2, KILN_GAUSS_HIGHEST = 6 };

typedef struct {
    double at[KILN_GAUSS_HIGHEST], weight[KILN_GAUSS_HIGHEST];
} kiln_gauss_rule;

/* The rule of `order` points, exact for polynomials of degree 2 order - 1. */
static inline const kiln_gauss_rule *kiln_gauss(int order)
{
    static const kiln_gauss_rule rules[] = {
        {{0.2113248654051871, 0.7886751345948129}, {0.5, 0.5}},
        {{0.1127016653792583, 0.5, 0.8872983346207417}, {5.0 / 18, 8.0 / 18, 5.0 / 18}},
        {{0.06943184420297371, 0.3300094782075719, 0.6699905217924281, 0.9305681557970262},
         {0.1739274225687269, 0.3260725774312731, 0.3260725774312731, 0.1739274225687269}},
        {{0.04691007703066802, 0.2307653449471584, 0.5, 0.7692346550528415, 0.9530899229693319},
         {0.1184634425280945, 0.2393143352496833, 0.2844444444444444, 0.2393143352496833,
          0.1184634425280945}},
        {{0.03376524289842397, 0.1693953067668678, 0.3806904069584015, 0.6193095930415985,
          0.8306046932331322, 0.966234757101576},
         {0.0856622461895852, 0.1803807865240693, 0.2339569672863455, 0.2339569672863455,
          0.1803807865240693, 0.0856622461895852}},
    };
    return &rules[order - KILN_GAUSS_LOWEST];
}

/* The map (u, v) -> origin + u du + v dv + u v twist from the unit square to a quadrilateral.
 * Its Jacobian is area + u area_du + v area_dv. */
typedef struct {
    kiln_vec3 origin, du, dv, twist;
    double area, area_du, area_dv;
} kiln_quad;

/* A polygon is a fan of quadrilaterals, the last of which may have a corner twice. */
static inline int kiln_quad_count(const kiln_polygon *polygon)
{
    return (polygon->count - 1) / 2;
}

static inline kiln_quad kiln_quad_of(const kiln_polygon *polygon, int index)
{
    const kiln_vec3 *corners = polygon->corners, normal = polygon->plane.normal;
    const kiln_vec3 du = kiln_sub(corners[2 * index + 1], corners[0]);
    const kiln_vec3 last = kiln_polygon_next(polygon, 2 * index + 2);
    const kiln_vec3 dv = kiln_sub(last, corners[0]);
    const kiln_vec3 twist = kiln_sub(kiln_sub(corners[2 * index + 2], last), du);
    return (kiln_quad){.origin = corners[0],
                       .du = du,
                       .dv = dv,
                       .twist = twist,
                       .area = kiln_dot(normal, kiln_cross(du, dv)),
                       .area_du = kiln_dot(normal, kiln_cross(du, twist)),
                       .area_dv = kiln_dot(normal, kiln_cross(twist, dv))};
}

static inline kiln_vec3 kiln_quad_point(const kiln_quad *quad, double u, double v)
{
    return kiln_add_scaled(kiln_add_scaled(quad->origin, quad->du, u),
                           kiln_add_scaled(quad->dv, quad->twist, u), v);
}

static inline double kiln_quad_jacobian(const kiln_quad *quad, double u, double v)
{
    return quad->area + u * quad->area_du + v * quad->area_dv;
}
