#include "mesh/spatial/overlay.h"

#include "base/memory.h"
#include "mesh/clip.h"
#include "mesh/spatial/box_tree.h"

#define COVERED 0.99
#define LEAST_SHARE 1e-9 /* less is the rounding of two elements that only touch */

static void clip(const kiln_shared_part *from, int axis, kiln_shared_part *to)
{
    enum { ROOM = sizeof to->corners / sizeof *to->corners };
    double heights[ROOM];
    for (int i = 0; i < from->count; i++)
        heights[i] = kiln_component(from->corners[i].in_coarse, axis);
    const kiln_clipper clipper = {sizeof *to->corners, ROOM, 0};
    to->count =
        kiln_clip_polygon(clipper, from->corners, heights, from->count, to->corners, NULL).above;
}

void kiln_overlay_clip(const kiln_mesh *coarse, size_t element, const kiln_mesh *fine, size_t piece,
                       kiln_shared_part *part)
{
    kiln_vec3 outer[3], inner[3];
    kiln_element_corners(coarse, element, outer);
    kiln_element_corners(fine, piece, inner);
    const kiln_vec3 first = kiln_sub(outer[1], outer[0]), second = kiln_sub(outer[2], outer[0]);
    kiln_vec3 normal = kiln_cross(first, second);
    normal = kiln_scale(normal, 1 / kiln_dot(normal, normal));
    const kiln_vec3 to_u = kiln_cross(second, normal), to_v = kiln_cross(normal, first);
    kiln_shared_part spare;
    spare.count = 3;
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 offset = kiln_sub(inner[i], outer[0]);
        const double u = kiln_dot(offset, to_u), v = kiln_dot(offset, to_v);
        spare.corners[i] = (kiln_shared_point){{1 - u - v, u, v}, {i == 0, i == 1, i == 2}};
    }
    clip(&spare, 0, part);
    clip(part, 1, &spare);
    clip(&spare, 2, part);
    double share = 0;
    for (int i = 0; i < part->count; i++)
        share +=
            kiln_cross(part->corners[i].in_coarse, part->corners[(i + 1) % part->count].in_coarse)
                .x;
    part->share = fabs(share);
}

typedef struct {
    kiln_context *ctx;
    const kiln_mesh *coarse, *fine;
    kiln_box_tree tree; /* of the pieces of the faces that `coarse` cuts, or of all */
    const kiln_model *model;
    uint32_t element, count;
    kiln_buckets *pieces;
    bool is_borrowing;
} overlay;

static bool is_parallel(const overlay *o, size_t piece)
{
    return fabs(kiln_dot(kiln_side_normal(o->coarse, 2 * (size_t)o->element),
                         kiln_side_normal(o->fine, 2 * piece))) > 1 - 1e-6;
}

static bool try_piece(void *user, uint32_t piece)
{
    overlay *o = user;
    const bool is_own = o->fine->elements[piece].face == o->coarse->elements[o->element].face;
    if (o->is_borrowing ? is_own || !is_parallel(o, piece) : !is_own)
        return true;
    kiln_shared_part part;
    kiln_overlay_clip(o->coarse, o->element, o->fine, piece, &part);
    return !(part.share > LEAST_SHARE) || KILN_PUSH(o->ctx, o->pieces->items, o->count, piece);
}

static kiln_box box_of(const overlay *o, const kiln_mesh *mesh, size_t element)
{
    const kiln_box box = kiln_element_box(mesh, element);
    return kiln_box_grown(box, kiln_box_tolerance(o->model, box));
}

static void search(overlay *o)
{
    kiln_vec3 corners[3];
    kiln_element_corners(o->coarse, o->element, corners);
    const kiln_vec3 normal = kiln_side_normal(o->coarse, 2 * o->element);
    const double level = kiln_dot(normal, corners[0]);
    const double margin = kiln_triangle_tolerance(o->model, corners);
    kiln_region region = {box_of(o, o->coarse, o->element),
                          {[3] = {normal, level - margin, level + margin}},
                          4,
                          KILN_NONE};
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 inward =
            kiln_unit(kiln_cross(normal, kiln_sub(corners[(i + 1) % 3], corners[i])));
        region.slabs[i] = (kiln_slab){inward, kiln_dot(inward, corners[i]),
                                      kiln_dot(inward, corners[(i + 2) % 3])};
    }
    kiln_box_tree_search(&o->tree, &region, try_piece, o);
}

