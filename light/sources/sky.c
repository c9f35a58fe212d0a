#include "light/sources/sky.h"

static kiln_vec3 to_y_up(const kiln_scene *scene, kiln_vec3 a)
{
    return scene->up.z > 0 ? (kiln_vec3){a.x, a.z, -a.y} : a;
}

static kiln_vec3 from_y_up(const kiln_scene *scene, kiln_vec3 a)
{
    return scene->up.z > 0 ? (kiln_vec3){a.x, -a.z, a.y} : a;
}

kiln_rgb kiln_sky_radiance(const kiln_scene *scene, kiln_vec3 direction)
{
    const kiln_sky *sky = &scene->sky;
    if (sky->picture)
        return kiln_environment_texel(sky->picture, to_y_up(scene, direction));
    return kiln_rgb_add_scaled(sky->radiance, sky->rise, (float)kiln_dot(direction, scene->up));
}

kiln_rgb kiln_sky_clamped(const kiln_scene *scene, kiln_vec3 direction)
{
    const kiln_rgb radiance = kiln_sky_radiance(scene, direction);
    return scene->sky.picture ? kiln_environment_capped(scene->sky.picture, radiance) : radiance;
}

kiln_rgb kiln_sky_backdrop(const kiln_scene *scene, kiln_vec3 direction)
{
    return scene->sky.picture
               ? kiln_environment_smooth(scene->sky.picture, to_y_up(scene, direction))
               : kiln_sky_radiance(scene, direction);
}

static double pdf_of(const kiln_environment *picture, kiln_rgb radiance)
{
    return kiln_max(kiln_rgb_mean(radiance) - picture->cap, 0) /
           kiln_environment_excess_power(picture);
}

kiln_sky_sample kiln_sky_draw(const kiln_scene *scene, double u, double v)
{
    const kiln_environment *picture = scene->sky.picture;
    kiln_sky_sample sample;
    sample.direction = from_y_up(scene, kiln_environment_draw(picture, u, v, &sample.radiance));
    const float level = kiln_rgb_mean(sample.radiance);
    sample.excess = kiln_rgb_scale(sample.radiance, (level - picture->cap) / level);
    sample.pdf = pdf_of(picture, sample.radiance);
    return sample;
}

double kiln_sky_pdf(const kiln_scene *scene, kiln_vec3 direction)
{
    return kiln_sky_has_excess(scene)
               ? pdf_of(scene->sky.picture, kiln_sky_radiance(scene, direction))
               : 0;
}
