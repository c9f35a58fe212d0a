/* Planar shadows (Blinn, 1988): every triangle is flattened onto the ground from the lamp, and
 * drawn there. Nothing but the ground is shaded. */
#include "tracer/preview/shadows.h"

#include "base/memory.h"
#include "mesh/clip.h"

#include <stdlib.h>
#include <string.h>

#define STEEPEST_GROUND 0.8 /* the cosine of its slope */
#define PLANE_STEP 1e-4     /* faces agree this well, in normal and in offset, to be one surface */
#define LARGE_SHARE 0.25    /* of the largest surface */
#define LEAST_SHARE 0.005   /* of the square of the scene's diagonal */

enum { MOST_CORNERS = 5 };

typedef struct {
    bool has_ground;
    kiln_vec3 normal; /* the ground is where normal . point = level */
    double level;
    kiln_zbuffer mask;
} planar;

typedef struct {
    int64_t plane[4];
    uint32_t face;
} tile;

static int compare_tiles(const void *first, const void *second)
{
    const tile *a = first, *b = second;
    const int order = memcmp(a->plane, b->plane, sizeof a->plane);
    return order ? order : kiln_compare(a->face, b->face);
}

static double width_of_detail(const kiln_draw_list *list)
{
    return kiln_surroundings_at(&list->scene->model, (kiln_vec3){0, 0, 0});
}

/* Lists the faces whose fronts (`side` 1) or backs (-1) face up, plane by plane. */
static size_t list_tiles(const kiln_draw_list *list, double side, tile *tiles)
{
    size_t count = 0;
    for (size_t face = 0; face < list->count; face++) {
        const kiln_vec3 n = kiln_scale(list->normals[face], side);
        if (!kiln_draw_list_has(list, face, 0) || kiln_dot(n, list->scene->up) < STEEPEST_GROUND)
            continue;
        kiln_vec3 corners[3];
        kiln_draw_list_corners(list, face, corners);
        const double plane[4] = {n.x, n.y, n.z, kiln_dot(n, corners[0]) / width_of_detail(list)};
        for (int i = 0; i < 4; i++)
            tiles[count].plane[i] = llround(kiln_clamp(plane[i] / PLANE_STEP, -0x1p62, 0x1p62));
        tiles[count++].face = (uint32_t)face;
    }
    qsort(tiles, count, sizeof *tiles, compare_tiles);
    return count;
}

typedef struct {
    size_t end; /* of its tiles */
    double area;
    kiln_vec3 centre, normal;
} flat;

static flat flat_from(const kiln_draw_list *list, const tile *tiles, size_t first, size_t count)
{
    flat sum = {.end = first};
    for (;
         sum.end < count && !memcmp(tiles[sum.end].plane, tiles[first].plane, sizeof tiles->plane);
         sum.end++) {
        kiln_vec3 corners[3];
        kiln_draw_list_corners(list, tiles[sum.end].face, corners);
        const kiln_vec3 normal = kiln_area_normal(corners);
        const kiln_vec3 centre = kiln_add(kiln_add(corners[0], corners[1]), corners[2]);
        sum.area += kiln_length(normal);
        sum.centre = kiln_add_scaled(sum.centre, centre, kiln_length(normal) / 3);
        sum.normal = kiln_add(sum.normal, normal);
    }
    sum.centre = kiln_scale(sum.centre, 1 / sum.area);
    return sum;
}

static void find_ground(const kiln_draw_list *list, double side, tile *tiles, planar *self)
{
    const size_t count = list_tiles(list, side, tiles);
    double least = LEAST_SHARE * list->size * list->size, lowest = INFINITY;
    for (flat found = {0}; found.end < count;) {
        found = flat_from(list, tiles, found.end, count);
        least = kiln_max(least, LARGE_SHARE * found.area);
    }
    for (flat found = {0}; found.end < count;) {
        found = flat_from(list, tiles, found.end, count);
        const double height = kiln_dot(found.centre, list->scene->up);
        if (found.area >= least && height < lowest) {
            lowest = height;
            self->has_ground = true;
            self->normal = kiln_scale(kiln_unit(found.normal), side);
            self->level = kiln_dot(self->normal, found.centre);
        }
    }
}

static bool open_planar(kiln_context *ctx, void *state, const kiln_viewport *view)
{
    planar *self = state;
    const kiln_draw_list *list = view->list;
    tile *tiles;
    if (!KILN_NEW(ctx, tiles, list->count))
        return false;
    find_ground(list, 1, tiles, self);
    if (!self->has_ground) /* a floor may be wound the wrong way */
        find_ground(list, -1, tiles, self);
    kiln_free(tiles);
    if (!self->has_ground)
        kiln_report(ctx, KILN_NOTE_WARNING, "no-ground",
                    "no large, flat surface faces up, so planar shadows have nothing to fall on; "
                    "--shadows map shades any surface");
    return kiln_zbuffer_open(ctx, view->buffer.width, view->buffer.height, 0, &self->mask);
}

static void close_planar(void *state)
{
    planar *self = state;
    kiln_zbuffer_free(&self->mask);
}

