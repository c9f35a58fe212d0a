#include "visibility/rooms.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "base/sort.h"
#include "mesh/spatial/box_tree.h"

enum { HORIZON = 32, PARTS_TESTED = 1024 };

static bool is_inner(const kiln_site *site, kiln_hit hit)
{
    if (site->is_inner)
        return site->is_inner(site->user, hit);
    return hit.side % 2 == 1 && site->mesh->elements[hit.side / 2].twin == KILN_NONE;
}

kiln_place kiln_place_at(const kiln_site *site, kiln_vec3 point)
{
    const kiln_vec3 up = site->scene->up;
    const kiln_frame level = kiln_frame_about(up);
    kiln_ray rays[HORIZON + 1] = {[HORIZON] = {point, up, INFINITY, 0}};
    kiln_hit hits[HORIZON + 1];
    for (int i = 0; i < HORIZON; i++) {
        const double angle = 2 * KILN_PI * (i + 0.3) / HORIZON;
        rays[i] = (kiln_ray){point, kiln_from_frame(&level, (kiln_vec3){cos(angle), sin(angle), 0}),
                             INFINITY, 0};
    }
    kiln_rays_cast(site->rays, rays, HORIZON + 1, hits);
    const bool is_covered = hits[HORIZON].side != KILN_NONE;
    int walls = 0, inner = 0;
    for (const kiln_hit *hit = hits; hit < hits + HORIZON; hit++) {
        if (hit->side == KILN_NONE)
            continue;
        /* Under the open sky, a slope of less than 45 degrees is a hill. */
        walls += is_covered || pow(kiln_dot(kiln_side_normal(site->mesh, hit->side), up), 2) < 0.5;
        inner += is_inner(site, *hit);
    }
    /* Within a wall of two sheets, the rays that run along it may end on anything. */
    const bool is_under_inner = is_covered && is_inner(site, hits[HORIZON]);
    return (kiln_place){.is_indoors = walls >= (is_covered ? HORIZON / 2 : HORIZON * 7 / 8),
                        .is_buried = inner >= (is_under_inner ? HORIZON / 2 : HORIZON * 3 / 4)};
}

kiln_outlook kiln_outlook_from(const kiln_site *site, kiln_vec3 point)
{
    kiln_outlook view = {.reach = kiln_box_empty()};
    kiln_ray rays[KILN_RAY_BATCH];
    for (int i = 0; i < KILN_RAY_BATCH; i++)
        rays[i] =
            (kiln_ray){point, kiln_spiral_direction(i, KILN_RAY_BATCH), INFINITY, (uint32_t)i};
    kiln_rays_cast(site->rays, rays, KILN_RAY_BATCH, view.hits);
    double logs = 0;
    for (int i = 0; i < KILN_RAY_BATCH; i++) {
        const double length = view.hits[i].distance;
        if (view.hits[i].side == KILN_NONE) {
            view.open += 1.0 / KILN_RAY_BATCH;
            view.opening = kiln_add_scaled(view.opening, rays[i].direction, 1.0 / KILN_RAY_BATCH);
        } else {
            logs += log(length);
            view.reach =
                kiln_box_with(view.reach, kiln_add_scaled(point, rays[i].direction, length));
        }
    }
    view.width = view.open < 1 ? exp(logs / ((1 - view.open) * KILN_RAY_BATCH)) : 0;
    return view;
}

/* A point in the air before an element: half way to what it faces, or `most` from it. */
static kiln_vec3 point_before(const kiln_site *site, size_t element, double most)
{
    const kiln_ray ray = {kiln_side_point(site, 2 * element, (kiln_uv){0.3f, 0.3f}),
                          kiln_side_normal(site->mesh, 2 * element), 2 * most, 0};
    kiln_hit hit;
    kiln_rays_cast(site->rays, &ray, 1, &hit);
    return kiln_add_scaled(ray.origin, ray.direction,
                           hit.side == KILN_NONE ? most : hit.distance / 2);
}

size_t kiln_sample_lamps(const kiln_site *site, kiln_vec3 points[KILN_LAMPS_TESTED])
{
    const size_t elements = site->mesh->element_count;
    size_t total = site->scene->point_lamp_count, seen = 0, count = 0;
    for (size_t i = 0; i < elements; i++)
        total += kiln_material_emits(kiln_site_material(site, i));
    for (size_t i = 0; seen < total; i++) {
        if ((i < elements && !kiln_material_emits(kiln_site_material(site, i))) ||
            seen++ * KILN_LAMPS_TESTED < count * total)
            continue;
        points[count++] = i < elements
                              ? point_before(site, i, sqrt(kiln_element_area(site->mesh, i)) / 2)
                              : site->scene->point_lamps[i - elements].position;
    }
    return count;
}

bool kiln_lamps_are_indoors(const kiln_site *site)
{
    kiln_vec3 lamps[KILN_LAMPS_TESTED];
    const size_t count = kiln_sample_lamps(site, lamps);
    for (size_t i = 0; i < count; i++)
        if (!kiln_place_at(site, lamps[i]).is_indoors)
            return false;
    return count > 0;
}

static bool holds_point(kiln_box box, kiln_vec3 point)
{
    return kiln_box_holds(box, (kiln_box){point, point});
}

