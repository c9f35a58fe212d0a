/* Where a camera's rays start. */
#pragma once

#include "scene/camera.h"
#include "visibility/ray.h"

/* The place in the whole picture of a row or a column of the image. */
static inline size_t kiln_unstrided(size_t index, int stride, int size)
{
    const size_t place = index * (size_t)stride + (size_t)stride / 2;
    return place < (size_t)size ? place : (size_t)size - 1;
}

/* As kiln_view_ray. Single precision cannot place a hit from far away, so the ray starts where the
 * scene does. Returns how much of its way that skips. */
static inline double kiln_pixel_ray(const kiln_model *model, const kiln_view *view, double x,
                                    double y, kiln_vec3 lens, kiln_ray *ray)
{
    kiln_view_ray(view, x, y, lens, &ray->origin, &ray->direction);
    const kiln_vec3 toward = kiln_sub(kiln_box_centre(model->bounds), ray->origin);
    const double skipped =
        kiln_max(kiln_dot(toward, ray->direction) - 0.6 * kiln_box_diagonal(model->bounds), 0);
    ray->origin = kiln_add_scaled(ray->origin, ray->direction, skipped);
    ray->tmax = INFINITY;
    return skipped;
}
