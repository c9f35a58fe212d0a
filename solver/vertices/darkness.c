#include "solver/vertices/darkness.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "light/sources/sky.h"
#include "visibility/sealed_rooms.h"

enum { OBJECTS_NAMED = 3 };

static void name_largest(kiln_context *ctx, const kiln_model *model, const uint32_t *order,
                         size_t count)
{
    char names[KILN_MESSAGE_SIZE / 2] = "";
    for (size_t i = 0; i < count && i < OBJECTS_NAMED; i++)
        kiln_list_name(names, sizeof names, model->names[order[i]]);
    kiln_report(ctx, KILN_NOTE_INFO, "black-objects",
                "%zu object%s stayed black, sealed in or turned from every light%s: %s", count,
                count == 1 ? "" : "s", count > OBJECTS_NAMED ? "; the largest" : "", names);
}

/* What a unit of a patch's area counts for. Where lamps light rooms, the night outside does not
 * count, and the rest counts by the volume before it (Cauchy), which leaves out hidden gaps. */
static double weight_of(const kiln_patch_light *coarse, const kiln_rooms *rooms, uint32_t patch)
{
    if (!rooms->has_lit_room)
        return 1;
    return patch == KILN_NONE || coarse->radiosity.transport.escaped[patch] > 0.1
               ? 0
               : coarse->spaces[patch].distance;
}

static bool side_is_lit(const void *user, size_t side)
{
    const kiln_patch_light *coarse = user;
    return !kiln_patch_is_black(coarse, coarse->radiosity.patches.of_side[side]);
}

bool kiln_darkness_report(kiln_context *ctx, const kiln_patch_light *coarse, const uint8_t *shown,
                          const kiln_rooms *rooms)
{
    const kiln_site site = kiln_world_site(&coarse->world);
    const bool is_sealed =
        kiln_warn_of_sealed_room(ctx, &site, rooms, &(kiln_solved_light){side_is_lit, coarse},
                                 (const char *[]){"dark-room", "dark-room"});
    const kiln_scene *scene = coarse->world.scene;
    const kiln_mesh *mesh = &coarse->world.mesh;
    float *black = NULL; /* per object: its area, or -infinity once a lit element is found */
    if (!KILN_NEW(ctx, black, scene->model.name_count))
        return false;
    double area = 0, black_area = 0;
    for (size_t i = 0; i < mesh->element_count; i++) {
        const uint32_t face = mesh->elements[i].face;
        const bool back = mesh->elements[i].twin == KILN_NONE && shown[face] & KILN_SHOW_BACK;
        const uint32_t patch = coarse->radiosity.patches.of_side[2 * i + back];
        const bool lit = kiln_material_emits(kiln_face_material(scene, face)) ||
                         !kiln_patch_is_black(coarse, patch);
        const double own = kiln_element_area(mesh, i);
        /* The foot of a box on a thin floor gets the light from below, but is not seen for that. */
        const uint32_t object = scene->model.faces[face].object, twin = mesh->elements[i].twin;
        if (!lit || twin == KILN_NONE || scene->model.faces[twin].object == object)
            black[object] += lit ? -INFINITY : (float)own;
        if (kiln_placed_is_backdrop(scene, kiln_placed_with_face(scene, face)))
            continue;
        area += own * weight_of(coarse, rooms, patch);
        black_area += lit ? 0 : own * weight_of(coarse, rooms, patch);
    }
    size_t count;
    uint32_t *order = kiln_rank(ctx, black, scene->model.name_count, &count);
    if (order && count > 0)
        name_largest(ctx, &scene->model, order, count);
    if (!is_sealed && black_area > 0.5 * area && !kiln_sky_emits(scene) && !kiln_sun_shines(scene))
        kiln_report(
            ctx, KILN_NOTE_WARNING, "mostly-dark",
            "%.0f%% of the scene stays dark by its own lamps; --daylight adds a sun and sky",
            100 * black_area / area);
    const bool ok = order != NULL;
    kiln_free(order);
    kiln_free(black);
    return ok;
}
