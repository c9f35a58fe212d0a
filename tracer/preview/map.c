/* Shadow maps (Williams, 1978): a point is in shadow if the lamp sees something nearer.
 *
 * The pixels are sorted by the face of the cube about the lamp that they lie in, and by how large
 * they look from it. Each group gets a map that just holds it, with texels about as large as its
 * pixels, so the size of the scene does not matter. */
#include "tracer/preview/shadows.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <float.h>

#define TEXELS_PER_PIXEL 1.5 /* at most, in one map, for each pixel of the view */
#define AREA_COARSENESS 2    /* the shadows of an area lamp's points blur each other */

enum { CUBE_FACES = 6, SCALES = 16, GROUPS = CUBE_FACES * SCALES, UNLIT = GROUPS };
enum { SMALLEST_SIDE = 512, ROWS_PER_BLOCK = 16, MARGIN = 2 };

/* Some pixels, on the film of the lamp. */
typedef struct {
    kiln_box bounds;
    double footprints; /* their sum */
    size_t count;
} group;

typedef struct {
    kiln_zbuffer texels; /* a square, which each map lays out in its own shape */
    uint8_t *group_of;   /* per pixel */
    group *groups;       /* GROUPS for each block of rows */
} maps;

static size_t blocks_in(int height)
{
    return ((size_t)height + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
}

static bool open_maps(kiln_context *ctx, void *state, const kiln_viewport *view)
{
    maps *self = state;
    const int width = view->buffer.width, height = view->buffer.height;
    const int side = (int)kiln_max(sqrt(TEXELS_PER_PIXEL * width * height), SMALLEST_SIDE);
    return kiln_zbuffer_open(ctx, side, side, KILN_ZBUFFER_ITEMS, &self->texels) &&
           KILN_NEW(ctx, self->group_of, (size_t)width * (size_t)height) &&
           KILN_NEW(ctx, self->groups, GROUPS * blocks_in(height));
}

static void close_maps(void *state)
{
    maps *self = state;
    kiln_free(self->groups);
    kiln_free(self->group_of);
    kiln_zbuffer_free(&self->texels);
}

typedef struct {
    maps *self;
    const kiln_viewport *view;
    const kiln_preview_lamp *lamp;
    float *shares;
    kiln_window windows[CUBE_FACES];
    size_t current; /* the group that the map is for */
    kiln_viewport map;
} map_job;

static kiln_window lamp_window(const kiln_draw_list *list, const kiln_preview_lamp *lamp,
                               int cube_face)
{
    const int axis = cube_face / 2;
    const kiln_vec3 outward =
        kiln_scale((kiln_vec3){axis == 0, axis == 1, axis == 2}, cube_face % 2 ? -1 : 1);
    const kiln_frame frame =
        kiln_frame_about(lamp->is_distant ? lamp->place : kiln_scale(outward, -1));
    const kiln_vec3 centre = kiln_box_centre(list->scene->model.inner_bounds);
    return (kiln_window){.eye = lamp->is_distant ? kiln_add_scaled(centre, lamp->place, list->size)
                                                 : lamp->place,
                         .right = frame.tangent,
                         .up = frame.bitangent,
                         .forward = kiln_scale(frame.normal, -1),
                         .parallel = lamp->is_distant};
}

static int cube_face_of(kiln_vec3 d)
{
    const double x = fabs(d.x), y = fabs(d.y), z = fabs(d.z);
    const int axis = x >= y && x >= z ? 0 : y >= z ? 1 : 2;
    return 2 * axis + (kiln_component(d, axis) < 0);
}

/* Where a point falls on the film, and in z how much a length there shrinks on the way. */
static inline kiln_vec3 on_film(const kiln_window *window, kiln_vec3 point)
{
    const kiln_vec3 d = kiln_sub(point, window->eye);
    const double scale = window->parallel ? 1 : 1 / kiln_dot(d, window->forward);
    return (kiln_vec3){kiln_dot(d, window->right) * scale, kiln_dot(d, window->up) * scale, scale};
}

static uint8_t join_group(const map_job *job, int x, int y, group *groups)
{
    const kiln_viewport *view = job->view;
    const kiln_vec3 point = kiln_viewport_point(view, x, y);
    const int face = job->lamp->is_distant ? 0 : cube_face_of(kiln_sub(point, job->lamp->place));
    const kiln_vec3 film = on_film(&job->windows[face], point);
    const double distance = kiln_viewport_distance(view, kiln_viewport_index(view, x, y));
    const double footprint = kiln_viewport_footprint(view, distance) * film.z;
    if (!isnormal(footprint))
        return UNLIT;
    /* Steps of four. Those that wrap round to the same number are too far apart to meet. */
    const unsigned index = (unsigned)face * SCALES + (unsigned)ilogb(footprint) / 2 % SCALES;
    group *joined = &groups[index];
    *joined = (group){kiln_box_with(joined->bounds, film), joined->footprints + footprint,
                      joined->count + 1};
    return (uint8_t)index;
}

static void group_rows(void *user, size_t begin, size_t end)
{
    const map_job *job = user;
    group *groups = job->self->groups + begin / ROWS_PER_BLOCK * GROUPS;
    for (int i = 0; i < GROUPS; i++)
        groups[i] = (group){.bounds = kiln_box_empty()};
    for (int y = (int)begin; y < (int)end; y++)
        for (int x = 0; x < job->view->buffer.width; x++) {
            const size_t i = kiln_viewport_index(job->view, x, y);
            job->self->group_of[i] = job->shares[i] > 0 ? join_group(job, x, y, groups) : UNLIT;
        }
}

static void fit_map(map_job *job, const group *pixels)
{
    const kiln_zbuffer *texels = &job->self->texels;
    const kiln_vec3 size = kiln_sub(pixels->bounds.high, pixels->bounds.low);
    const double coarseness = job->lamp->is_area ? AREA_COARSENESS : 1;
    const double most = (double)texels->width * texels->height / (coarseness * coarseness);
    double texel = kiln_max(0.7 * coarseness * pixels->footprints / (double)pixels->count,
                            kiln_max(size.x, size.y) / (KILN_ZBUFFER_LARGEST - 4 * MARGIN));
    while ((size.x / texel + 2 * MARGIN) * (size.y / texel + 2 * MARGIN) > most)
        texel *= 1.05;
    job->map.buffer = *texels;
    job->map.buffer.width = (int)(size.x / texel) + 2 * MARGIN;
    job->map.buffer.height = job->map.buffer.end_row = (int)(size.y / texel) + 2 * MARGIN;
    kiln_window window = job->windows[job->current / SCALES];
    window.pixel = texel;
    window.left = pixels->bounds.low.x - (MARGIN - 1) * texel;
    window.top = pixels->bounds.high.y + (MARGIN - 1) * texel;
    kiln_viewport_aim(&job->map, window);
}

typedef struct {
    uint32_t item;
    kiln_vec3 point, toward_lamp;
    kiln_vec3 normal; /* of its triangle, on the lamp's side */
    double slack;
} receiver;

/* Whether the plane of a triangle passes between the receiver and the lamp. */
static bool plane_is_between(const kiln_draw_list *list, uint32_t item, const receiver *at)
{
    const kiln_model *model = &list->scene->model;
    const kiln_vec3 normal = list->normals[item];
    const double gap =
        kiln_dot(normal, kiln_sub(model->positions[model->faces[item].position[0]], at->point));
    return (kiln_dot(normal, at->toward_lamp) > 0 ? gap : -gap) > at->slack;
}

static bool texel_is_above(const kiln_viewport *map, int x, int y, const receiver *at)
{
    const double rounding =
        FLT_EPSILON * kiln_viewport_distance(map, kiln_viewport_index(map, x, y));
    return kiln_dot(at->normal, kiln_sub(kiln_viewport_point(map, x, y), at->point)) >
           at->slack + rounding;
}

/* Whether the line from the receiver to the lamp goes through a triangle that has no holes. */
static bool is_pierced(const kiln_draw_list *list, uint32_t item, const receiver *at)
{
    kiln_vec3 corners[3];
    kiln_draw_list_corners(list, item, corners);
    int left = 0;
    for (int i = 0; i < 3; i++)
        left +=
            kiln_dot(at->toward_lamp, kiln_cross(kiln_sub(corners[i], at->point),
                                                 kiln_sub(corners[(i + 1) % 3], at->point))) > 0;
    return left % 3 == 0 && !(list->traits[item] & KILN_DRAW_CUTOUT);
}

/* A texel is not compared with the receiver's depth, which would take a bias to suit the slope.
 * It shades if its point is above the receiver's plane, which clears a surface that curves away,
 * and its own plane is above the receiver, which clears one that is flat or hollow. */
static float lit_share(const kiln_viewport *map, const receiver *at)
{
    const kiln_window *window = &map->window;
    const kiln_vec3 film = on_film(window, at->point);
    const double u = (film.x - window->left) / window->pixel - 0.5;
    const double v = (window->top - film.y) / window->pixel - 0.5;
    const int left = (int)kiln_clamp(u, 0, map->buffer.width - 2);
    const int top = (int)kiln_clamp(v, 0, map->buffer.height - 2);
    uint32_t blockers[4];
    int count = 0;
    double lit = 0;
    for (int tap = 0; tap < 4; tap++) {
        const int x = left + tap % 2, y = top + tap / 2;
        const uint32_t item = map->buffer.items[kiln_viewport_index(map, x, y)];
        if (item != KILN_NONE && item != at->item &&
            ((count > 0 && item == blockers[count - 1]) ||
             (plane_is_between(map->list, item, at) && texel_is_above(map, x, y, at))))
            blockers[count++] = item;
        else
            lit += (1 - fabs(u - x)) * (1 - fabs(v - y));
    }
    if (count == 0 || count == 4)
        return count == 0;
    /* At an edge the triangles themselves decide, so that no light creeps under a wall. */
    for (int i = 0; i < count; i++)
        if (is_pierced(map->list, blockers[i], at))
            return 0;
    return (float)kiln_clamp(2 * lit, 0, 1);
}

static float look_up(const map_job *job, int x, int y)
{
    const kiln_viewport *view = job->view;
    const size_t i = kiln_viewport_index(view, x, y);
    receiver at = {.item = view->buffer.items[i],
                   .point = kiln_viewport_point(view, x, y),
                   .slack = kiln_viewport_slack(view, kiln_viewport_distance(view, i))};
    at.toward_lamp = kiln_toward_lamp(job->lamp, at.point);
    at.normal = view->list->normals[at.item];
    if (kiln_dot(at.normal, at.toward_lamp) < 0)
        at.normal = kiln_scale(at.normal, -1);
    return lit_share(&job->map, &at);
}

static void shade_rows(void *user, size_t begin, size_t end)
{
    const map_job *job = user;
    if (job->self->groups[begin / ROWS_PER_BLOCK * GROUPS + job->current].count == 0)
        return;
    for (int y = (int)begin; y < (int)end; y++)
        for (int x = 0; x < job->view->buffer.width; x++) {
            const size_t i = kiln_viewport_index(job->view, x, y);
            if (job->self->group_of[i] == job->current)
                job->shares[i] *= look_up(job, x, y);
        }
}

static group whole_group(const maps *self, size_t index, size_t blocks)
{
    group sum = {.bounds = kiln_box_empty()};
    for (size_t block = 0; block < blocks; block++) {
        const group *part = &self->groups[block * GROUPS + index];
        sum = (group){kiln_box_union(sum.bounds, part->bounds), sum.footprints + part->footprints,
                      sum.count + part->count};
    }
    return sum;
}

static bool cast_maps(kiln_context *ctx, void *state, const kiln_viewport *view,
                      const kiln_preview_lamp *lamp, float *shares)
{
    map_job job = {state, view, lamp, shares, .map.list = view->list};
    for (int face = 0; face < CUBE_FACES; face++)
        job.windows[face] = lamp_window(view->list, lamp, face);
    const size_t rows = (size_t)view->buffer.height;
    bool ok = kiln_parallel_for(ctx, rows, ROWS_PER_BLOCK, group_rows, &job);
    for (; ok && job.current < GROUPS; job.current++) {
        const group pixels = whole_group(job.self, job.current, blocks_in(view->buffer.height));
        if (pixels.count == 0)
            continue;
        fit_map(&job, &pixels);
        ok = kiln_viewport_draw(ctx, &job.map, kiln_lamp_passes(lamp)) &&
             kiln_parallel_for(ctx, rows, ROWS_PER_BLOCK, shade_rows, &job);
    }
    return ok;
}

const kiln_shadowing kiln_shadows_map = {sizeof(maps), open_maps, cast_maps, close_maps, 0};
