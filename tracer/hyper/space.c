#include "tracer/hyper/space.h"

#include "base/memory.h"

#define AMBIENT_SHARE 0.2f /* of the lamps' light */
#define ENDLESS 100        /* a plane's reach, in radii of the subject */

static const kiln_rgb slate = {0.012f, 0.015f, 0.024f};
static const kiln_light default_lamp = {
    .kind = KILN_LIGHT_SUN, .direction = {-0.4, 0.8, 0.4, 0.2}, .power = {1, 1, 1}};

static bool make_solid(const kiln_description *description, size_t index, double endless,
                       kiln_solid *solid)
{
    const kiln_object *object = &description->objects[index];
    if ((object->material_spec != KILN_NONE &&
         description->material_specs[object->material_spec].material.kind ==
             KILN_MATERIAL_HIDDEN) ||
        !kiln_solid_make(&description->shapes[object->shape], &object->transform, endless, solid))
        return false;
    solid->object = object;
    return true;
}

static double reach_from(const kiln_description *description, kiln_vec4 point)
{
    double reach = 0;
    kiln_solid solid;
    for (size_t i = 0; i < description->object_count; i++)
        if (make_solid(description, i, 0, &solid))
            reach = kiln_max(reach, kiln_solid_reach(&solid, point));
    return reach;
}

/* About the middle of the bounds. An endless plane has no size here, and so does not count. */
static kiln_ball4 subject_of(const kiln_description *description)
{
    kiln_ball4 ball = {{{0}}, 0};
    for (int k = 0; k < KILN_AXES; k++) {
        kiln_span bounds = kiln_span_empty();
        kiln_solid solid;
        for (size_t i = 0; i < description->object_count; i++)
            if (make_solid(description, i, 0, &solid)) {
                const double extent = kiln_solid_extent(&solid, kiln_axis4(k));
                bounds = kiln_span_with(kiln_span_with(bounds, solid.centre.at[k] - extent),
                                        solid.centre.at[k] + extent);
            }
        ball.centre.at[k] = bounds.low <= bounds.high ? (bounds.low + bounds.high) / 2 : 0;
    }
    ball.radius = reach_from(description, ball.centre);
    ball.radius += ball.radius == 0;
    return ball;
}

/* A lamp that fades is rated by what reaches the subject. */
static float strength_of(const kiln_space *space, const kiln_light *lamp)
{
    if (!space->description->falloff || lamp->kind == KILN_LIGHT_SUN)
        return kiln_rgb_peak(lamp->power);
    const double distance =
        kiln_length4(kiln_sub4(kiln_vec4_from(lamp->position), space->subject.centre));
    return kiln_rgb_peak(lamp->power) / pow(kiln_max(distance, space->subject.radius / 2), 3);
}

static void add_lamp(kiln_space *space, const kiln_light *lamp)
{
    space->lamps[space->lamp_count++] = *lamp;
    space->strength += strength_of(space, lamp);
}

static bool light_space(kiln_context *ctx, kiln_space *space)
{
    const kiln_description *description = space->description;
    const kiln_light *sky = NULL;
    if (!KILN_NEW(ctx, space->lamps, description->light_count + 1))
        return false;
    for (size_t i = 0; i < description->light_count; i++) {
        if (description->lights[i].kind == KILN_LIGHT_SKY)
            sky = &description->lights[i];
        else
            add_lamp(space, &description->lights[i]);
    }
    if (space->lamp_count == 0)
        add_lamp(space, &default_lamp);
    space->ambient = kiln_grey(AMBIENT_SHARE * space->strength);
    space->backdrop = sky ? sky->power : kiln_rgb_scale(slate, space->strength);
    space->strength = fmaxf(space->strength, kiln_rgb_peak(space->backdrop));
    return true;
}

static bool fill_space(kiln_context *ctx, const kiln_scene *scene, kiln_space *space)
{
    const kiln_description *description = scene->hyper;
    space->description = description;
    space->grey = kiln_material_default();
    space->subject = subject_of(scene->hyper_start ? scene->hyper_start : description);
    space->gap = 1e-8 * space->subject.radius + 1e-13 * kiln_length4(space->subject.centre);
    if (!KILN_NEW(ctx, space->solids, description->object_count))
        return false;
    for (size_t i = 0; i < description->object_count; i++) {
        const kiln_object *object = &description->objects[i];
        const kiln_shape *shape = &description->shapes[object->shape];
        kiln_vec4 anchor = kiln_vec4_from(shape->points[0]);
        kiln_transform_point(&object->transform, anchor.at);
        const double endless = ENDLESS * space->subject.radius +
                               kiln_length4(kiln_sub4(anchor, space->subject.centre));
        space->solid_count += make_solid(
            description, i, endless / kiln_length4(kiln_vec4_from(object->transform.axes[0])),
            &space->solids[space->solid_count]);
    }
    return light_space(ctx, space) && (space->solid_count == 0 || kiln_space_index(ctx, space));
}

kiln_space *kiln_space_new(kiln_context *ctx, const kiln_scene *scene)
{
    kiln_space *space;
    if (KILN_NEW(ctx, space, 1) && fill_space(ctx, scene, space))
        return space;
    kiln_space_free(space);
    return NULL;
}

void kiln_space_free(kiln_space *space)
{
    if (!space)
        return;
    kiln_free(space->lamps);
    kiln_free(space->nodes);
    kiln_free(space->solids);
    kiln_free(space);
}

const kiln_material *kiln_space_material(const kiln_space *space, const kiln_solid *solid, int side)
{
    const kiln_description *description = space->description;
    const kiln_shape *shape = &description->shapes[solid->object->shape];
    const uint32_t material_spec =
        shape->binding_count ? description->bindings[shape->first_binding + side].material_spec
                             : solid->object->material_spec;
    return material_spec == KILN_NONE ? &space->grey
                                      : &description->material_specs[material_spec].material;
}
