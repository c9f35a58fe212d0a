/* Finds the decals, stacks them in the order of the file, and lifts them. */
#include "scene/decals.h"

#include "base/memory.h"
#include "mesh/origin.h"
#include "mesh/repair/cover.h"

/* From level to level, in tolerances. Each of two faces may be one off their plane, and the repair
 * must still take them for distinct. */
#define LIFT 4

/* The same in exports: 0.6 mm in a room, which a depth buffer of 24 bits with its near plane at
 * 0.1 m tells apart from 30 m away. A small decal keeps within a share of its own length. */
#define SHIFT 100
#define LARGEST_SHIFT 0.01

enum { TRIES_PER_FACE = 100, SPARE_TRIES = 1 << 22 }; /* bound the work in a tangle */

typedef struct {
    uint32_t decal, backing;
} contact;

typedef struct {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_box_tree tree; /* of the faces that may be decals */
    long tries_left;
    size_t contact_count;
    contact *contacts;
    float *errors; /* per face: the largest ray offset of its backings, or 0 if it has none */
    /* The face at hand: */
    uint32_t face;
    kiln_vec3 corners[3], front;
    kiln_stacking beneath; /* the highest level and shift under its polygon */
} lifter;

static bool may_be_decal(const kiln_scene *scene, size_t face)
{
    const kiln_material *material = kiln_face_material(scene, face);
    return (kiln_material_has_alpha(material) || !kiln_face_casts_shadow(scene, face)) &&
           kiln_face_is_in_sight(scene, face) && material->kind != KILN_MATERIAL_GLASS &&
           material->kind != KILN_MATERIAL_HIDDEN;
}

/* 1 if the face is wound about its front, else -1. */
static int winding_of(const kiln_model *model, size_t face)
{
    return kiln_stated_front(model, face) < 0 ? -1 : 1;
}

/* The unit normal of the front; zero if there is no area. */
static kiln_vec3 front_of(const kiln_model *model, size_t face, kiln_vec3 corners[3])
{
    kiln_face_corners(model, face, corners);
    return kiln_scale(kiln_unit(kiln_area_normal(corners)), winding_of(model, face));
}

static bool lies_in(const kiln_model *model, const kiln_vec3 corners[3], const kiln_vec3 plane[3])
{
    const kiln_vec3 normal = kiln_unit(kiln_area_normal(plane));
    const double most = kiln_triangle_tolerance(model, plane);
    for (int i = 0; i < 3; i++)
        if (fabs(kiln_dot(normal, kiln_sub(corners[i], plane[0]))) >
            kiln_min(most, kiln_tolerance_at(model, corners[i])))
            return false;
    return true;
}

/* The cosine between the fronts if `other` overlaps the face at hand in its plane, else 0. */
static double overlap_with(const lifter *l, uint32_t other)
{
    const kiln_model *model = &l->scene->model;
    kiln_vec3 corners[3];
    const double cosine = kiln_dot(front_of(model, other, corners), l->front);
    if (fabs(cosine) <= 0.99 ||
        !(lies_in(model, corners, l->corners) || lies_in(model, l->corners, corners)))
        return 0;
    const double margin = kiln_box_least_tolerance(model, kiln_triangle_box(corners));
    const kiln_edge_functions own =
        kiln_edge_functions_of(l->corners, kiln_area_normal(l->corners));
    const kiln_edge_functions theirs = kiln_edge_functions_of(corners, kiln_area_normal(corners));
    return kiln_lies_beyond(&own, corners, margin) || kiln_lies_beyond(&theirs, l->corners, margin)
               ? 0
               : cosine;
}

static bool search_near(lifter *l, uint32_t face, kiln_tree_visitor *visit)
{
    const kiln_model *model = &l->scene->model;
    l->face = face;
    l->front = front_of(model, face, l->corners);
    const double level = kiln_dot(l->front, l->corners[0]);
    const kiln_region region = {
        kiln_triangle_box(l->corners), {{l->front, level, level}}, 1, KILN_NONE};
    if (l->tries_left > 0)
        kiln_box_tree_search(&l->tree, &region, visit, l);
    return face % 16384 ? l->ctx->status == KILN_OK : kiln_still_wanted(l->ctx);
}

static bool plant_tree(lifter *l)
{
    const kiln_model *model = &l->scene->model;
    for (uint32_t face = 0; face < model->face_count; face++) {
        if (!may_be_decal(l->scene, face))
            continue;
        if (!KILN_RESERVE(l->ctx, l->tree.entries, l->tree.count + 1))
            return false;
        const kiln_box box = kiln_faces_bounds(model, face, 1);
        l->tree.entries[l->tree.count++] = kiln_tree_entry_of(
            kiln_box_grown(box, 2 * kiln_box_tolerance(model, box)), face, KILN_NONE);
    }
    return kiln_box_tree_build(l->ctx, &l->tree);
}

/* A wall may be wound either way. But a plain face that is turned against it is more likely the
 * bottom of something transparent that stands there. */
static bool try_decal(void *user, uint32_t decal)
{
    lifter *l = user;
    const kiln_material *material = kiln_face_material(l->scene, decal);
    const double cosine = overlap_with(l, decal);
    if (cosine > 0 ||
        (cosine < 0 && (material->opacity_map.texture || kiln_material_emits(material)))) {
        if (!KILN_RESERVE(l->ctx, l->contacts, l->contact_count + 1))
            return false;
        l->contacts[l->contact_count++] = (contact){decal, l->face};
        l->errors[decal] =
            fmaxf(l->errors[decal], (float)kiln_ray_offset(&l->scene->model, l->corners, l->front));
    }
    return --l->tries_left > 0;
}

