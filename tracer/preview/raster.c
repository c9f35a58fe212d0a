/* A picture is drawn in strips, to bound the memory, and once for each sample. A surface shows
 *     base * (ambient + (1 - ambient) * max(0, n . l))
 * and several lamps share the second term by the light that each would bring to that point. */
#include "tracer/preview/raster.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "image/noise.h"
#include "scene/camera.h"
#include "tracer/preview/shadows.h"
#include "tracer/preview/surfaces.h"

#include <string.h>

#define DEFAULT_AMBIENT 0.2

enum { STRIP_PIXELS = 1 << 21, SMALL_PICTURE = 250000, ROWS_PER_BLOCK = 16 };

static const struct {
    int samples, small_picture_samples;
    size_t area_points;
} efforts[] = {
    [KILN_QUALITY_DRAFT] = {1, 1, 4},
    [KILN_QUALITY_NORMAL] = {1, 4, 16},
    [KILN_QUALITY_FINAL] = {8, 16, KILN_MOST_AREA_POINTS},
};

static const kiln_shadowing *const shadowings[] = {
    [KILN_SHADOWS_MAP] = &kiln_shadows_map,
    [KILN_SHADOWS_PLANAR] = &kiln_shadows_planar,
    [KILN_SHADOWS_VOLUME] = &kiln_shadows_volume,
    [KILN_SHADOWS_NONE] = NULL,
};

typedef struct {
    kiln_rgb sum; /* of irradiance times share */
    float total;  /* of the irradiances' largest channels */
} lighting;

typedef struct {
    const kiln_render_options *options;
    kiln_image *image;
    int samples, first_row;
    kiln_draw_list list;
    kiln_preview_lamps lamps; /* none over a solution */
    const kiln_preview_lamp *lamp;
    const kiln_shadowing *shadowing; /* may be NULL */
    void *shadows;
    kiln_viewport view;
    kiln_preview_surface *surfaces; /* these three per pixel of the strip */
    float *shares;
    lighting *light;
    kiln_pixel_tally *tallies; /* per pixel of the image, to meter baked light */
} raster;

static void face_lamp_rows(void *user, size_t begin, size_t end)
{
    const raster *self = user;
    for (int y = (int)begin; y < (int)end; y++)
        for (int x = 0; x < self->view.buffer.width; x++) {
            const size_t i = kiln_viewport_index(&self->view, x, y);
            self->shares[i] = 0;
            if (self->view.buffer.items[i] == KILN_NONE)
                continue;
            const kiln_vec3 toward =
                self->lamp->is_distant
                    ? self->lamp->place
                    : kiln_unit(
                          kiln_sub(self->lamp->place, kiln_viewport_point(&self->view, x, y)));
            const double cosine = kiln_dot(kiln_preview_normal(&self->surfaces[i]), toward);
            if (cosine > 0)
                self->shares[i] =
                    (float)cosine * kiln_preview_lamp_spread(self->lamp, kiln_scale(toward, -1));
        }
}

static void add_lamp_rows(void *user, size_t begin, size_t end)
{
    const raster *self = user;
    for (int y = (int)begin; y < (int)end; y++)
        for (int x = 0; x < self->view.buffer.width; x++) {
            const size_t i = kiln_viewport_index(&self->view, x, y);
            if (self->view.buffer.items[i] == KILN_NONE)
                continue;
            kiln_rgb irradiance = self->lamp->intensity;
            if (!self->lamp->is_distant) {
                const kiln_vec3 d =
                    kiln_sub(self->lamp->place, kiln_viewport_point(&self->view, x, y));
                const double nearest = self->list.tolerance * self->list.tolerance;
                irradiance = kiln_rgb_scale(irradiance, (float)(1 / (kiln_dot(d, d) + nearest)));
            }
            lighting *light = &self->light[i];
            light->sum = kiln_rgb_add_scaled(light->sum, irradiance, self->shares[i]);
            light->total += kiln_rgb_peak(irradiance);
        }
}

static void develop_rows(void *user, size_t begin, size_t end)
{
    const raster *self = user;
    const kiln_render_options *options = self->options;
    const float ambient = (float)(options->has_ambient ? options->ambient : DEFAULT_AMBIENT);
    const size_t width = (size_t)self->image->width;
    for (size_t i = begin * width; i < end * width; i++) {
        const kiln_preview_surface *surface = &self->surfaces[i];
        const kiln_vec3 normal = kiln_preview_normal(surface);
        kiln_rgb color = surface->color;
        if (kiln_dot(normal, normal) > 0) {
            const lighting light = self->light[i];
            const float gain = isnormal(light.total) ? (1 - ambient) / light.total : 0;
            color = kiln_rgb_mul(color, kiln_rgb_add_scaled(kiln_grey(ambient), light.sum, gain));
        }
        const size_t pixel = (size_t)self->first_row * width + i;
        kiln_image_set(self->image, pixel,
                       kiln_rgb_add_scaled(kiln_image_pixel(self->image, pixel), color,
                                           1 / (float)self->samples));
        if (self->tallies)
            self->tallies[pixel].covered |= self->view.buffer.items[i] != KILN_NONE;
    }
}

