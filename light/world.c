#include "light/world.h"

#include "base/memory.h"
#include "light/sources/sky.h"
#include "scene/luminaires.h"
#include "scene/shades.h"

bool kiln_scene_check_light(kiln_context *ctx, const kiln_scene *scene)
{
    if (!kiln_scene_check_3d(ctx, scene) || !kiln_luminaires_check_unit(ctx, scene, true))
        return false;
    return kiln_scene_has_lamps(scene) || kiln_sky_emits(scene) || kiln_sun_shines(scene) ||
           kiln_fail(ctx, KILN_ERR_INPUT,
                     "there is no light: no face emits, and the sun and sky are off; give a "
                     "material emission (Ke in MTL), or use --sky, --sun or --daylight");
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
                     kiln_group_map groups, kiln_world *world)
{
    return kiln_world_start(ctx, scene, mesh, groups, world) &&
           kiln_world_set_mesh(ctx, world, mesh);
}

static bool has_lobes(const kiln_scene *scene)
{
    for (const kiln_material *m = scene->materials; m < scene->materials + scene->material_count;
         m++)
        if (kiln_rgb_peak(m->gloss) > 0 || m->metallic > 0 ||
            (m->kind == KILN_MATERIAL_MIRROR && m->roughness > 0))
            return true;
    return false;
}

static bool take_scene(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                       kiln_group_map groups, kiln_world *world)
{
    world->scene = scene;
    world->groups = groups;
    world->has_gloss = has_lobes(scene);
    if (world->has_gloss)
        kiln_ggx_table_fill(&world->ggx_table);
    return kiln_lamps_collect(ctx, scene, mesh, &world->lamps) &&
           kiln_lamps_collect_bounce_only(ctx, scene, mesh, &world->bounce_lamps);
}

bool kiln_world_start(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                      kiln_group_map groups, kiln_world *world)
{
    *world = (kiln_world){0};
    for (int place = 0; place < KILN_BINS; place++)
        world->curve[place] = kiln_hilbert_bin(place);
    return take_scene(ctx, scene, mesh, groups, world) && KILN_NEW(ctx, world->ray_count, 1);
}

bool kiln_world_set_scene(kiln_context *ctx, kiln_world *world, const kiln_scene *scene,
                          kiln_group_map groups)
{
    kiln_lamps_free(&world->bounce_lamps);
    kiln_lamps_free(&world->lamps);
    world->lamps = world->bounce_lamps = (kiln_lamps){0};
    kiln_rays_set_scene(world->rays, scene);
    *world->ray_count = 0;
    return take_scene(ctx, scene, &world->mesh, groups, world);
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
        const bool shade =
            kiln_rgb_peak(kiln_element_backlighting(world->scene, &mesh->elements[i])) > 0;
        world->traits[i] = (shade ? KILN_SHADE : 0) |
                           (kiln_material_emits(material) ? KILN_EMITS : 0) |
                           (specular ? KILN_SPECULAR : 0);
        world->has_specular |= specular;
        world->has_shades |= shade;
    }
    return true;
}

void kiln_shading_point_refine(const kiln_world *world, const kiln_ray *ray, kiln_hit hit,
                               kiln_shading_point *point)
{
    const kiln_quadric *quadric = kiln_rays_quadric(world->rays, point->face);
    kiln_vec3 surface;
    if (quadric) {
        const kiln_quadric_point exact =
            kiln_quadric_at(quadric, kiln_add_scaled(ray->origin, ray->direction, hit.distance));
        surface = exact.position;
        point->normal = point->geometric_normal = kiln_scale(exact.normal, hit.side % 2 ? -1 : 1);
    } else if (hit.instance) {
        point->moved = &world->scene->instances[hit.instance - 1].matrix;
        surface = kiln_affine_point(
            point->moved,
            kiln_add_scaled(point->position, point->geometric_normal, -point->ray_offset));
        point->normal = kiln_affine_normal(point->moved, point->normal);
        point->geometric_normal = kiln_affine_normal(point->moved, point->geometric_normal);
    } else {
        return;
    }
    point->ray_offset =
        kiln_max(point->ray_offset, kiln_ray_offset_at(&world->scene->model, surface));
    point->position = kiln_add_scaled(surface, point->geometric_normal, point->ray_offset);
}

void kiln_world_free(kiln_world *world)
{
    drop_mesh(world);
    kiln_lamps_free(&world->bounce_lamps);
    kiln_lamps_free(&world->lamps);
    kiln_free(world->ray_count);
    *world = (kiln_world){0};
}
