/* Turns the emissive faces and the point lamps of a scene into lamps. */
#include "base/memory.h"
#include "light/sources/emission.h"
#include "light/sources/lamps.h"

/* The elements of one emissive face. */
typedef struct {
    kiln_lamp whole;
    unsigned corners_found; /* a bit for each */
    double area;
    bool is_bent, is_listed;
    uint32_t root; /* in the quadtree, once it is listed */
} emissive_face;

typedef struct {
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    uint32_t *slots; /* per face of the model: its place among `faces`, counted from 1 */
    emissive_face *faces;
    kiln_emission_tree tree;
    kiln_lamps *lamps;
} collector;

static void add_element(emissive_face *face, const kiln_lamp *piece)
{
    if (face->area == 0)
        face->whole = *piece;
    face->area += piece->area;
    for (int i = 0; i < 3; i++) {
        const kiln_uv at = piece->at[i];
        const int corner = at.u == 1 ? 1 : at.v == 1 ? 2 : at.u == 0 && at.v == 0 ? 0 : -1;
        if (corner >= 0) {
            face->whole.corners[corner] = piece->corners[i];
            face->whole.at[corner] = at;
            face->corners_found |= 1u << corner;
        }
    }
    face->is_bent |= kiln_dot(piece->normal, face->whole.normal) < 1 - 1e-10;
}

static bool find_faces(kiln_context *ctx, collector *c)
{
    const kiln_mesh *mesh = c->mesh;
    uint32_t count = 0;
    if (!KILN_NEW(ctx, c->slots, c->scene->model.face_count))
        return false;
    for (const kiln_element *e = mesh->elements; e < mesh->elements + mesh->element_count; e++)
        if (!c->slots[e->face] && kiln_material_emits(kiln_face_material(c->scene, e->face)))
            c->slots[e->face] = ++count;
    if (!KILN_NEW(ctx, c->faces, count))
        return false;
    for (size_t i = 0; i < mesh->element_count; i++) {
        const uint32_t slot = c->slots[mesh->elements[i].face];
        if (slot) {
            const kiln_lamp piece = kiln_lamp_on(&c->scene->model, mesh, 2 * i);
            add_element(&c->faces[slot - 1], &piece);
        }
    }
    return true;
}

/* Samples spread more evenly over one large lamp than over many small ones, so an evenly emitting
 * face that is all there becomes one lamp again. */
static bool is_one_lamp(const kiln_scene *scene, const emissive_face *face)
{
    return face->corners_found == 7 && !face->is_bent &&
           !kiln_emission_varies(kiln_face_material(scene, face->whole.face)) &&
           fabs(kiln_length(kiln_area_normal(face->whole.corners)) / face->area - 1) < 1e-5;
}

/* The face's own order of corners is clockwise if the repair has turned it. */
static kiln_lamp whole_lamp(const emissive_face *face)
{
    kiln_lamp wound = face->whole;
    wound.area = face->area;
    for (int i = 1; i < 3 && kiln_dot(kiln_area_normal(face->whole.corners), wound.normal) < 0;
         i++) {
        wound.corners[i] = face->whole.corners[3 - i];
        wound.at[i] = face->whole.at[3 - i];
    }
    return wound;
}

/* Adds a lamp for each piece of a triangle's emission, under the same index. */
static bool add_triangle(kiln_context *ctx, collector *c, const kiln_lamp *triangle, uint32_t *root)
{
    kiln_lamps *lamps = c->lamps;
    if (!kiln_emission_split(ctx, &c->tree, triangle->face, triangle->at, root) ||
        !KILN_RESERVE(ctx, lamps->lamps, c->tree.piece_count))
        return false;
    const kiln_material *material = kiln_face_material(c->scene, triangle->face);
    for (; lamps->count < c->tree.piece_count; lamps->count++) {
        const kiln_emission_piece *piece = &c->tree.pieces[lamps->count];
        kiln_lamp *lamp = &lamps->lamps[lamps->count];
        *lamp = *triangle;
        for (int i = 0; *root & KILN_QUADTREE_NODE && i < 3; i++) {
            lamp->at[i] = piece->at[i];
            lamp->corners[i] =
                kiln_interpolate(triangle->corners, kiln_uv_within(triangle->at, piece->at[i]));
            lamp->area = triangle->area * kiln_uv_share(piece->at) / kiln_uv_share(triangle->at);
        }
        lamp->power = lamp->area * kiln_rgb_mean(piece->radiance);
        lamp->peak = piece->peak;
        lamp->radiance = kiln_rgb_scale(material->emission, material->opacity);
        lamp->varies = kiln_emission_varies(material);
    }
    return true;
}

