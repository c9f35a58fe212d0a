#include "measure/forecast.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "visibility/rays.h"

enum { WALKS = 96, LAMP_BOUNCES = 8, ROOM_BOUNCES = 400, MOST_LAMP_NOTES = 8 };

typedef struct {
    kiln_context *ctx;
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    kiln_rays *rays;
    double diagonal;
    uint64_t random;
} scout;

typedef struct {
    bool escaped;
    double first_flight; /* how far it went before anything opaque; infinite if nothing was */
    double mean_flight;
    kiln_box reach; /* around the places that it met */
} walk;

static kiln_vec3 point_on(const scout *self, size_t side, kiln_uv at)
{
    kiln_vec3 corners[3];
    kiln_element_corners(self->mesh, side / 2, corners);
    return kiln_add_scaled(kiln_interpolate(corners, at), kiln_side_normal(self->mesh, side),
                           kiln_element_ray_offset(&self->scene->model, self->mesh, side / 2));
}

static const kiln_material *material_of(const scout *self, size_t element)
{
    return kiln_face_material(self->scene, self->mesh->elements[element].face);
}

/* Follows light from a random point of a side, as if all but glass were perfectly white. */
static walk walk_from(scout *self, size_t side, int bounces)
{
    walk path = {.first_flight = INFINITY, .reach = kiln_box_empty()};
    const double u = kiln_random(&self->random), v = kiln_random(&self->random);
    kiln_hit hit = {.side = side, .at = kiln_sample_triangle(u, v)};
    kiln_ray ray = {.tmax = INFINITY};
    double flown = 0;
    bool through = false;
    for (int flights = 1; flights <= bounces; flights++) {
        const double a = kiln_random(&self->random), b = kiln_random(&self->random);
        const kiln_frame frame = kiln_frame_about(kiln_side_normal(self->mesh, hit.side));
        ray.origin = point_on(self, hit.side ^ through, hit.at);
        ray.direction = through ? ray.direction : kiln_from_frame(&frame, kiln_sample_cosine(a, b));
        ray.seed = (uint32_t)self->random;
        kiln_rays_cast(self->rays, &ray, 1, &hit);
        path.escaped = hit.side == KILN_NONE;
        if (path.escaped)
            break;
        through = material_of(self, hit.side / 2)->kind == KILN_MATERIAL_GLASS;
        flown += hit.distance;
        path.mean_flight = flown / flights;
        if (!through)
            path.first_flight = kiln_min(path.first_flight, flown);
        path.reach = kiln_box_with(path.reach, point_on(self, hit.side, hit.at));
    }
    return path;
}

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
        const walk path = walk_from(self, front, LAMP_BOUNCES);
        blocked += path.first_flight < near;
        flight += path.mean_flight / WALKS;
        escaped += path.escaped;
        lost += isinf(path.first_flight) != 0;
        met_behind += !isinf(walk_from(self, front + 1, LAMP_BOUNCES).first_flight);
        reach = kiln_box_union(reach, path.reach);
        for (int i = 0; i < 3; i++)
            extent = kiln_box_with(extent, point_on(self, front, (kiln_uv){i == 1, i == 2}));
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
    const kiln_face *faces = self->scene->model.faces;
    const kiln_face *first = &faces[self->mesh->elements[a].face];
    const kiln_face *second = &faces[self->mesh->elements[b].face];
    return first->material == second->material && first->object == second->object;
}

static size_t gather_elements(const scout *self, bool lamps_only, uint32_t *elements)
{
    size_t count = 0;
    for (uint32_t e = 0; e < self->mesh->element_count; e++)
        if (!lamps_only || kiln_material_emits(material_of(self, e)))
            elements[count++] = e;
    return count;
}

static surface measure(const scout *self, const uint32_t *elements, size_t count, double *ends)
{
    for (size_t i = 0; i < count; i++)
        ends[i] = (i ? ends[i - 1] : 0) + kiln_element_area(self->mesh, elements[i]);
    return (surface){count, elements, ends};
}

/* A lamp is a run of emitting elements with one object and one material. */
static bool look_at_lamps(scout *self, uint32_t *elements, double *ends)
{
    enum { MOST_LAMPS = 512 };
    const size_t count = gather_elements(self, true, elements);
    int lamps = 0, notes = 0;
    for (size_t begin = 0, end = 0; begin < count && lamps++ < MOST_LAMPS; begin = end) {
        while (end < count && same_lamp(self, elements[begin], elements[end]))
            end++;
        const surface lamp = measure(self, elements + begin, end - begin, ends);
        const char *code, *fault = lamp_fault(self, &lamp, &code);
        const kiln_model *model = &self->scene->model;
        const kiln_face *face = &model->faces[self->mesh->elements[elements[begin]].face];
        if (fault && notes++ < MOST_LAMP_NOTES)
            kiln_report(self->ctx, KILN_NOTE_WARNING, code,
                        "the lamp \"%.200s\" (material \"%.200s\") %s", model->names[face->object],
                        self->scene->materials[face->material].name, fault);
        if (!kiln_progress(self->ctx, (double)end / (double)count))
            return false;
    }
    if (notes > MOST_LAMP_NOTES)
        kiln_report(self->ctx, KILN_NOTE_WARNING, "more-lamps",
                    "%d more lamps have faults like those", notes - MOST_LAMP_NOTES);
    return true;
}

