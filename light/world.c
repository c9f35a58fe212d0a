#include "light/world.h"

#include "base/memory.h"
#include "light/sources/sky.h"

bool kiln_scene_check_light(kiln_context *ctx, const kiln_scene *scene)
{
    if (!kiln_scene_check_3d(ctx, scene))
        return false;
    return kiln_scene_has_lamps(scene) || kiln_sky_glows(scene) || kiln_sun_shines(scene) ||
           kiln_fail(ctx, KILN_ERR_INPUT,
                     "there is no light: no face emits, and the sun and sky are off; give a "
                     "material a Ke, or use --sky, --sun or --daylight");
}

static void drop_mesh(kiln_world *world)
{
    kiln_rays_free(world->rays);
    kiln_free(world->traits);
    kiln_mesh_free(&world->mesh);
    world->rays = NULL;
    world->traits = NULL;
}

bool kiln_world_open(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                     kiln_light_sets sets, kiln_world *world)
{
    return kiln_world_start(ctx, scene, mesh, sets, world) && kiln_world_set_mesh(ctx, world, mesh);
}

static bool has_lobes(const kiln_scene *scene)
{
    for (const kiln_material *m = scene->materials; m < scene->materials + scene->material_count;
         m++)
        if (kiln_rgb_peak(m->gloss) > 0 || (m->kind == KILN_MATERIAL_MIRROR && m->roughness > 0))
            return true;
    return false;
}

bool kiln_world_start(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                      kiln_light_sets sets, kiln_world *world)
{
    *world = (kiln_world){.scene = scene, .sets = sets};
    for (int place = 0; place < KILN_BINS; place++)
        world->curve[place] = kiln_hilbert_bin(place);
    if (has_lobes(scene))
        kiln_gloss_table_fill(&world->gloss);
    return KILN_NEW(ctx, world->ray_count, 1) &&
           kiln_lamps_collect(ctx, scene, mesh, &world->lamps);
}

bool kiln_world_set_mesh(kiln_context *ctx, kiln_world *world, const kiln_mesh *mesh)
{
    drop_mesh(world);
    if (!kiln_mesh_copy(ctx, mesh, &world->mesh))
        return false;
    mesh = &world->mesh;
    world->rays = world->is_exact ? kiln_rays_new_exact(ctx, world->scene, &world->mesh)
                                  : kiln_rays_new(ctx, world->scene, mesh);
    if (!world->rays || !KILN_NEW(ctx, world->traits, mesh->element_count))
        return false;
    for (size_t i = 0; i < mesh->element_count; i++) {
        const kiln_material *material = kiln_face_material(world->scene, mesh->elements[i].face);
        const bool specular = material->kind != KILN_MATERIAL_DIFFUSE;
        world->traits[i] =
            (kiln_material_emits(material) ? KILN_EMITS : 0) | (specular ? KILN_SPECULAR : 0);
        world->has_specular |= specular;
    }
    world->clearance = kiln_rays_clearance(world->rays);
    return true;
}

void kiln_site_settle(const kiln_world *world, const kiln_ray *ray, kiln_hit hit, kiln_site *site)
{
    const kiln_round *round = kiln_rays_round(world->rays, site->face);
    kiln_vec3 surface;
    if (round) {
        const kiln_round_point point =
            kiln_round_at(round, kiln_add_scaled(ray->origin, ray->direction, hit.distance));
        surface = point.position;
        site->normal = site->flat = kiln_scale(point.normal, hit.side % 2 ? -1 : 1);
    } else if (hit.replica) {
        site->moved = &world->scene->replicas[hit.replica - 1].matrix;
        surface = kiln_affine_point(site->moved,
                                    kiln_add_scaled(site->position, site->flat, -world->clearance));
        site->normal = kiln_affine_normal(site->moved, site->normal);
        site->flat = kiln_affine_normal(site->moved, site->flat);
    } else {
        return;
    }
    site->position = kiln_add_scaled(surface, site->flat, world->clearance);
}

void kiln_world_free(kiln_world *world)
{
    drop_mesh(world);
    kiln_lamps_free(&world->lamps);
    kiln_free(world->ray_count);
    *world = (kiln_world){0};
}