static bool add_faces(kiln_context *ctx, collector *c)
{
    for (size_t i = 0; i < c->mesh->element_count; i++) {
        const uint32_t slot = c->slots[c->mesh->elements[i].face];
        c->lamps->of_element[i] = KILN_NONE;
        if (!slot || !(kiln_element_area(c->mesh, i) > 0))
            continue;
        emissive_face *face = &c->faces[slot - 1];
        const bool is_one = is_one_lamp(c->scene, face);
        const kiln_lamp triangle =
            is_one ? whole_lamp(face) : kiln_lamp_on(&c->scene->model, c->mesh, 2 * i);
        if (!(is_one && face->is_listed) && !add_triangle(ctx, c, &triangle, &face->root))
            return false;
        face->is_listed = true;
        c->lamps->of_element[i] = face->root;
    }
    return true;
}

static bool add_point_lamps(kiln_context *ctx, const kiln_scene *scene, bool bounce_only,
                            kiln_lamps *lamps)
{
    if (!KILN_RESERVE(ctx, lamps->lamps, lamps->count + scene->point_lamp_count))
        return false;
    for (size_t i = 0; i < scene->point_lamp_count; i++) {
        const kiln_point_lamp *point = &scene->point_lamps[i];
        const double breadth = point->luminaire.photometry
                                   ? kiln_luminaire_solid_angle(&point->luminaire) / KILN_PI
                                   : 1;
        lamps->lamps[lamps->count] =
            (kiln_lamp){.corners = {point->position, point->position, point->position},
                        .normal = point->axis,
                        .power = breadth * kiln_rgb_mean(point->intensity),
                        .face = KILN_NONE,
                        .side = KILN_NONE,
                        .point = point};
        lamps->count +=
            lamps->lamps[lamps->count].power > 0 && point->is_bounce_only == bounce_only;
    }
    return true;
}

bool kiln_lamps_collect_bounce_only(kiln_context *ctx, const kiln_scene *scene,
                                    const kiln_mesh *mesh, kiln_lamps *lamps)
{
    *lamps = (kiln_lamps){0};
    for (size_t i = 0; i < scene->point_lamp_count; i++)
        if (scene->point_lamps[i].is_bounce_only)
            return add_point_lamps(ctx, scene, true, lamps) && kiln_lamps_build(ctx, mesh, lamps);
    return true;
}

bool kiln_lamps_collect(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                        kiln_lamps *lamps)
{
    *lamps = (kiln_lamps){0};
    collector c = {scene, mesh, .tree = kiln_emission_tree_for(scene), .lamps = lamps};
    const bool ok = KILN_NEW(ctx, lamps->of_element, mesh->element_count) &&
                    KILN_NEW(ctx, lamps->surface_power, scene->model.face_count) &&
                    find_faces(ctx, &c) && add_faces(ctx, &c) &&
                    add_point_lamps(ctx, scene, false, lamps) && kiln_lamps_build(ctx, mesh, lamps);
    for (const kiln_lamp *lamp = lamps->lamps; ok && lamp < lamps->lamps + lamps->count; lamp++)
        if (!lamp->point)
            lamps->surface_power[lamp->face] = (float)lamp->surface_power;
    lamps->quadtree = c.tree.nodes;
    c.tree.nodes = NULL;
    kiln_emission_tree_free(&c.tree);
    kiln_free(c.faces);
    kiln_free(c.slots);
    return ok;
}

uint32_t kiln_lamp_at(const kiln_lamps *lamps, size_t element, kiln_uv at)
{
    uint32_t reference = lamps->of_element[element];
    while (reference != KILN_NONE && reference & KILN_QUADTREE_NODE)
        reference = lamps->quadtree[reference - KILN_QUADTREE_NODE][kiln_into_quarter(&at)];
    return reference == KILN_NONE ? KILN_NONE : lamps->places[reference];
}
