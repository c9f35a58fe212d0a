#include "scene/glass.h"

bool kiln_glass_entered(const kiln_scene *scene, size_t face, kiln_vec3 direction)
{
    kiln_vec3 corners[3];
    kiln_face_corners(&scene->model, face, corners);
    const bool meets_front = kiln_dot(kiln_area_normal(corners), direction) < 0;
    return meets_front == !(scene->glass[face] & KILN_GLASS_INWARD);
}

double kiln_fresnel(double cosine, double ratio, double *refracted)
{
    const double squared = 1 - (1 - cosine * cosine) / (ratio * ratio);
    *refracted = sqrt(kiln_max(squared, 0));
    if (squared <= 0)
        return 1;
    const double across = (cosine - ratio * *refracted) / (cosine + ratio * *refracted);
    const double along = (ratio * cosine - *refracted) / (ratio * cosine + *refracted);
    return (across * across + along * along) / 2;
}

/* Light goes to and fro between a pane's two surfaces. With the reflectance r of each, and the
 * tint t of one crossing, the series sum to
 *     through = (1 - r)^2 t / (1 - r^2 t^2),   back = r (1 + t through). */
static float sum_through(double r, float t)
{
    return r < 1 ? (float)((1 - r) * (1 - r) * t / (1 - r * r * t * t)) : 0;
}

kiln_pane_shares kiln_pane_optics(const kiln_scene *scene, size_t face, double cosine)
{
    const kiln_material *material = kiln_face_material(scene, face);
    const kiln_rgb tint = material->tint;
    double refracted;
    const double r = material->index > 1 ? kiln_fresnel(cosine, material->index, &refracted) : 0;
    const kiln_rgb through = {sum_through(r, tint.r), sum_through(r, tint.g),
                              sum_through(r, tint.b)};
    return (kiln_pane_shares){
        kiln_face_glass(scene, face) == KILN_GLASS_SLAB ? kiln_rgb_root(through) : through,
        kiln_rgb_scale(kiln_rgb_add(kiln_grey(1), kiln_rgb_mul(tint, through)), (float)r)};
}
