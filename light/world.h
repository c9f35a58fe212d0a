/* A world is a scene made ready for rays, with its BVH and its light BVH. The solver and the tracer
 * both stand on it.
 *
 * Light is linear, so several light groups can be carried at once. An array of light has one colour
 * for each group at each place. */
#pragma once

#include "base/hilbert.h"
#include "light/scattering/ggx.h"
#include "light/scattering/shading_point.h"
#include "light/sources/lamps.h"
#include "scene/groups.h"
#include "visibility/rooms.h"

enum { KILN_MOST_GROUPS = 16 };

/* The light group of each source. With all zeros but the count, there is one group for all. */
typedef struct {
    size_t count;
    uint8_t sun, sky;
    const uint8_t *of_material;   /* may be NULL */
    const uint8_t *of_point_lamp; /* likewise */
} kiln_group_map;

static inline kiln_group_map kiln_group_map_of(const kiln_groups *groups)
{
    return (kiln_group_map){.count = groups->count ? groups->count : 1,
                            .sun = groups->sun,
                            .sky = groups->sky,
                            .of_material = groups->of_material,
                            .of_point_lamp = groups->of_point_lamp};
}

enum {
    KILN_EMITS = 1,
    KILN_SPECULAR = 2,
    KILN_SHADE = 4 /* light comes through from its other side */
};

typedef struct {
    const kiln_scene *scene;
    kiln_group_map groups;
    kiln_lamps lamps;
    kiln_lamps bounce_lamps;  /* sampled only where the light goes on to another surface */
    kiln_ggx_table ggx_table; /* filled only if a material is glossy */
    kiln_mesh mesh;           /* its own copy, which hits refer to */
    kiln_rays *rays;
    uint8_t *traits; /* per element */
    bool has_specular, has_gloss, has_shades;
    bool is_exact; /* its rays are as kiln_rays_new_exact; to be set between the two steps below */
    kiln_bin curve[KILN_BINS]; /* for light/estimate/hemisphere.h */
    atomic_ullong *ray_count;
} kiln_world;

/* Refuses a scene in which nothing gives light, or whose luminaires need a unit that it lacks. */
bool kiln_scene_check_light(kiln_context *ctx, const kiln_scene *scene);

/* A world must not move. Free it after failure too. */
bool kiln_world_open(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                     kiln_group_map groups, kiln_world *world);

/* The same in two steps: the lamps from one mesh, then the rays on any finer one, as often as need
 * be. */
bool kiln_world_start(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                      kiln_group_map groups, kiln_world *world);
bool kiln_world_set_mesh(kiln_context *ctx, kiln_world *world, const kiln_mesh *mesh);
void kiln_world_free(kiln_world *world);

/* Moves a world that is not exact to a scene with the same kiln_digest_geometry. It keeps its mesh
 * and its BVH, and takes the lamps anew. The old scene may be gone, and this may be tried again. */
bool kiln_world_set_scene(kiln_context *ctx, kiln_world *world, const kiln_scene *scene,
                          kiln_group_map groups);

static inline kiln_site kiln_world_site(const kiln_world *world)
{
    return (kiln_site){.scene = world->scene, .mesh = &world->mesh, .rays = world->rays};
}

static inline size_t kiln_face_group(const kiln_world *world, size_t face)
{
    const uint8_t *groups = world->groups.of_material;
    return groups ? groups[world->scene->model.faces[face].material] : 0;
}

static inline size_t kiln_point_lamp_group(const kiln_world *world, const kiln_point_lamp *lamp)
{
    const uint8_t *groups = world->groups.of_point_lamp;
    return groups ? groups[lamp - world->scene->point_lamps] : 0;
}

/* A ray stops this far short of a point lamp, which may be mounted on a surface. */
static inline double kiln_point_lamp_gap(const kiln_world *world, const kiln_point_lamp *lamp)
{
    return 8 * kiln_ray_offset_at(&world->scene->model, lamp->position);
}

/* In an exact world: moves the hit's shading point from its element to the instance or the quadric
 * that was met. */
void kiln_shading_point_refine(const kiln_world *world, const kiln_ray *ray, kiln_hit hit,
                               kiln_shading_point *point);

static inline kiln_shading_point kiln_hit_point(const kiln_world *world, kiln_hit hit)
{
    const kiln_offset_triangle triangle =
        kiln_offset_triangle_of(&world->scene->model, &world->mesh, hit.side);
    return kiln_triangle_point(&world->scene->model, &triangle, hit.at);
}
