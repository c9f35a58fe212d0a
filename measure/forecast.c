#include "measure/forecast.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "scene/luminaires.h"
#include "visibility/sealed_rooms.h"

enum { WALKS = 96, AXES = 6, LAMP_BOUNCES = 8, MOST_LAMP_NOTES = 8 };

typedef struct {
    kiln_context *ctx;
    kiln_site site;
    double diagonal;
    uint64_t random;
} scout;

/* Some elements, with the running sum of their areas. */
typedef struct {
    size_t count;
    const uint32_t *elements;
    const double *ends;
} surface;

/* The element of walk `turn`, which are spread evenly over the area. */
static size_t pick(const surface *part, int turn)
{
    const double target = (turn + 0.5) / WALKS * part->ends[part->count - 1];
    return part->elements[kiln_find_interval(part->ends, part->count, target)];
}

/* What is wrong with a lamp, or NULL. */
static const char *lamp_fault(scout *self, const surface *lamp, const char **code)
{
    kiln_box extent = kiln_box_empty(), reach = kiln_box_empty();
    const double near = kiln_min(0.25 * sqrt(lamp->ends[lamp->count - 1]), 0.02 * self->diagonal);
    double flight = 0;
    int blocked = 0, escaped = 0, lost = 0, met_behind = 0;
    for (int turn = 0; turn < WALKS; turn++) {
        const size_t front = 2 * pick(lamp, turn);
        const kiln_walk path = kiln_walk_from(&self->site, front, LAMP_BOUNCES, &self->random);
        blocked += path.first_flight < near;
        flight += path.mean_flight / WALKS;
        escaped += path.escaped;
        lost += isinf(path.first_flight) != 0;
        met_behind += !isinf(
            kiln_walk_from(&self->site, front + 1, LAMP_BOUNCES, &self->random).first_flight);
        reach = kiln_box_union(reach, path.reach);
        for (int i = 0; i < 3; i++)
            extent = kiln_box_with(extent,
                                   kiln_side_point(&self->site, front, (kiln_uv){i == 1, i == 2}));
    }
    if (blocked >= 0.9 * WALKS) {
        *code = "lamp-faces-wall";
        return "faces a surface right in front of it; a face emits from its counter-clockwise "
               "side, so flip its normals or move it";
    }
    if (lost == WALKS && met_behind > WALKS / 4) {
        *code = "lamp-faces-away";
        return "faces away from everything; a face emits from its counter-clockwise side, so flip "
               "its normals";
    }
    /* On a wide ground a whole room is small too, but its light flies farther than a shade's. */
    if (!escaped && flight < 1.5 * sqrt(lamp->ends[lamp->count - 1]) &&
        kiln_box_diagonal(reach) < kiln_min(5 * kiln_box_diagonal(extent), 0.1 * self->diagonal)) {
        *code = "lamp-shut-in";
        return "is shut in; if its shade is glass, say so with --material NAME=glass, and if it "
               "is inside out, flip its normals";
    }
    return NULL;
}

static bool same_lamp(const scout *self, size_t a, size_t b)
{
    const kiln_face *faces = self->site.scene->model.faces;
    const kiln_face *first = &faces[self->site.mesh->elements[a].face];
    const kiln_face *second = &faces[self->site.mesh->elements[b].face];
    return first->material == second->material && first->object == second->object;
}

static surface measure(const scout *self, const uint32_t *elements, size_t count, double *ends)
{
    for (size_t i = 0; i < count; i++)
        ends[i] = (i ? ends[i - 1] : 0) + kiln_element_area(self->site.mesh, elements[i]);
    return (surface){count, elements, ends};
}

/* A lamp is a run of emitting elements with one object and one material. */
static bool look_at_lamps(scout *self, uint32_t *elements, double *ends)
{
    enum { MOST_LAMPS = 512 };
    size_t count = 0;
    for (uint32_t e = 0; e < self->site.mesh->element_count; e++)
        if (kiln_material_emits(kiln_site_material(&self->site, e)))
            elements[count++] = e;
    int lamps = 0, notes = 0;
    for (size_t begin = 0, end = 0; begin < count && lamps++ < MOST_LAMPS; begin = end) {
        while (end < count && same_lamp(self, elements[begin], elements[end]))
            end++;
        const surface lamp = measure(self, elements + begin, end - begin, ends);
        const char *code, *fault = lamp_fault(self, &lamp, &code);
        const kiln_model *model = &self->site.scene->model;
        const kiln_face *face = &model->faces[self->site.mesh->elements[elements[begin]].face];
        if (fault && notes++ < MOST_LAMP_NOTES)
            kiln_report(self->ctx, KILN_NOTE_WARNING, code,
                        "the lamp \"%.200s\" (material \"%.200s\") %s", model->names[face->object],
                        self->site.scene->materials[face->material].name, fault);
        if (!kiln_progress(self->ctx, (double)end / (double)count))
            return false;
    }
    if (notes > MOST_LAMP_NOTES)
        kiln_report(self->ctx, KILN_NOTE_WARNING, "more-lamps",
                    "%d more lamps have faults like those", notes - MOST_LAMP_NOTES);
    return true;
}

