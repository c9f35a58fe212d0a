#include "solver/vertices/darkness.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "light/sources/sky.h"

enum { OBJECTS_NAMED = 3 };

typedef struct {
    double area, front_area, reach; /* the last is area times the distance to what is seen */
    double open;                    /* area times the share of the view that escapes */
    double largest;
    uint32_t face; /* of its largest element */
} volume_tally;

static const char *object_of(const kiln_patch_light *coarse, uint32_t face)
{
    const kiln_model *model = &coarse->world.scene->model;
    return model->names[model->faces[face].object];
}

/* Every solid is dark inside. A roomy one is taken for a room on two of three signs: it faces
 * inward, it holds other things, or it is most of a scene that has no lamp. */
static bool is_room(const kiln_patch_light *coarse, const volume_tally *volume, bool furnished,
                    double scene_area)
{
    if (volume->area < 0.05 * scene_area || volume->open > 0.05 * volume->area ||
        volume->reach < 0.05 * volume->area * sqrt(volume->area))
        return false;
    const kiln_placed_shape *placed = kiln_placed_with_face(coarse->world.scene, volume->face);
    if (placed && placed->primitive != KILN_PRIMITIVE_FACES)
        return false;
    const bool faces_inward = volume->front_area > 0.5 * volume->area;
    const bool lacks_lamp = coarse->world.lamps.count == 0 && volume->area > 0.6 * scene_area;
    return faces_inward + furnished + lacks_lamp >= 2;
}

static bool report_rooms(kiln_context *ctx, const kiln_patch_light *coarse, const uint32_t *volumes,
                         const bool *furnished)
{
    const kiln_mesh *mesh = &coarse->world.mesh;
    const kiln_radiosity *radiosity = &coarse->radiosity;
    volume_tally *tallies = NULL;
    if (!KILN_NEW(ctx, tallies, radiosity->patches.count))
        return false;
    double scene_area = 0;
    for (size_t side = 0; side < 2 * mesh->element_count; side++) {
        const uint32_t patch = radiosity->patches.of_side[side];
        const double area = kiln_element_area(mesh, side / 2);
        scene_area += area / 2;
        if (patch == KILN_NONE || !kiln_patch_is_black(coarse, patch))
            continue;
        volume_tally *volume = &tallies[volumes[patch]];
        volume->area += area;
        volume->front_area += side % 2 ? 0 : area;
        volume->reach += area * coarse->spaces[patch].distance;
        volume->open += area * radiosity->transport.escaped[patch];
        if (area > volume->largest) {
            volume->largest = area;
            volume->face = mesh->elements[side / 2].face;
        }
    }
    const volume_tally *room = NULL;
    for (size_t i = 0; i < radiosity->patches.count; i++)
        if (is_room(coarse, &tallies[i], furnished[i], scene_area) &&
            (!room || tallies[i].area > room->area))
            room = &tallies[i];
    if (room)
        kiln_report(ctx, KILN_NOTE_WARNING, "dark-room",
                    "\"%s\" is closed, and its inside gets no light; if it is a room, give a lamp "
                    "in it a Ke, or open it with --material NAME=glass or NAME=hidden",
                    object_of(coarse, room->face));
    kiln_free(tallies);
    return true;
}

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

static bool report_objects(kiln_context *ctx, const kiln_patch_light *coarse, const uint8_t *shown)
{
    const kiln_scene *scene = coarse->world.scene;
    const kiln_mesh *mesh = &coarse->world.mesh;
    float *black = NULL; /* per object: its area, or -infinity once a lit element is found */
    if (!KILN_NEW(ctx, black, scene->model.name_count))
        return false;
    double area = 0, black_area = 0;
    for (size_t i = 0; i < mesh->element_count; i++) {
        const uint32_t face = mesh->elements[i].face;
        const bool back = mesh->elements[i].twin == KILN_NONE && shown[face] & KILN_SHOW_BACK;
        const bool lit =
            kiln_material_emits(kiln_face_material(scene, face)) ||
            !kiln_patch_is_black(coarse, coarse->radiosity.patches.of_side[2 * i + back]);
        const double own = kiln_element_area(mesh, i);
        /* The foot of a box on a thin floor gets the light from below, but is not seen for that. */
        const uint32_t object = scene->model.faces[face].object, twin = mesh->elements[i].twin;
        if (!lit || twin == KILN_NONE || scene->model.faces[twin].object == object)
            black[object] += lit ? -INFINITY : (float)own;
        if (kiln_placed_is_backdrop(scene, kiln_placed_with_face(scene, face)))
            continue;
        area += own;
        black_area += lit ? 0 : own;
    }
    size_t count;
    uint32_t *order = kiln_rank(ctx, black, scene->model.name_count, &count);
    if (order && count > 0)
        name_largest(ctx, &scene->model, order, count);
    if (black_area > 0.5 * area && !kiln_sky_emits(scene) && !kiln_sun_shines(scene))
        kiln_report(
            ctx, KILN_NOTE_WARNING, "mostly-dark",
            "%.0f%% of the scene stays dark by its own lamps; --daylight adds a sun and sky",
            100 * black_area / area);
    const bool ok = order != NULL;
    kiln_free(order);
    kiln_free(black);
    return ok;
}

bool kiln_darkness_report(kiln_context *ctx, const kiln_patch_light *coarse, const uint8_t *shown,
                          const uint32_t *volumes, const bool *furnished)
{
    return report_rooms(ctx, coarse, volumes, furnished) && report_objects(ctx, coarse, shown);
}