/* The samples are a lattice with one in each row and column of the pixel; a lone one is central. */
static kiln_window strip_window(const raster *self, int sample)
{
    const kiln_render_options *options = self->options;
    const kiln_view view =
        kiln_view_of(self->list.scene, &options->camera, options->width, options->height);
    const double golden = KILN_GOLDEN * (sample - 0.5 * (self->samples - 1));
    const int stride = options->stride, middle = stride / 2;
    const double x = middle + (sample + 0.5) / self->samples - 0.5 * stride;
    const double y = middle + golden - round(golden) + 0.5 + (self->first_row - 0.5) * stride;
    return (kiln_window){view.eye,
                         view.right,
                         view.up,
                         view.forward,
                         view.orthographic,
                         .left = (x - 0.5 * view.width) * view.pixel,
                         .top = (0.5 * view.height - y) * view.pixel,
                         .pixel = view.pixel * stride};
}

static bool light_strip(kiln_context *ctx, raster *self)
{
    const size_t rows = (size_t)self->view.buffer.height;
    if (self->light)
        memset(self->light, 0, rows * (size_t)self->image->width * sizeof *self->light);
    bool ok = true;
    for (size_t i = 0; ok && i < self->lamps.count; i++) {
        self->lamp = &self->lamps.lamps[i];
        ok = kiln_parallel_for(ctx, rows, ROWS_PER_BLOCK, face_lamp_rows, self) &&
             (!self->shadowing ||
              self->shadowing->cast(ctx, self->shadows, &self->view, self->lamp, self->shares)) &&
             kiln_parallel_for(ctx, rows, ROWS_PER_BLOCK, add_lamp_rows, self);
    }
    return ok;
}

/* A room under the sun is all ambient, which shows no shapes. */
static void explain_flatness(kiln_context *ctx, const raster *self)
{
    size_t covered = 0, lit = 0;
    for (size_t i = 0; i < kiln_viewport_index(&self->view, 0, self->view.buffer.height); i += 7) {
        covered += self->view.buffer.items[i] != KILN_NONE;
        lit += kiln_rgb_peak(self->light[i].sum) > 0;
    }
    if (100 * lit < covered)
        kiln_report(ctx, KILN_NOTE_INFO, "flat-preview",
                    "the sun and lamps reach almost nothing in view, so the preview looks flat; "
                    "--shadows none shows the shapes");
}

static bool draw_strips(kiln_context *ctx, raster *self)
{
    const int height = self->image->height, rows = self->view.buffer.height;
    bool ok = true;
    for (self->first_row = 0; ok && self->first_row < height; self->first_row += rows) {
        const int used = (int)kiln_min(rows, height - self->first_row);
        for (int sample = 0; ok && sample < self->samples; sample++) {
            const double done = (self->first_row + used * (sample + 1.0) / self->samples) / height;
            kiln_viewport_aim(&self->view, strip_window(self, sample));
            ok = kiln_stage(ctx, "drawing", ctx->stage_end) &&
                 kiln_viewport_draw(ctx, &self->view, 0) &&
                 kiln_preview_surfaces_find(ctx, &self->view, self->surfaces) &&
                 light_strip(ctx, self) && kiln_stage(ctx, "drawing", done) &&
                 kiln_parallel_for(ctx, (size_t)used, ROWS_PER_BLOCK, develop_rows, self);
        }
    }
    return ok;
}

static bool open_raster(kiln_context *ctx, raster *self)
{
    const int width = self->image->width, height = self->image->height;
    const int strips = (int)((double)width * height / STRIP_PIXELS) + 1;
    const int rows = (height + strips - 1) / strips;
    const size_t pixels = (size_t)width * (size_t)rows;
    const unsigned planes = KILN_ZBUFFER_ITEMS | (self->shadowing ? self->shadowing->planes : 0);
    self->view = (kiln_viewport){&self->list, .ranks_faces = true};
    if (!kiln_zbuffer_open(ctx, width, rows, planes, &self->view.buffer) ||
        !KILN_NEW(ctx, self->surfaces, pixels))
        return false;
    if (self->list.solution)
        return KILN_NEW(ctx, self->tallies, (size_t)width * (size_t)height);
    return KILN_NEW(ctx, self->shares, pixels) && KILN_NEW(ctx, self->light, pixels) &&
           kiln_preview_lamps_find(ctx, &self->list, efforts[self->options->quality].area_points,
                                   &self->lamps) &&
           (!self->shadowing ||
            ((self->shadows = kiln_alloc(ctx, 1, self->shadowing->state_size)) &&
             self->shadowing->open(ctx, self->shadows, &self->view)));
}

bool kiln_raster_draw(kiln_context *ctx, const kiln_scene *scene, const kiln_solution *solution,
                      const kiln_render_options *options, kiln_image *image)
{
    const bool is_small = (double)options->width * options->height < SMALL_PICTURE;
    raster self = {.options = options,
                   .image = image,
                   .samples = options->samples > 0 ? options->samples
                              : is_small           ? efforts[options->quality].small_picture_samples
                                                   : efforts[options->quality].samples,
                   .shadowing = solution ? NULL : shadowings[options->shadows]};
    const bool ok = kiln_stage(ctx, "drawing", 0) &&
                    kiln_draw_list_open(ctx, scene, solution, &self.list) &&
                    open_raster(ctx, &self) && draw_strips(ctx, &self);
    if (ok && self.shadowing && self.view.buffer.height == image->height)
        explain_flatness(ctx, &self);
    image->mean_samples = self.samples;
    image->typical_radiance =
        ok && solution ? kiln_noise_meter(image, self.tallies) : KILN_MIDDLE_GREY;
    if (self.shadowing && self.shadows)
        self.shadowing->close(self.shadows);
    kiln_free(self.shadows);
    kiln_free(self.tallies);
    kiln_free(self.light);
    kiln_free(self.shares);
    kiln_free(self.surfaces);
    kiln_zbuffer_free(&self.view.buffer);
    kiln_draw_list_free(&self.list);
    return ok;
}
