#include "solver/vertices/facing.h"

#include "base/memory.h"
#include "mesh/components.h"
#include "scene/glass.h"
#include "solver/vertices/darkness.h"

enum { LAMPS_TESTED = 8 };

typedef struct {
    double area;
    double light[2], black[2], enclosed[2]; /* front and back, each times the area */
    double front_in_room; /* the area whose front faces a dark, furnished volume */
    kiln_box bounds;
    bool transmits, holds_lamps;
    double winding[LAMPS_TESTED]; /* the solid angle that its back fills, from each tested lamp */
    uint8_t shown;
} component_tally;

typedef struct {
    const kiln_patch_light *coarse;
    const kiln_mesh *mesh;
    kiln_components components;
    component_tally *tallies;
    uint32_t *volumes; /* per patch; the dark ones alone are joined */
    bool *furnished;   /* per volume: it holds a component that is dark on both sides */
} facing_job;

static component_tally *tally_of(const facing_job *job, size_t element)
{
    return &job->tallies[job->components.of_face[job->mesh->elements[element].face]];
}

static uint32_t patch_of(const facing_job *job, size_t side)
{
    return job->coarse->radiosity.patches.of_side[side];
}

static const kiln_material *material_of(const facing_job *job, size_t element)
{
    return kiln_face_material(job->coarse->world.scene, job->mesh->elements[element].face);
}

/* Lamps and twins have a front by nature, so they say nothing about their component's. */
static bool may_turn(const facing_job *job, size_t element)
{
    return job->mesh->elements[element].twin == KILN_NONE &&
           !kiln_material_emits(material_of(job, element));
}

static void tally_components(const facing_job *job)
{
    for (size_t i = 0; i < job->components.count; i++)
        job->tallies[i].bounds = kiln_box_empty();
    for (size_t element = 0; element < job->mesh->element_count; element++) {
        component_tally *tally = tally_of(job, element);
        const kiln_material *material = material_of(job, element);
        tally->bounds = kiln_box_union(tally->bounds, kiln_element_box(job->mesh, element));
        if (!may_turn(job, element))
            continue;
        const double area = kiln_element_area(job->mesh, element);
        tally->transmits |= tally->area == 0;
        tally->transmits &= kiln_material_transmits(material);
        tally->area += area;
        for (size_t back = 0; back < 2; back++) {
            const uint32_t patch = patch_of(job, 2 * element + back);
            tally->light[back] += area * kiln_patch_irradiance(job->coarse, patch);
            tally->enclosed[back] += area * (1 - job->coarse->radiosity.transport.escaped[patch]);
            tally->black[back] += area * kiln_black_level(job->coarse, patch);
        }
    }
}

static bool is_dark(const component_tally *tally, int back)
{
    return tally->light[back] <= tally->black[back];
}

/* A dark volume with other things in it is a room, not the inside of an object. */
static bool find_dark_rooms(kiln_context *ctx, facing_job *job)
{
    const kiln_radiosity *radiosity = &job->coarse->radiosity;
    bool *dark = NULL;
    if (!KILN_NEW(ctx, dark, radiosity->patches.count))
        return false;
    for (size_t i = 0; i < radiosity->patches.count; i++)
        dark[i] = kiln_patch_is_black(job->coarse, (uint32_t)i);
    job->volumes = kiln_transport_components(ctx, &radiosity->transport, dark);
    const bool ok = job->volumes && KILN_NEW(ctx, job->furnished, radiosity->patches.count);
    for (size_t element = 0; ok && element < job->mesh->element_count; element++) {
        const component_tally *tally = tally_of(job, element);
        const uint32_t patch = patch_of(job, 2 * element);
        if (may_turn(job, element) && dark[patch] && is_dark(tally, 0) && is_dark(tally, 1))
            job->furnished[job->volumes[patch]] = true;
    }
    for (size_t element = 0; ok && element < job->mesh->element_count; element++)
        if (may_turn(job, element) && job->furnished[job->volumes[patch_of(job, 2 * element)]])
            tally_of(job, element)->front_in_room += kiln_element_area(job->mesh, element);
    kiln_free(dark);
    return ok;
}

/* Positive where the point sees the triangle's back (Van Oosterom and Strackee, 1983). */
static double solid_angle(const kiln_vec3 corners[3], kiln_vec3 point)
{
    kiln_vec3 to[3];
    for (int i = 0; i < 3; i++)
        to[i] = kiln_unit(kiln_sub(corners[i], point));
    return 2 * atan2(kiln_dot(to[0], kiln_cross(to[1], to[2])),
                     1 + kiln_dot(to[0], to[1]) + kiln_dot(to[1], to[2]) + kiln_dot(to[2], to[0]));
}

static bool box_holds(kiln_box box, kiln_vec3 point)
{
    return point.x >= box.low.x && point.y >= box.low.y && point.z >= box.low.z &&
           point.x <= box.high.x && point.y <= box.high.y && point.z <= box.high.z;
}

/* Just in front of a lamp, since it may lie flush with the shell. */
static kiln_vec3 before_lamp(const kiln_world *world, size_t index)
{
    const kiln_lamp *lamp = &world->lamps.lamps[index];
    return kiln_add_scaled(kiln_interpolate(lamp->corners, (kiln_uv){0.3f, 0.3f}), lamp->normal,
                           100 * lamp->ray_offset);
}

/* Marks the shells, wound outward, that hold all the lamps. A flush lamp leaves a hole in a shell,
 * which hides up to half of it from the lamp. */