static bool find_contacts(lifter *l)
{
    const kiln_model *model = &l->scene->model;
    bool ok = KILN_NEW(l->ctx, l->errors, model->face_count);
    for (uint32_t face = 0; ok && face < model->face_count; face++) {
        const kiln_material *material = kiln_face_material(l->scene, face);
        if (!kiln_material_transmits(material) && material->kind != KILN_MATERIAL_HIDDEN &&
            kiln_face_meets_all_rays(l->scene, face))
            ok = search_near(l, face, try_decal);
    }
    return ok;
}

static bool try_beneath(void *user, uint32_t other)
{
    lifter *l = user;
    const kiln_stacking *own = &l->scene->model.stacking[other];
    if (own->level > 0 && overlap_with(l, other) > 0) {
        l->beneath.level = own->level > l->beneath.level ? own->level : l->beneath.level;
        l->beneath.shift = fmaxf(l->beneath.shift, fabsf(own->shift));
    }
    return --l->tries_left > 0;
}

/* The triangles of one polygon rise together, also those that reach beyond the backing. */
static bool stack_polygon(lifter *l, uint32_t first, uint32_t end)
{
    kiln_model *model = &l->scene->model;
    float error = 0;
    for (uint32_t face = first; face < end; face++)
        error = fmaxf(error, l->errors[face]);
    if (error == 0)
        return true;
    l->beneath = (kiln_stacking){0};
    for (uint32_t face = first; face < end; face++)
        if (!search_near(l, face, try_beneath))
            return false;
    const bool has_room = l->beneath.level < KILN_MOST_DECALS;
    const double length = kiln_box_diagonal(kiln_faces_bounds(model, first, end - first));
    const double shift = l->beneath.shift +
                         has_room * kiln_min(SHIFT * model->tolerance.low, LARGEST_SHIFT * length);
    for (uint32_t face = first; face < end; face++) {
        l->errors[face] = error;
        model->stacking[face].level = l->beneath.level + has_room;
        model->stacking[face].shift = (float)(winding_of(model, face) * shift);
    }
    return true;
}

static bool stack_decals(lifter *l)
{
    kiln_model *model = &l->scene->model;
    const kiln_face *faces = model->faces;
    bool ok = KILN_NEW(l->ctx, model->stacking, model->face_count);
    for (uint32_t first = 0, end = 0; ok && first < model->face_count; first = end) {
        while (end < model->face_count && faces[end].polygon == faces[first].polygon &&
               faces[end].material == faces[first].material)
            end++;
        ok = stack_polygon(l, first, end);
    }
    return ok;
}

/* The face gets positions of its own, since its backing may share those that it has. */
static bool lift_face(lifter *l, uint32_t face)
{
    kiln_model *model = &l->scene->model;
    if (!KILN_RESERVE(l->ctx, model->positions, model->position_count + 3) ||
        (model->colors && !KILN_RESERVE(l->ctx, model->colors, model->position_count + 3)))
        return false;
    kiln_stacking *own = &model->stacking[face];
    kiln_vec3 corners[3];
    const kiln_vec3 front = front_of(model, face, corners);
    for (int i = 0; i < 3; i++) {
        const double step = kiln_max(kiln_tolerance_at(model, corners[i]), l->errors[face]);
        const kiln_vec3 lifted = kiln_add_scaled(corners[i], front, own->level * LIFT * step);
        uint32_t *position = &model->faces[face].position[i];
        if (model->colors)
            model->colors[model->position_count] = model->colors[*position];
        *position = (uint32_t)model->position_count++;
        model->positions[*position] = lifted;
        model->bounds = kiln_box_with(model->bounds, lifted);
        model->inner_bounds = kiln_box_with(model->inner_bounds, lifted);
        own->clearance = fmaxf(own->clearance, (float)((own->level * LIFT + 2) * step));
    }
    return true;
}

static bool lift_decals(lifter *l)
{
    kiln_model *model = &l->scene->model;
    kiln_stacking *stacking = model->stacking;
    for (uint32_t face = 0; face < model->face_count; face++)
        if (stacking[face].level > 0 && !lift_face(l, face))
            return false;
    /* A backing clears all its decals, and then each of those clears as much. */
    for (int pass = 0; pass < 2; pass++)
        for (const contact *c = l->contacts; c < l->contacts + l->contact_count; c++)
            stacking[pass ? c->decal : c->backing].clearance =
                fmaxf(stacking[c->decal].clearance, stacking[c->backing].clearance);
    if (l->scene->instance_count == 0) /* as a saved solution will be */
        kiln_model_measure(model);
    return true;
}

bool kiln_decals_lift(kiln_context *ctx, kiln_scene *scene)
{
    lifter l = {ctx, scene,
                .tries_left = SPARE_TRIES + TRIES_PER_FACE * (long)scene->model.face_count};
    const bool ok = plant_tree(&l) && (l.tree.count == 0 || find_contacts(&l)) &&
                    (l.contact_count == 0 ||
                     (stack_decals(&l) && lift_decals(&l) && kiln_decals_index(ctx, scene)));
    kiln_free(l.errors);
    kiln_free(l.contacts);
    kiln_box_tree_free(&l.tree);
    return ok;
}