/* A piece that has a twin covers only one side. */
static void borrow(overlay *o)
{
    double share = 0;
    for (uint32_t i = o->pieces->first[o->element]; i < o->count; i++) {
        kiln_shared_part part;
        kiln_overlay_clip(o->coarse, o->element, o->fine, o->pieces->items[i], &part);
        share += o->fine->elements[o->pieces->items[i]].twin == KILN_NONE ? part.share : 0;
    }
    o->is_borrowing = true;
    if (share < COVERED)
        search(o);
    o->is_borrowing = false;
}

static bool sort_by_face(kiln_context *ctx, const kiln_mesh *mesh, size_t face_count,
                         kiln_buckets *of_face)
{
    uint32_t *faces;
    if (!KILN_NEW(ctx, faces, mesh->element_count))
        return false;
    for (size_t i = 0; i < mesh->element_count; i++)
        faces[i] = mesh->elements[i].face;
    const bool ok = kiln_buckets_fill(ctx, faces, mesh->element_count, face_count, of_face);
    kiln_free(faces);
    return ok;
}

static bool is_cut(const kiln_buckets *of_face, uint32_t face)
{
    return of_face->first[face + 1] - of_face->first[face] > 1;
}

bool kiln_overlay_find(kiln_context *ctx, const kiln_model *model, const kiln_mesh *coarse,
                       const kiln_mesh *fine, bool borrows, kiln_buckets *pieces)
{
    overlay o = {ctx, coarse, fine, .model = model, .pieces = pieces};
    kiln_buckets coarse_of = {0}, fine_of = {0};
    *pieces = (kiln_buckets){0};
    bool ok = sort_by_face(ctx, coarse, model->face_count, &coarse_of) &&
              sort_by_face(ctx, fine, model->face_count, &fine_of) &&
              KILN_NEW(ctx, o.tree.entries, fine->element_count) &&
              KILN_NEW(ctx, pieces->first, coarse->element_count + 1);
    for (uint32_t i = 0; ok && i < fine->element_count; i++)
        if (borrows || is_cut(&coarse_of, fine->elements[i].face))
            o.tree.entries[o.tree.count++] = kiln_tree_entry_of(box_of(&o, fine, i), i, i);
    ok = ok && kiln_box_tree_build(ctx, &o.tree);
    for (; ok && o.element < coarse->element_count; o.element++) {
        const uint32_t face = coarse->elements[o.element].face;
        if (is_cut(&coarse_of, face))
            search(&o);
        else
            for (uint32_t i = fine_of.first[face]; ok && i < fine_of.first[face + 1]; i++)
                ok = KILN_PUSH(ctx, pieces->items, o.count, fine_of.items[i]);
        if (ok && borrows)
            borrow(&o);
        pieces->first[o.element + 1] = o.count;
        ok = ctx->status == KILN_OK && (o.element % 4096 != 0 || kiln_still_wanted(ctx));
    }
    kiln_box_tree_free(&o.tree);
    kiln_buckets_free(&fine_of);
    kiln_buckets_free(&coarse_of);
    return ok;
}

double kiln_overlay_mean(const kiln_mesh *coarse, size_t side, const kiln_mesh *fine,
                         const kiln_buckets *pieces, const float *values)
{
    double sum = 0;
    for (uint32_t i = pieces->first[side / 2]; i < pieces->first[side / 2 + 1]; i++) {
        kiln_shared_part part;
        kiln_overlay_clip(coarse, side / 2, fine, pieces->items[i], &part);
        sum += part.share * values[kiln_overlay_side(coarse, side, fine, pieces->items[i])];
    }
    return sum;
}
