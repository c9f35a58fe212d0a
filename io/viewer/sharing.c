#include "io/viewer/sharing.h"

#include "base/memory.h"
#include "mesh/spatial/box_tree.h"

#define LARGEST_ERROR 0.03 /* of the light, on average over the surface */
#define OUTSIDE 0.01       /* how far below 0 rounding may take a barycentric coordinate */

typedef struct {
    const kiln_solution *solution;
    const kiln_placed_shape *lender, *borrower;
    kiln_box_tree tree;        /* of the borrower's sides */
    double area, light, error; /* sums over the lender's triangles */
} loan;

typedef struct {
    const kiln_mesh *mesh;
    uint32_t face, back;
    kiln_uv at; /* in the face */
    kiln_spot best;
    double inset; /* the least barycentric coordinate of the best */
} search;

static double twice_area(kiln_uv a, kiln_uv b, kiln_uv c)
{
    return ((double)b.u - a.u) * ((double)c.v - a.v) - ((double)c.u - a.u) * ((double)b.v - a.v);
}

/* In the unit of half its face, which is the same for every instance. */
static double share_of_face(const kiln_mesh *mesh, size_t side)
{
    const kiln_uv *at = mesh->elements[side / 2].at;
    return fabs(twice_area(at[0], at[1], at[2]));
}

static bool consider(void *user, uint32_t side)
{
    search *self = user;
    const kiln_element *element = &self->mesh->elements[side / 2];
    const kiln_uv *corner = element->at;
    const double whole = twice_area(corner[0], corner[1], corner[2]);
    if (element->face != self->face || side % 2 != self->back || whole == 0)
        return true;
    const double u = twice_area(corner[0], self->at, corner[2]) / whole;
    const double v = twice_area(corner[0], corner[1], self->at) / whole;
    const double inset = kiln_min(kiln_min(u, v), 1 - u - v);
    if (inset > self->inset) {
        self->inset = inset;
        self->best = (kiln_spot){side, {(float)u, (float)v}};
    }
    return true;
}

/* Finds the borrower's twin of one of the lender's spots. */
static bool locate(const loan *self, kiln_spot spot, kiln_spot *twin)
{
    const kiln_mesh *mesh = &self->solution->mesh;
    const kiln_element *element = &mesh->elements[spot.side / 2];
    search found = {.mesh = mesh,
                    .face = element->face - self->lender->first_face + self->borrower->first_face,
                    .back = spot.side % 2,
                    .at = kiln_interpolate_uv(element->at, spot.at),
                    .inset = -OUTSIDE};
    kiln_vec3 corners[3];
    kiln_face_corners(&self->solution->scene->model, found.face, corners);
    const kiln_vec3 point = kiln_interpolate(corners, found.at);
    const double margin = 2 * kiln_triangle_tolerance(&self->solution->scene->model, corners);
    const kiln_region region = {.box = kiln_box_grown((kiln_box){point, point}, margin),
                                .skipped_label = KILN_NONE};
    kiln_box_tree_search(&self->tree, &region, consider, &found);
    *twin = found.best;
    return found.inset > -OUTSIDE;
}

static double light_at(const kiln_solution *solution, kiln_spot spot)
{
    return kiln_rgb_mean(kiln_side_irradiance(solution, spot.side, spot.at, KILN_ALL_LAYERS));
}

/* Fills in the spots and material of `part`, a copy of `lent`, and measures the error at the middle
 * of each triangle. Returns false if the two instances differ in shape or in how they are dressed.
 */
static bool borrow_part(loan *self, kiln_viewer_layout *layout, const kiln_part *lent,
                        kiln_part *part)
{
    const kiln_solution *solution = self->solution;
    kiln_spot *spots = &layout->spots[part->first_spot];
    for (size_t i = 0; i < lent->vertex_count; i++)
        if (!locate(self, layout->spots[lent->first_spot + i], &spots[i]))
            return false;
    part->material = kiln_side_face(solution, spots->side)->material;
    part->emits = kiln_side_emits(solution, spots->side);
    for (size_t t = lent->first_triangle; t < lent->first_triangle + lent->triangle_count; t++) {
        kiln_spot middle;
        if (!locate(self, (kiln_spot){layout->sides[t], {1 / 3.0f, 1 / 3.0f}}, &middle) ||
            kiln_side_face(solution, middle.side)->material != part->material ||
            kiln_side_emits(solution, middle.side) != part->emits)
            return false;
        double blended = 0;
        for (int i = 0; i < 3; i++)
            blended += light_at(solution, spots[layout->corners[3 * t + i]]) / 3;
        const double light = light_at(solution, middle);
        const double area = kiln_element_area(&solution->mesh, layout->sides[t] / 2);
        self->area += share_of_face(&solution->mesh, layout->sides[t]);
        self->light += area * light;
        self->error += area * fabs(blended - light);
    }
    return true;
}

static bool plant_tree(kiln_context *ctx, loan *self, const uint32_t *sides, size_t count)
{
    if (!KILN_NEW(ctx, self->tree.entries, count))
        return false;
    self->tree.count = count;
    for (size_t i = 0; i < count; i++)
        self->tree.entries[i] =
            kiln_tree_entry_of(kiln_element_box(&self->solution->mesh, sides[i] / 2), sides[i], 0);
    return kiln_box_tree_build(ctx, &self->tree);
}

bool kiln_viewer_layout_share(kiln_context *ctx, kiln_viewer_layout *layout, kiln_part_range lender,
                              uint32_t instance, const uint32_t *sides, size_t side_count,
                              bool *shared)
{
    const kiln_scene *scene = layout->solution->scene;
    loan self = {.solution = layout->solution,
                 .lender = &scene->placed[layout->parts[lender.begin].instance],
                 .borrower = &scene->placed[instance]};
    *shared = kiln_affine_handedness(&self.lender->matrix) *
                  kiln_affine_handedness(&self.borrower->matrix) >
              0;
    bool ok = !*shared || plant_tree(ctx, &self, sides, side_count);
    size_t part_count = layout->part_count, spot_count = layout->spot_count;
    for (size_t i = lender.begin; ok && *shared && i < lender.end; i++) {
        kiln_part part = layout->parts[i];
        part.instance = instance;
        part.first_spot = (uint32_t)spot_count;
        spot_count += part.vertex_count;
        ok = KILN_RESERVE(ctx, layout->spots, spot_count) &&
             KILN_RESERVE(ctx, layout->parts, part_count + 1);
        *shared = ok && borrow_part(&self, layout, &layout->parts[i], &part);
        if (*shared)
            layout->parts[part_count++] = part;
    }
    double area = 0; /* more than the lender's, if that has lost faces to a coincident surface */
    for (size_t i = 0; i < side_count; i++)
        area += share_of_face(&layout->solution->mesh, sides[i]);
    *shared = ok && *shared && area < self.area + 1e-3 && self.error <= LARGEST_ERROR * self.light;
    if (*shared) {
        layout->part_count = part_count;
        layout->spot_count = spot_count;
    }
    kiln_box_tree_free(&self.tree);
    return ok;
}
