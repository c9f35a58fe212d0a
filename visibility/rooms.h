/* What a room is. A point is indoors under a ceiling with walls on half of its horizon, or with
 * walls nearly all around. If it sees their inner sides it is buried in a solid, unless they hold a
 * lamp or some other thing. Only what the point sees counts, so a room is one on any ground. */
#pragma once

#include "mesh/components.h"
#include "visibility/rays.h"

/* A mesh with its rays. */
typedef struct {
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    const kiln_rays *rays;
    bool (*is_inner)(const void *user, kiln_hit hit); /* NULL: any back that has no twin */
    const void *user;
} kiln_site;

static inline const kiln_material *kiln_site_material(const kiln_site *site, size_t element)
{
    return kiln_face_material(site->scene, site->mesh->elements[element].face);
}

/* Where a ray may leave a side. */
static inline kiln_vec3 kiln_side_point(const kiln_site *site, size_t side, kiln_uv at)
{
    kiln_vec3 corners[3];
    kiln_element_corners(site->mesh, side / 2, corners);
    return kiln_add_scaled(kiln_interpolate(corners, at), kiln_side_normal(site->mesh, side),
                           kiln_element_ray_offset(&site->scene->model, site->mesh, side / 2));
}

typedef struct {
    bool is_indoors, is_buried;
} kiln_place;

kiln_place kiln_place_at(const kiln_site *site, kiln_vec3 point);

/* What rays in all directions meet. */
typedef struct {
    double open;       /* the share of them that escape */
    kiln_vec3 opening; /* the sum of their directions, over the number of all */
    double width;      /* the geometric mean of the lengths of the others */
    kiln_box reach;    /* around their ends */
    kiln_hit hits[KILN_RAY_BATCH];
} kiln_outlook;

kiln_outlook kiln_outlook_from(const kiln_site *site, kiln_vec3 point);

enum { KILN_LAMPS_TESTED = 8 };

/* Points before lamps that are spread evenly through the list of them. Returns their number. */
size_t kiln_sample_lamps(const kiln_site *site, kiln_vec3 points[KILN_LAMPS_TESTED]);

/* Whether there are lamps, and all that were tested are indoors. */
bool kiln_lamps_are_indoors(const kiln_site *site);

typedef struct {
    kiln_box bounds;
    bool holds_things[2];      /* its front, and its back, bound a room with something in it */
    bool holds_lamps;          /* its back bounds the room of every lamp that was tested */
    uint32_t largest, highest; /* elements */
    /* The wider of the rooms in front of those two, if the width is not 0. */
    uint32_t element, shell; /* the shell is the side that does most to close the room */
    float width;
} kiln_room_part;

typedef struct {
    kiln_components components;
    kiln_room_part *parts; /* per component */
    bool has_lit_room;     /* some lamp is indoors */
    double lamp_width;     /* of the widest space that a lamp is in */
} kiln_rooms;

/* Free the result after failure too. */
bool kiln_rooms_find(kiln_context *ctx, const kiln_site *site, kiln_rooms *rooms);
void kiln_rooms_free(kiln_rooms *rooms);

static inline kiln_room_part *kiln_part_of(const kiln_site *site, const kiln_rooms *rooms,
                                           size_t element)
{
    return &rooms->parts[rooms->components.of_face[site->mesh->elements[element].face]];
}