static void find_lamp_shells(const facing_job *job)
{
    const kiln_world *world = &job->coarse->world;
    kiln_box lamps = kiln_box_empty();
    for (size_t i = 0; i < world->lamps.count; i++)
        lamps = kiln_box_with(lamps, before_lamp(world, i));
    for (component_tally *tally = job->tallies; tally < job->tallies + job->components.count;
         tally++)
        tally->holds_lamps = world->lamps.count > 0 && !tally->transmits && !is_dark(tally, 1) &&
                             tally->enclosed[1] > 0.99 * tally->area &&
                             box_holds(tally->bounds, lamps.low) &&
                             box_holds(tally->bounds, lamps.high);
    for (size_t element = 0; element < job->mesh->element_count; element++) {
        component_tally *tally = tally_of(job, element);
        kiln_vec3 corners[3];
        kiln_element_corners(job->mesh, element, corners);
        for (size_t i = 0; tally->holds_lamps && may_turn(job, element) && i < LAMPS_TESTED; i++)
            tally->winding[i] +=
                solid_angle(corners, before_lamp(world, i * world->lamps.count / LAMPS_TESTED));
    }
    for (size_t component = 0; component < job->components.count; component++) {
        component_tally *tally = &job->tallies[component];
        /* A lampshade holds its bulb too, but its front looks into a room. */
        tally->holds_lamps &=
            !job->components.is_open[component] || tally->enclosed[0] < 0.6 * tally->area;
        for (int i = 0; i < LAMPS_TESTED; i++)
            tally->holds_lamps &= tally->winding[i] > 0.45 * 4 * KILN_PI;
    }
}

static uint8_t choose_sides(const facing_job *job, size_t component)
{
    const component_tally *tally = &job->tallies[component];
    const bool only_back_lit =
        is_dark(tally, 0) && tally->light[0] < 0.002 * tally->light[1] && !is_dark(tally, 1);
    if (tally->holds_lamps || (only_back_lit && tally->front_in_room < 0.5 * tally->area))
        return KILN_SHOW_BACK;
    /* The underside of a ground and the outside of a room are lit too, but look out on nothing. */
    const bool stands_free = tally->enclosed[1] >= 0.3 * tally->enclosed[0];
    const bool both_lit =
        !is_dark(tally, 0) && tally->area > 0 && 0.1 * tally->light[1] > tally->black[0];
    return job->components.is_open[component] && both_lit && stands_free ? KILN_SHOW_BOTH : 0;
}

/* Of two faces back to back, a dark one would only flicker over the other; one is always kept. */
static void choose_twins(const facing_job *job, uint8_t *shown)
{
    const kiln_mesh *mesh = job->mesh;
    for (size_t i = 0; i < mesh->element_count; i++)
        if (mesh->elements[i].twin != KILN_NONE &&
            (kiln_material_emits(material_of(job, i)) ||
             !kiln_patch_is_black(job->coarse, patch_of(job, 2 * i))))
            shown[mesh->elements[i].face] |= KILN_SHOW_TWINNED;
    for (const kiln_element *element = mesh->elements;
         element < mesh->elements + mesh->element_count; element++)
        if (element->twin != KILN_NONE && !(shown[element->twin] & KILN_SHOW_TWINNED))
            shown[element->face] |= KILN_SHOW_TWINNED;
}

static void flag_faces(kiln_context *ctx, const facing_job *job, uint8_t *shown)
{
    size_t turned = 0, largest = job->mesh->element_count;
    for (size_t component = 0; component < job->components.count; component++) {
        job->tallies[component].shown = choose_sides(job, component);
        turned += job->tallies[component].shown == KILN_SHOW_BACK;
    }
    for (size_t element = 0; element < job->mesh->element_count; element++) {
        const component_tally *tally = tally_of(job, element);
        if (may_turn(job, element))
            shown[job->mesh->elements[element].face] = tally->shown;
        if (tally->shown == KILN_SHOW_BACK &&
            (largest == job->mesh->element_count || tally->area > tally_of(job, largest)->area))
            largest = element;
    }
    choose_twins(job, shown);
    const kiln_model *model = &job->coarse->world.scene->model;
    if (turned > 0)
        kiln_report(ctx, KILN_NOTE_REPAIR, "inside-out",
                    "turned %zu surface%s that faced away from the light, the largest in \"%s\"",
                    turned, turned == 1 ? "" : "s",
                    model->names[model->faces[job->mesh->elements[largest].face].object]);
}

static void show_outside_of_glass(const kiln_world *world, uint8_t *shown)
{
    for (size_t i = 0; i < world->mesh.element_count; i++) {
        const uint32_t face = world->mesh.elements[i].face;
        if (kiln_face_glass(world->scene, face) == KILN_GLASS_SOLID)
            shown[face] =
                kiln_side_is_in_glass(world->scene, &world->mesh, 2 * i) ? KILN_SHOW_BACK : 0;
    }
}

bool kiln_facing_choose(kiln_context *ctx, const kiln_patch_light *coarse, uint8_t **shown)
{
    const kiln_model *model = &coarse->world.scene->model;
    facing_job job = {.coarse = coarse, .mesh = &coarse->world.mesh};
    bool ok = KILN_NEW(ctx, *shown, model->face_count) &&
              kiln_components_find(ctx, model, job.mesh, &job.components) &&
              KILN_NEW(ctx, job.tallies, job.components.count);
    if (ok)
        tally_components(&job);
    ok = ok && find_dark_rooms(ctx, &job);
    if (ok) {
        find_lamp_shells(&job);
        flag_faces(ctx, &job, *shown);
        show_outside_of_glass(&coarse->world, *shown);
        ok = kiln_darkness_report(ctx, coarse, *shown, job.volumes, job.furnished);
    }
    kiln_free(job.furnished);
    kiln_free(job.volumes);
    kiln_free(job.tallies);
    kiln_components_free(&job.components);
    return ok;
}