typedef struct {
    const planar *self;
    const kiln_viewport *view;
    const kiln_preview_lamp *lamp;
    float *shares;
    kiln_clip lamp_clip;
    double lamp_height; /* above the ground; for a distant one, the sine of its elevation */
    double thickness;   /* of the ground */
} planar_job;

typedef struct {
    double u, v; /* barycentric */
    kiln_vec3 position;
    double height;
} corner;

/* Keeps the part of a polygon where sign * (height - limit) >= 0. */
static int keep(corner *polygon, int count, double sign, double limit)
{
    corner whole[MOST_CORNERS];
    double heights[MOST_CORNERS];
    for (int i = 0; i < count; i++) {
        whole[i] = polygon[i];
        heights[i] = sign * (polygon[i].height - limit);
    }
    const kiln_clipper clipper = {sizeof *polygon, MOST_CORNERS, 0};
    return kiln_clip_polygon(clipper, whole, heights, count, polygon, NULL).above;
}

/* In homogeneous coordinates, a point P at height h and a lamp L at height H are in line with the
 * point H P - h L of the ground. */
static kiln_clip flatten(const planar_job *job, const corner *point)
{
    const kiln_clip p = kiln_project_point(&job->view->projection, point->position);
    const kiln_clip l = job->lamp_clip;
    const double share = point->height / job->lamp_height;
    return (kiln_clip){p.x - share * l.x, p.y - share * l.y, p.z - share * l.z, p.w - share * l.w};
}

typedef struct {
    const kiln_draw_list *list;
    kiln_uv at[3];
} piece;

static bool is_no_hole(const void *user, const kiln_fragment *fragment)
{
    const piece *part = user;
    return kiln_draw_list_covers(part->list, fragment->item,
                                 kiln_interpolate_uv(part->at, fragment->at));
}

static void draw_shadow(const planar_job *job, const kiln_zbuffer *band, size_t face)
{
    const kiln_draw_list *list = job->view->list;
    kiln_vec3 corners[3];
    kiln_draw_list_corners(list, face, corners);
    corner polygon[MOST_CORNERS];
    for (int i = 0; i < 3; i++)
        polygon[i] = (corner){i == 1, i == 2, corners[i],
                              kiln_dot(job->self->normal, corners[i]) - job->self->level};
    /* The ground casts nothing, but what stands on it does so from its very foot. */
    if (kiln_max(kiln_max(polygon[0].height, polygon[1].height), polygon[2].height) <
        job->thickness)
        return;
    int count = keep(polygon, 3, 1, 0);
    if (!job->lamp->is_distant) /* what is higher would be thrown backward through the lamp */
        count = keep(polygon, count, -1, job->lamp_height * (1 - 1e-6));
    for (int i = 2; i < count; i++) {
        const corner *a = polygon, *b = &polygon[i - 1], *c = &polygon[i];
        kiln_zbuffer_draw(band, (kiln_clip[3]){flatten(job, a), flatten(job, b), flatten(job, c)},
                          (uint32_t)face, list->traits[face] & KILN_DRAW_CUTOUT ? is_no_hole : NULL,
                          &(piece){list, {{a->u, a->v}, {b->u, b->v}, {c->u, c->v}}});
    }
}

static bool shows_ground(const planar_job *job, int x, int y)
{
    const kiln_viewport *view = job->view;
    const size_t i = kiln_viewport_index(view, x, y);
    const kiln_vec3 normal = job->self->normal;
    const double height = kiln_dot(normal, kiln_viewport_point(view, x, y)) - job->self->level;
    return fabs(kiln_dot(normal, view->list->normals[view->buffer.items[i]])) > 0.99 &&
           fabs(height) <
               job->thickness + kiln_viewport_slack(view, kiln_viewport_distance(view, i));
}

static void shade_band(const void *user, const kiln_zbuffer *band)
{
    const planar_job *job = user;
    const kiln_draw_list *list = job->view->list;
    kiln_zbuffer_clear(band);
    for (size_t face = 0; face < list->count; face++)
        if (kiln_draw_list_has(list, face, kiln_lamp_passes(job->lamp)))
            draw_shadow(job, band, face);
    for (int y = band->first_row; y < band->end_row; y++)
        for (int x = 0; x < band->width; x++) {
            const size_t i = kiln_viewport_index(job->view, x, y);
            if (job->shares[i] > 0 && band->depths[i] > -INFINITY && shows_ground(job, x, y))
                job->shares[i] = 0;
        }
}

static bool cast_planar(kiln_context *ctx, void *state, const kiln_viewport *view,
                        const kiln_preview_lamp *lamp, float *shares)
{
    const planar *self = state;
    const planar_job job = {
        .self = self,
        .view = view,
        .lamp = lamp,
        .shares = shares,
        .lamp_clip = lamp->is_distant ? kiln_project_direction(&view->projection, lamp->place)
                                      : kiln_project_point(&view->projection, lamp->place),
        .lamp_height = kiln_dot(self->normal, lamp->place) - (lamp->is_distant ? 0 : self->level),
        .thickness = PLANE_STEP * width_of_detail(view->list)};
    return !self->has_ground || job.lamp_height <= 0 ||
           kiln_draw_in_bands(ctx, &self->mask, shade_band, &job);
}

const kiln_shadowing kiln_shadows_planar = {sizeof(planar), open_planar, cast_planar, close_planar,
                                            0};
