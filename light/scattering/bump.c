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
        heights[i] = kiln_texture_channel(texture, taps[i], 0, map->sampler);
    return (kiln_uv){(heights[0] - heights[1]) / (2 * du), (heights[2] - heights[3]) / (2 * dv)};
}

/* A face's edges from its first corner, and the steps that they take in a map's image. */
typedef struct {
    kiln_vec3 first, second, front;
    double u1, v1, u2, v2;
    double uv_area; /* negative where the image is mirrored */
    kiln_uv at;     /* the shading point in the image */
} mapped_face;

/* A function that rises by r1 and r2 along the edges e1 and e2 has the gradient
 * (r1 e2 - r2 e1) x n / |n|^2, with n = e1 x e2. */
static kiln_vec3 by_heights(const kiln_material *material, const mapped_face *f, kiln_vec3 normal)
{
    const double area = kiln_length(f->front);
    const kiln_uv slopes = height_slopes(&material->bump_map, f->at);
    const kiln_vec3 rises =
        kiln_add_scaled(kiln_scale(f->second, slopes.u * f->u1 + slopes.v * f->v1), f->first,
                        -(slopes.u * f->u2 + slopes.v * f->v2));
    const double height = RELIEF * material->bump_scale * sqrt(area / fabs(f->uv_area));
    const kiln_vec3 gradient = kiln_scale(kiln_cross(rises, f->front), height / (area * area));
    const double limit = kiln_min(STEEPEST / kiln_length(gradient), 1);
    return kiln_add_scaled(normal, gradient, -limit);
}

/* Red runs along the tangent dP/du = (v2 e1 - v1 e2) / (u1 v2 - u2 v1), made square to the smooth
 * normal, and green up the image. As in glTF 2.0, a face's back has the front's normal reversed. */
static kiln_vec3 by_normals(const kiln_material *material, const mapped_face *f,
                            const kiln_shading_point *point)
{
    const kiln_map *map = &material->bump_map;
    double texel[3];
    for (int i = 0; i < 3; i++)
        texel[i] = 2 * kiln_texture_channel(map->texture, f->at, i, map->sampler) - 1;
    const double side = copysign(1, kiln_dot(f->front, point->geometric_normal));
    const double handedness = copysign(1, f->uv_area);
    const kiln_vec3 normal = kiln_scale(point->normal, side);
    const kiln_vec3 along = kiln_add_scaled(kiln_scale(f->first, f->v2), f->second, -f->v1);
    const kiln_vec3 bitangent = kiln_unit(kiln_cross(normal, along));
    const kiln_frame frame = {kiln_scale(kiln_cross(bitangent, normal), handedness), bitangent,
                              normal};
    const kiln_vec3 local = {material->bump_scale * texel[0], material->bump_scale * texel[1],
                             texel[2]};
    return kiln_scale(kiln_from_frame(&frame, local), side);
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
        uv[i] = kiln_map_uv(map, kiln_map_uvs(model, map)[index[i]]);
    kiln_vec3 corners[3];
    kiln_face_corners(model, point->face, corners);
    mapped_face f = {.first = kiln_sub(corners[1], corners[0]),
                     .second = kiln_sub(corners[2], corners[0]),
                     .u1 = uv[1].u - uv[0].u,
                     .v1 = uv[1].v - uv[0].v,
                     .u2 = uv[2].u - uv[0].u,
                     .v2 = uv[2].v - uv[0].v,
                     .at = kiln_interpolate_uv(uv, point->at)};
    f.front = kiln_cross(f.first, f.second);
    f.uv_area = f.u1 * f.v2 - f.u2 * f.v1;
    if (!(kiln_length(f.front) > 0 && fabs(f.uv_area) > 0))
        return point->normal;
    const kiln_vec3 bumped =
        kiln_unit(material->has_normal_map ? by_normals(material, &f, point)
                                           : by_heights(material, &f, point->normal));
    return kiln_dot(bumped, point->geometric_normal) > 0.05 ? bumped : point->normal;
}
