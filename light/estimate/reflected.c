#include "light/estimate/reflected.h"

#include "base/memory.h"
#include "scene/shades.h"

static bool add_secondary(kiln_context *ctx, const kiln_world *world, size_t side,
                          kiln_reflected_light *light)
{
    kiln_lamps *lamps = &light->secondary;
    kiln_lamp lamp = kiln_lamp_on(&world->scene->model, &world->mesh, side);
    for (size_t group = 0; group < world->groups.count; group++)
        lamp.peak += kiln_rgb_mean(light->radiance[side * world->groups.count + group]);
    lamp.power = lamp.area * lamp.peak;
    if (!(lamp.power > 0) || kiln_material_has_alpha(kiln_face_material(world->scene, lamp.face)) ||
        !kiln_face_casts_shadow(world->scene, lamp.face)) {
        light->roles[side] = KILN_SIDE_PLAIN;
        return true;
    }
    lamp.face = KILN_NONE;
    if (!KILN_RESERVE(ctx, lamps->lamps, lamps->count + 1))
        return false;
    lamps->lamps[lamps->count++] = lamp;
    return true;
}

void kiln_reflected_light_transmit(const kiln_world *world, kiln_rgb *radiance)
{
    const size_t group_count = world->groups.count;
    for (size_t i = 0; world->has_shades && i < world->mesh.element_count; i++) {
        if (!(world->traits[i] & KILN_SHADE))
            continue;
        const kiln_rgb ratio = kiln_element_backlighting(world->scene, &world->mesh.elements[i]);
        kiln_rgb *fronts = &radiance[2 * i * group_count], *backs = fronts + group_count;
        for (size_t group = 0; group < group_count; group++) {
            const kiln_rgb front = fronts[group];
            fronts[group] = kiln_rgb_add(front, kiln_rgb_mul(ratio, backs[group]));
            backs[group] = kiln_rgb_add(backs[group], kiln_rgb_mul(ratio, front));
        }
    }
}

bool kiln_reflected_light_finish(kiln_context *ctx, const kiln_world *world,
                                 kiln_reflected_light *light)
{
    const size_t side_count = 2 * world->mesh.element_count;
    const kiln_lamps *lamps = &light->secondary;
    for (size_t side = 0; side < side_count; side++) {
        /* A path that is traced on follows the diffuse reflection alone. */
        const uint8_t traits = world->traits[side / 2];
        if (traits & KILN_SPECULAR ||
            (traits & KILN_SHADE && light->roles[side] == KILN_SIDE_TRACED))
            light->roles[side] = KILN_SIDE_PLAIN;
        if (traits & (KILN_SPECULAR | KILN_SHADE) && light->too_near)
            light->too_near[side] = 0;
        if (light->roles[side] == KILN_SIDE_SECONDARY && !add_secondary(ctx, world, side, light))
            return false;
    }
    if (lamps->count == 0)
        return true;
    if (!kiln_lamps_build(ctx, &world->mesh, &light->secondary) ||
        !KILN_NEW(ctx, light->extents, side_count))
        return false;
    for (const kiln_lamp *lamp = lamps->lamps; lamp < lamps->lamps + lamps->count; lamp++)
        light->extents[lamp->side] = (float)lamp->extent;
    return true;
}

void kiln_reflected_light_free(kiln_reflected_light *light)
{
    kiln_free(light->too_near);
    kiln_free(light->own_radiance);
    kiln_free(light->extents);
    kiln_lamps_free(&light->secondary);
    kiln_free(light->roles);
    *light = (kiln_reflected_light){0};
}
