#include "tracer/preview/viewport.h"

#include "base/parallel.h"

/* Each rank lifts a face by some steps of a single-precision depth. */
#define PRECEDENCE 2e-6

enum { FRUSTUM_PLANES = 5 };

void kiln_viewport_aim(kiln_viewport *viewport, kiln_window window)
{
    const kiln_draw_list *list = viewport->list;
    const double half_width = window.pixel * viewport->buffer.width / 2;
    const double half_height = window.pixel * viewport->buffer.height / 2;
    const double middle_x = (window.left + half_width) / half_width;
    const double middle_y = (window.top - half_height) / half_height;
    const kiln_vec3 across = kiln_scale(window.right, 1 / half_width);
    const kiln_vec3 upward = kiln_scale(window.up, 1 / half_height);
    viewport->near = list->tolerance;
    viewport->range = 2 * list->size;
    if (window.parallel) { /* depths are spent on the scene, not on the way there */
        const kiln_vec3 toward =
            kiln_sub(kiln_box_centre(list->scene->model.inner_bounds), window.eye);
        const double gap = kiln_dot(toward, window.forward) - 0.6 * list->size;
        window.eye = kiln_add_scaled(window.eye, window.forward, kiln_max(gap, 0));
        viewport->projection =
            (kiln_projection){window.eye,
                              {across, upward, kiln_scale(window.forward, -1 / viewport->range)},
                              {-middle_x, -middle_y, 1, 1}};
    } else {
        viewport->projection =
            (kiln_projection){window.eye,
                              {kiln_add_scaled(across, window.forward, -middle_x),
                               kiln_add_scaled(upward, window.forward, -middle_y),
                               {0, 0, 0},
                               window.forward},
                              {.z = viewport->near}};
    }
    viewport->window = window;
}

typedef struct {
    const kiln_zbuffer *buffer;
    kiln_band_function *draw;
    const void *job;
} band_job;

static void draw_band(void *user, size_t begin, size_t end)
{
    const band_job *job = user;
    const kiln_zbuffer band = kiln_zbuffer_band(*job->buffer, (int)begin, (int)end);
    job->draw(job->job, &band);
}

bool kiln_draw_in_bands(kiln_context *ctx, const kiln_zbuffer *buffer, kiln_band_function *draw,
                        const void *job)
{
    /* Each band repeats some work on the triangles, so there are only enough to share out. */
    const size_t rows = (size_t)buffer->height, bands = 3 * (size_t)ctx->options.threads - 2;
    return kiln_parallel_for(ctx, rows, (rows + bands - 1) / bands, draw_band,
                             &(band_job){buffer, draw, job});
}

/* Inside is where normal . point + offset >= 0. */
typedef struct {
    kiln_vec3 normal;
    double offset;
} half_space;

/* Where the dot product of `weights` and the clip coordinates is not negative. */
static half_space clip_space_half(const kiln_projection *projection, kiln_clip weights)
{
    const kiln_vec3 *axes = projection->axes;
    const kiln_vec3 normal =
        kiln_add(kiln_add_scaled(kiln_scale(axes[0], weights.x), axes[1], weights.y),
                 kiln_add_scaled(kiln_scale(axes[2], weights.z), axes[3], weights.w));
    const kiln_clip zero = kiln_project_point(projection, (kiln_vec3){0, 0, 0});
    return (half_space){normal, weights.x * zero.x + weights.y * zero.y + weights.z * zero.z +
                                    weights.w * zero.w};
}

static bool is_outside(const half_space planes[FRUSTUM_PLANES], const kiln_box *box)
{
    for (const half_space *plane = planes; plane < planes + FRUSTUM_PLANES; plane++)
        if (kiln_dot(plane->normal, kiln_box_extreme(*box, plane->normal)) + plane->offset < 0)
            return true;
    return false;
}

static bool is_no_hole(const void *list, const kiln_fragment *fragment)
{
    return kiln_draw_list_covers(list, fragment->item, fragment->at);
}

static void draw_triangle(const kiln_viewport *viewport, const kiln_zbuffer *band, size_t item)
{
    const kiln_draw_list *list = viewport->list;
    const kiln_window *window = &viewport->window;
    kiln_vec3 corners[3];
    kiln_draw_list_corners(list, item, corners);
    const kiln_vec3 sight = window->parallel ? window->forward : kiln_sub(corners[0], window->eye);
    const int rank = !viewport->ranks_faces || kiln_dot(list->normals[item], sight) > 0 ? 0
                     : list->traits[item] & KILN_DRAW_EMITS                             ? 2
                                                                                        : 1;
    kiln_clip clip[3];
    for (int i = 0; i < 3; i++) {
        clip[i] = kiln_project_point(&viewport->projection, corners[i]);
        clip[i].z += rank * PRECEDENCE * viewport->projection.offsets.z;
    }
    kiln_zbuffer_draw(band, clip, (uint32_t)item,
                      list->traits[item] & KILN_DRAW_CUTOUT ? is_no_hole : NULL, list);
}

typedef struct {
    const kiln_viewport *viewport;
    unsigned unless;
} stage_job;

static void draw_stage(const void *user, const kiln_zbuffer *band)
{
    const stage_job *job = user;
    const kiln_draw_list *list = job->viewport->list;
    const double top = 1 - 2.0 * band->first_row / band->height;
    const double bottom = 1 - 2.0 * band->end_row / band->height;
    const kiln_clip sides[FRUSTUM_PLANES] = {
        {0, -1, 0, top}, {0, 1, 0, -bottom}, {1, 0, 0, 1}, {-1, 0, 0, 1}, {0, 0, -1, 1}};
    half_space planes[FRUSTUM_PLANES];
    for (int i = 0; i < FRUSTUM_PLANES; i++)
        planes[i] = clip_space_half(&job->viewport->projection, sides[i]);
    kiln_zbuffer_clear(band);
    for (size_t chunk = 0; chunk < list->chunk_count; chunk++) {
        if (is_outside(planes, &list->chunks[chunk]))
            continue;
        const size_t first = chunk * KILN_DRAW_CHUNK;
        for (size_t i = first; i < first + KILN_DRAW_CHUNK && i < list->count; i++)
            if (kiln_draw_list_has(list, i, job->unless))
                draw_triangle(job->viewport, band, i);
    }
}

bool kiln_viewport_draw(kiln_context *ctx, const kiln_viewport *viewport, unsigned unless)
{
    return kiln_draw_in_bands(ctx, &viewport->buffer, draw_stage, &(stage_job){viewport, unless});
}