static void find_lamp_rooms(const kiln_site *site, kiln_rooms *rooms)
{
    kiln_vec3 lamps[KILN_LAMPS_TESTED];
    const size_t count = kiln_sample_lamps(site, lamps);
    for (size_t i = 0; i < count; i++) {
        const kiln_outlook view = kiln_outlook_from(site, lamps[i]);
        rooms->lamp_width = kiln_max(rooms->lamp_width, view.width);
        const bool is_indoors = kiln_place_at(site, lamps[i]).is_indoors;
        rooms->has_lit_room |= is_indoors;
        for (const kiln_hit *hit = view.hits; hit < view.hits + KILN_RAY_BATCH; hit++)
            if (is_indoors && hit->side != KILN_NONE && hit->side % 2 == 1)
                kiln_part_of(site, rooms, hit->side / 2)->holds_lamps = true;
    }
    for (kiln_room_part *part = rooms->parts; part < rooms->parts + rooms->components.count; part++)
        for (size_t i = 0; i < count; i++)
            part->holds_lamps &= holds_point(part->bounds, lamps[i]);
}

/* A thing lies wholly in its room, though it may be sunk a little into the floor. Neither a wall of
 * the room does, nor the foot of a statue in its plinth. */
static void look_from(const kiln_site *site, const kiln_rooms *rooms, uint32_t element)
{
    kiln_room_part *part = kiln_part_of(site, rooms, element);
    const kiln_vec3 point = point_before(site, element, kiln_box_diagonal(part->bounds) / 2);
    const kiln_place place = kiln_place_at(site, point);
    if (!place.is_indoors)
        return;
    const kiln_outlook view = kiln_outlook_from(site, point);
    const double size = kiln_box_diagonal(view.reach);
    const bool is_held =
        kiln_box_diagonal(part->bounds) < 0.7 * size &&
        kiln_box_holds(kiln_box_grown(view.reach, 0.02 * size), part->bounds) &&
        holds_point(kiln_box_grown(view.reach, -0.001 * size), kiln_box_centre(part->bounds));
    if (place.is_buried && !is_held)
        return;
    double most = 0;
    uint32_t shell = KILN_NONE;
    for (const kiln_hit *hit = view.hits; hit < view.hits + KILN_RAY_BATCH; hit++) {
        if (hit->side == KILN_NONE)
            continue;
        kiln_room_part *wall = kiln_part_of(site, rooms, hit->side / 2);
        wall->holds_things[hit->side % 2] |= is_held && wall != part;
        /* What lies round the point counts before a ground or a wall beside it. */
        const double weight = hit->distance * (holds_point(wall->bounds, point) ? 100 : 1);
        if (weight > most) {
            most = weight;
            shell = hit->side;
        }
    }
    if (view.width > part->width) {
        part->width = (float)view.width;
        part->element = element;
        part->shell = shell;
    }
}

/* Level faces are preferred, since what is above a thing is seldom hidden. */
static double prominence(const kiln_site *site, size_t element)
{
    return kiln_element_area(site->mesh, element) *
           (1.1 + kiln_dot(kiln_side_normal(site->mesh, 2 * element), site->scene->up));
}

static double height(const kiln_site *site, size_t element)
{
    return kiln_dot(kiln_box_centre(kiln_element_box(site->mesh, element)), site->scene->up);
}

bool kiln_rooms_find(kiln_context *ctx, const kiln_site *site, kiln_rooms *rooms)
{
    *rooms = (kiln_rooms){0};
    float *sizes = NULL;
    if (!kiln_components_find(ctx, &site->scene->model, site->mesh, &rooms->components) ||
        !KILN_NEW(ctx, rooms->parts, rooms->components.count) ||
        !KILN_NEW(ctx, sizes, rooms->components.count))
        return false;
    for (size_t i = 0; i < rooms->components.count; i++)
        rooms->parts[i] = (kiln_room_part){.bounds = kiln_box_empty(), .largest = KILN_NONE};
    for (uint32_t i = 0; i < site->mesh->element_count; i++) {
        kiln_room_part *part = kiln_part_of(site, rooms, i);
        part->bounds = kiln_box_union(part->bounds, kiln_element_box(site->mesh, i));
        sizes[part - rooms->parts] = (float)kiln_box_diagonal(part->bounds);
        const bool is_first = part->largest == KILN_NONE;
        if (is_first || prominence(site, i) > prominence(site, part->largest))
            part->largest = i;
        if (is_first || height(site, i) > height(site, part->highest))
            part->highest = i;
    }
    find_lamp_rooms(site, rooms);
    size_t count;
    uint32_t *order = kiln_rank(ctx, sizes, rooms->components.count, &count);
    const bool ok = order != NULL;
    for (size_t i = 0; ok && i < count && i < PARTS_TESTED; i++) {
        look_from(site, rooms, rooms->parts[order[i]].largest);
        look_from(site, rooms, rooms->parts[order[i]].highest);
    }
    kiln_free(order);
    kiln_free(sizes);
    return ok;
}

void kiln_rooms_free(kiln_rooms *rooms)
{
    kiln_free(rooms->parts);
    kiln_components_free(&rooms->components);
}
