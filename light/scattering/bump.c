#include "light/scattering/bump.h"

/* MTL gives heights no unit. White stands this share of the image's width above black, so that the
 * look depends neither on the scene's unit nor on the image's resolution. */
#define RELIEF 0.002
#define STEEPEST 1.5

/* The change of height per unit of the image's u and v, by differences over one texel. */
static kiln_uv height_slopes(const kiln_map *map, kiln_uv at)
{
    const kiln_texture *texture = map->texture;
    const float du = 0.5f / (float)texture->levels[0].width;
    const float dv = 0.5f / (float)texture->levels[0].height;
    const kiln_uv taps[4] = {
        {at.u + du, at.v}, {at.u - du, at.v}, {at.u, at.v + dv}, {at.u, at.v - dv}};
    float heights[4];
    for (int i = 0; i < 4; i++)
        heights[i] = kiln_texture_channel(texture, taps[i], 0, map->clamp);
    return (kiln_uv){(heights[0] - heights[1]) / (2 * du), (heights[2] - heights[3]) / (2 * dv)};
}

kiln_vec3 kiln_bumped_normal(const kiln_scene *scene, const kiln_shading_point *point)
{
    const kiln_material *material = kiln_face_material(scene, point->face);
    const kiln_map *map = &material->bump_map;
    const kiln_model *model = &scene->model;
    const uint32_t *index = model->faces[point->face].uv;
    if (!map->texture || index[0] == KILN_NONE)
        return point->normal;
    kiln_uv uv[3];
    for (int i = 0; i < 3; i++)
        uv[i] = kiln_map_uv(map, model->uvs[index[i]]);
    const double u1 = uv[1].u - uv[0].u, v1 = uv[1].v - uv[0].v;
    const double u2 = uv[2].u - uv[0].u, v2 = uv[2].v - uv[0].v;
    kiln_vec3 corners[3];
    kiln_face_corners(model, point->face, corners);
    const kiln_vec3 first = kiln_sub(corners[1], corners[0]);
    const kiln_vec3 second = kiln_sub(corners[2], corners[0]), front = kiln_cross(first, second);
    const double area = kiln_length(front), uv_area = fabs(u1 * v2 - u2 * v1);
    if (!(area > 0 && uv_area > 0))
        return point->normal;

    /* A function that rises by r1 and r2 along the edges e1 and e2 has the gradient
     * (r1 e2 - r2 e1) x n / |n|^2, with n = e1 x e2. */
    const kiln_uv slopes = height_slopes(map, kiln_interpolate_uv(uv, point->at));
    const kiln_vec3 rises = kiln_add_scaled(kiln_scale(second, slopes.u * u1 + slopes.v * v1),
                                            first, -(slopes.u * u2 + slopes.v * v2));
    const double height = RELIEF * material->bump_scale * sqrt(area / uv_area);
    const kiln_vec3 gradient = kiln_scale(kiln_cross(rises, front), height / (area * area));
    const double limit = kiln_min(STEEPEST / kiln_length(gradient), 1);
    const kiln_vec3 bumped = kiln_unit(kiln_add_scaled(point->normal, gradient, -limit));
    return kiln_dot(bumped, point->geometric_normal) > 0.05 ? bumped : point->normal;
}