/* Space bounded by an area A holds the volume A f / 4, for a mean flight f (Cauchy), so sums of
 * flights weigh rooms against the thin gaps inside walls and furniture. The inside of a solid is
 * sealed too, so space behind backs is only worth a hint. Fronts are also counted by number: an
 * attic with no detail in it matters little, and a furnished room may stand on a vast ground. */
static void look_for_rooms(scout *self, uint32_t *elements, double *ends)
{
    const surface all = measure(self, elements, gather_elements(self, false, elements), ends);
    double open = 0, sealed = 0, behind = 0;
    int sealed_fronts = 0, sealed_backs = 0;
    for (int turn = 0; turn < WALKS; turn++) {
        const size_t large = pick(&all, turn), any = (size_t)((turn + 0.5) / WALKS * all.count);
        const walk front = walk_from(self, 2 * large, ROOM_BOUNCES);
        const walk back = walk_from(self, 2 * large + 1, ROOM_BOUNCES);
        *(front.escaped ? &open : &sealed) += front.mean_flight;
        behind += back.escaped ? 0 : back.mean_flight;
        sealed_backs += !back.escaped;
        sealed_fronts += !walk_from(self, 2 * any, ROOM_BOUNCES).escaped;
    }
    const char *remedy = "add a lamp (a material with Ke) or an opening, or let the light in with "
                         "--material NAME=glass or NAME=hidden";
    if (sealed_fronts > (sealed > open + 0.25 * behind ? 0.25 : 0.7) * WALKS)
        kiln_report(self->ctx, KILN_NOTE_WARNING, "sealed-room",
                    "a sealed room gets no daylight, and has no lamp; %s", remedy);
    else if (sealed_backs > 0.9 * WALKS && behind > 4 * open)
        kiln_report(self->ctx, KILN_NOTE_INFO, "closed-shell",
                    "the scene is closed, so daylight reaches only its outside; if it is a sealed "
                    "room, %s",
                    remedy);
}

/* A point lamp is often put inside the model of its bulb, from which no light gets out. */
static void look_at_point_lamps(const scout *self)
{
    int notes = 0;
    for (size_t i = 0; i < self->scene->point_lamp_count && notes < MOST_LAMP_NOTES; i++) {
        const kiln_point_lamp *lamp = &self->scene->point_lamps[i];
        kiln_hit hit = {0};
        bool is_buried = true;
        for (int turn = 0; is_buried && turn < WALKS; turn++) {
            const kiln_ray ray = {lamp->position, kiln_spiral_direction(turn, WALKS),
                                  0.1 * self->diagonal, (uint32_t)turn};
            kiln_rays_cast(self->rays, &ray, 1, &hit);
            is_buried = hit.side != KILN_NONE && hit.side % 2 == 1 &&
                        material_of(self, hit.side / 2)->kind != KILN_MATERIAL_GLASS;
        }
        if (!is_buried)
            continue;
        const kiln_model *model = &self->scene->model;
        notes++;
        kiln_report(self->ctx, KILN_NOTE_WARNING, "lamp-shut-in",
                    "the lamp \"%.200s\" is inside \"%.200s\", so its light cannot get out; move "
                    "it, or let that object glow instead",
                    lamp->name,
                    model->names[model->faces[self->mesh->elements[hit.side / 2].face].object]);
    }
}

static bool look_around(scout *self, uint32_t *elements, double *ends)
{
    const kiln_sky *sky = &self->scene->sky;
    look_at_point_lamps(self);
    if (kiln_scene_has_lamps(self->scene))
        return look_at_lamps(self, elements, ends);
    if (kiln_rgb_peak(kiln_rgb_add(sky->radiance, sky->sun_irradiance)) > 0)
        look_for_rooms(self, elements, ends);
    else
        kiln_report(self->ctx, KILN_NOTE_WARNING, "no-light",
                    "nothing gives light, so a bake would be refused; give a material a Ke, or "
                    "use --daylight");
    return true;
}

bool kiln_forecast_darkness(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh)
{
    if (!mesh->element_count) {
        kiln_report(ctx, KILN_NOTE_WARNING, "no-faces",
                    "every face is hidden or has no area, so there is nothing to bake");
        return true;
    }
    scout self = {.ctx = ctx,
                  .scene = scene,
                  .mesh = mesh,
                  .rays = kiln_rays_new(ctx, scene, mesh),
                  .diagonal = kiln_box_diagonal(scene->model.inner_bounds)};
    uint32_t *elements = NULL;
    double *ends = NULL;
    const bool looked = self.rays && KILN_NEW(ctx, elements, mesh->element_count) &&
                        KILN_NEW(ctx, ends, mesh->element_count) &&
                        look_around(&self, elements, ends);
    kiln_free(ends);
    kiln_free(elements);
    kiln_rays_free(self.rays);
    return looked;
}