static bool look_for_rooms(const scout *self)
{
    kiln_rooms rooms;
    const bool ok = kiln_rooms_find(self->ctx, &self->site, &rooms);
    if (ok)
        kiln_warn_of_sealed_room(self->ctx, &self->site, &rooms, NULL,
                                 (const char *[]){"sealed-room", "closed-shell"});
    kiln_rooms_free(&rooms);
    return ok;
}

/* The axes come first, since every other ray may meet the floor or the ceiling of a wide hall. */
static kiln_vec3 direction_around(int turn)
{
    static const kiln_vec3 axes[AXES] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                         {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    return turn < AXES ? axes[turn] : kiln_spiral_direction(turn - AXES, WALKS - AXES);
}

/* A point lamp is often put inside the model of its bulb, from which no light gets out. */
static void look_at_point_lamps(const scout *self)
{
    int notes = 0;
    for (size_t i = 0; i < self->site.scene->point_lamp_count && notes < MOST_LAMP_NOTES; i++) {
        const kiln_point_lamp *lamp = &self->site.scene->point_lamps[i];
        kiln_hit hit = {0};
        bool is_buried = true;
        for (int turn = 0; is_buried && turn < WALKS; turn++) {
            const kiln_ray ray = {lamp->position, direction_around(turn), 0.1 * self->diagonal,
                                  (uint32_t)turn};
            kiln_rays_cast(self->site.rays, &ray, 1, &hit);
            is_buried =
                hit.side != KILN_NONE && hit.side % 2 == 1 &&
                kiln_site_material(&self->site, hit.side / 2)->kind != KILN_MATERIAL_GLASS &&
                !kiln_material_is_shade(kiln_site_material(&self->site, hit.side / 2));
        }
        if (!is_buried)
            continue;
        const kiln_model *model = &self->site.scene->model;
        notes++;
        kiln_report(
            self->ctx, KILN_NOTE_WARNING, "lamp-shut-in",
            "the lamp \"%.200s\" is inside \"%.200s\", so its light cannot get out; move "
            "it, or let that object glow instead",
            lamp->name,
            model->names[model->faces[self->site.mesh->elements[hit.side / 2].face].object]);
    }
}

static bool look_around(scout *self, uint32_t *elements, double *ends)
{
    const kiln_sky *sky = &self->site.scene->sky;
    look_at_point_lamps(self);
    if (kiln_scene_has_lamps(self->site.scene))
        return look_at_lamps(self, elements, ends) && look_for_rooms(self);
    if (kiln_rgb_peak(kiln_rgb_add(sky->radiance, sky->sun_irradiance)) > 0)
        return look_for_rooms(self);
    kiln_report(self->ctx, KILN_NOTE_WARNING, "no-light",
                "nothing gives light, so a bake would be refused; give a material emission "
                "(Ke in MTL), or use --daylight");
    return true;
}

bool kiln_forecast_darkness(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh)
{
    if (!mesh->element_count) {
        kiln_report(ctx, KILN_NOTE_WARNING, "no-faces",
                    "every face is hidden or has no area, so there is nothing to bake");
        return true;
    }
    kiln_rays *rays = kiln_rays_new(ctx, scene, mesh);
    scout self = {.ctx = ctx,
                  .site = {.scene = scene, .mesh = mesh, .rays = rays},
                  .diagonal = kiln_box_diagonal(scene->model.inner_bounds)};
    uint32_t *elements = NULL;
    double *ends = NULL;
    const bool looked = rays && KILN_NEW(ctx, elements, mesh->element_count) &&
                        KILN_NEW(ctx, ends, mesh->element_count) &&
                        look_around(&self, elements, ends);
    kiln_free(ends);
    kiln_free(elements);
    kiln_rays_free(rays);
    return looked && kiln_luminaires_check_unit(ctx, scene, false);
}
