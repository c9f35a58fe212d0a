#include "light/estimate/reflected.h"

#include "base/memory.h"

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

bool kiln_reflected_light_finish(kiln_context *ctx, const kiln_world *world,
                                 kiln_reflected_light *light)
{
    const size_t side_count = 2 * world->mesh.element_count;
    const kiln_lamps *lamps = &light->secondary;
    for (size_t side = 0; side < side_count; side++) {
        if (world->traits[side / 2] & KILN_SPECULAR) {
            light->roles[side] = KILN_SIDE_PLAIN;
            if (light->too_near)
                light->too_near[side] = 0;
        }
        if (light->roles[side] == KILN_SIDE_SECONDARY && !add_secondary(ctx, world, side, light))
            return false;
    }
    if (lamps->count == 0)
        return true;
    if (!kiln_lamps_build(ctx, &world->mesh, &light->secondary) ||
        !KILN_NEW(ctx, light->extents, side_count))
        return false;
    for (const kiln_lamp *lamp = lamps->lamps; lamp < lamps->lamps + lamps->count; lamp++)
        light->extents[lamp->side] = (float)kiln_lamp_extent(lamp);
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
