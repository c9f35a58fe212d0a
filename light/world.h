/* A world is a scene made ready for rays: what the solver and the tracer both stand on.
 *
 * Light is linear, so several sets of lamps can be carried at once. An array of light has
 * `set_count` colours for each place. */
#pragma once

#include "base/hilbert.h"
#include "light/scattering/gloss.h"
#include "light/site.h"
#include "light/sources/lamps.h"
#include "visibility/rays.h"

enum { KILN_MOST_SETS = 16 };

/* The set that each source of light belongs to. All zeros but the count is one set for all. */
typedef struct {
    size_t count;
    uint8_t sun, sky;
    const uint8_t *of_material;   /* may be NULL */
    const uint8_t *of_point_lamp; /* likewise */
} kiln_light_sets;

enum { KILN_EMITS = 1, KILN_SPECULAR = 2 };

typedef struct {
    const kiln_scene *scene;
    kiln_light_sets sets;
    kiln_lamps lamps;
    kiln_gloss_table gloss; /* filled only if a material has a lobe */
    kiln_mesh mesh;         /* its own copy, which hits refer to */
    kiln_rays *rays;
    uint8_t *traits; /* per element */
    bool has_specular;
    bool is_exact; /* its rays are as kiln_rays_new_exact; to be set between the two steps below */
    double clearance;
    kiln_bin curve[KILN_BINS]; /* for light/estimate/hemisphere.h */
    atomic_ullong *ray_count;
} kiln_world;

/* Refuses a scene in which nothing gives light. */
bool kiln_scene_check_light(kiln_context *ctx, const kiln_scene *scene);

/* A world must not move. Free it after failure too. */
bool kiln_world_open(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                     kiln_light_sets sets, kiln_world *world);

/* The same in two steps: the lamps from one mesh, then the rays on any finer one, as often as need
 * be. */
bool kiln_world_start(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                      kiln_light_sets sets, kiln_world *world);
bool kiln_world_set_mesh(kiln_context *ctx, kiln_world *world, const kiln_mesh *mesh);
void kiln_world_free(kiln_world *world);

static inline size_t kiln_face_set(const kiln_world *world, size_t face)
{
    const uint8_t *sets = world->sets.of_material;
    return sets ? sets[world->scene->model.faces[face].material] : 0;
}

static inline size_t kiln_point_lamp_set(const kiln_world *world, const kiln_point_lamp *lamp)
{
    const uint8_t *sets = world->sets.of_point_lamp;
    return sets ? sets[lamp - world->scene->point_lamps] : 0;
}

/* A ray stops this far short of a point lamp, which may be mounted on a surface. */
static inline double kiln_point_lamp_gap(const kiln_world *world)
{
    return 8 * world->clearance;
}

/* In an exact world: moves the hit's site from its element to the replica or the shape that was
 * met. */
void kiln_site_settle(const kiln_world *world, const kiln_ray *ray, kiln_hit hit, kiln_site *site);

static inline kiln_site kiln_hit_site(const kiln_world *world, kiln_hit hit)
{
    const kiln_facet facet = kiln_facet_of(&world->mesh, hit.side, world->clearance);
    return kiln_facet_site(&world->scene->model, &facet, hit.at);
}
