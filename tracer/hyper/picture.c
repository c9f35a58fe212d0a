/* The picture is made in tiles. Each lists the solids whose outlines touch it, takes one sample in
 * every pixel, and then more where a pixel does not lie in line with its neighbours. */
#include "tracer/hyper/picture.h"

#include "base/memory.h"
#include "base/team.h"
#include "image/image.h"
#include "tracer/hyper/sheet.h"

#define SHARP_BEND 0.06f /* in the root of the exposed colour */

enum { TILE = 32, BORDERED = TILE + 2 };

typedef struct {
    kiln_context *ctx;
    const kiln_render_options *options;
    kiln_image *image;
    kiln_gaze gaze;
    kiln_sheet sheet;
    kiln_strips *outlines; /* one for each solid; NULL for slices */
    int columns;           /* of tiles */
    atomic_ullong samples;
} film;

typedef struct {
    const film *film;
    int left, top, width, height; /* in the image's pixels */
    size_t count;
    uint32_t *solids;
    kiln_crossing *crossings;
} tile;

static tile tile_at(const film *self, size_t index)
{
    tile part = {.film = self,
                 .left = (int)(index % self->columns) * TILE,
                 .top = (int)(index / self->columns) * TILE};
    part.width = (int)kiln_min(TILE, self->image->width - part.left);
    part.height = (int)kiln_min(TILE, self->image->height - part.top);
    return part;
}

/* The middle of the whole picture's pixel that one of the image's stands for. */
static double middle_of(const film *self, int pixel)
{
    const int stride = self->options->stride, whole = pixel * stride + stride / 2;
    return whole + 0.5;
}

static bool list_solids(tile *part)
{
    const film *self = part->film;
    const double x = middle_of(self, part->left + TILE / 2);
    const double y = middle_of(self, part->top + TILE / 2);
    const double half = (0.5 * BORDERED + 1) * self->options->stride;
    for (uint32_t i = 0; self->outlines && i < self->gaze.space->solid_count; i++)
        if (kiln_strips_touches(&self->outlines[i], x, y, half) &&
            !KILN_PUSH(self->ctx, part->solids, part->count, i))
            return false;
    return KILN_NEW(self->ctx, part->crossings, part->count);
}

static kiln_rgb sample(const tile *part, double x, double y)
{
    const film *self = part->film;
    if (!self->outlines)
        return kiln_sheet_color(&self->gaze, &self->sheet, x, y);
    const kiln_chord chord = kiln_chord_through(&self->gaze, x, y);
    size_t count = 0;
    for (size_t i = 0; i < part->count && chord.window.low < chord.window.high; i++) {
        if (!kiln_strips_touches(&self->outlines[part->solids[i]], x, y, 0))
            continue;
        const kiln_solid *solid = &self->gaze.space->solids[part->solids[i]];
        const kiln_span span = kiln_solid_span(solid, &chord.ray, chord.sweep, chord.window);
        if (span.low < span.high)
            part->crossings[count++] = (kiln_crossing){span, solid};
    }
    return kiln_chord_color(&self->gaze, &chord, part->crossings, count);
}

/* The mean over a golden lattice, whose first point is the pixel's middle and has given `sum`. */
static kiln_rgb refine(const tile *part, double x, double y, kiln_rgb sum, int count)
{
    for (int i = 1; i < count; i++)
        sum = kiln_rgb_add(sum, sample(part, x + remainder((double)i / count, 1),
                                       y + remainder(i * KILN_GOLDEN, 1)));
    return kiln_rgb_scale(sum, 1.0f / (float)count);
}

static bool bends(const kiln_rgb *shown, ptrdiff_t apart)
{
    const kiln_rgb bend =
        kiln_rgb_add_scaled(kiln_rgb_add(shown[-apart], shown[apart]), *shown, -2);
    return kiln_rgb_peak(kiln_rgb_max(bend, kiln_rgb_scale(bend, -1))) > SHARP_BEND;
}

/* Returns how many samples its pixels hold. */
static unsigned long long expose_tile(const tile *part)
{
    static const int edge_samples[] = {
        [KILN_QUALITY_DRAFT] = 1, [KILN_QUALITY_NORMAL] = 5, [KILN_QUALITY_FINAL] = 21};
    const film *self = part->film;
    const float gain = self->gaze.space->strength > 0 ? 1 / self->gaze.space->strength : 1;
    kiln_rgb first[BORDERED * BORDERED], shown[BORDERED * BORDERED];
    for (int y = -1; y <= part->height; y++)
        for (int x = -1; x <= part->width; x++) {
            const int at = (y + 1) * BORDERED + x + 1;
            first[at] =
                sample(part, middle_of(self, part->left + x), middle_of(self, part->top + y));
            shown[at] = kiln_rgb_root(kiln_rgb_scale(first[at], gain));
        }
    unsigned long long total = 0;
    for (int y = 0; y < part->height; y++)
        for (int x = 0; x < part->width; x++) {
            const int at = (y + 1) * BORDERED + x + 1;
            const bool is_edge = bends(&shown[at], 1) || bends(&shown[at], BORDERED);
            const int count = self->options->samples ? self->options->samples
                              : is_edge              ? edge_samples[self->options->quality]
                                                     : 1;
            kiln_image_set(self->image,
                           (size_t)(part->top + y) * self->image->width + part->left + x,
                           refine(part, middle_of(self, part->left + x),
                                  middle_of(self, part->top + y), first[at], count));
            total += count;
        }
    return total;
}

static void expose_tiles(void *job, size_t begin, size_t end)
{
    film *self = job;
    for (size_t i = begin; i < end; i++) {
        tile part = tile_at(self, i);
        if (list_solids(&part))
            self->samples += expose_tile(&part);
        kiln_free(part.crossings);
        kiln_free(part.solids);
    }
}

static void move_tile(void *job, size_t index, kiln_pack_buffer *buffer)
{
    const film *self = job;
    const tile part = tile_at(self, index);
    for (size_t y = part.top; y < (size_t)part.top + part.height; y++)
        KILN_PACK_MOVE(buffer, self->image->pixels + 3 * (y * self->image->width + part.left),
                       3 * part.width);
}

static bool outline_solids(film *self)
{
    const kiln_space *space = self->gaze.space;
    if (self->options->retina == KILN_RETINA_SLICE || self->options->retina == KILN_RETINA_LAYERS)
        return true;
    if (!KILN_NEW(self->ctx, self->outlines, space->solid_count))
        return false;
    for (size_t i = 0; i < space->solid_count; i++)
        self->outlines[i] = kiln_strips_of(&self->gaze, &space->solids[i]);
    return true;
}

bool kiln_hyper_expose(kiln_context *ctx, const kiln_scene *scene, const kiln_space *space,
                       const kiln_render_options *options, kiln_image *image)
{
    film self = {.ctx = ctx,
                 .options = options,
                 .image = image,
                 .sheet = kiln_sheet_of(options),
                 .columns = (image->width + TILE - 1) / TILE};
    const size_t count = (size_t)self.columns * ((image->height + TILE - 1) / TILE);
    const bool ok =
        kiln_gaze_of(ctx, scene, space, options, &self.gaze) && outline_solids(&self) &&
        kiln_stage(ctx, "rendering", 1) &&
        kiln_team_for(ctx, count, 1, (kiln_shared_loop){expose_tiles, move_tile, &self.samples},
                      &self);
    kiln_free(self.outlines);
    if (ok && options->stride == 1)
        kiln_sheet_label(&self.gaze, &self.sheet, image);
    image->typical_radiance = KILN_MIDDLE_GREY * space->strength;
    image->mean_samples = (double)self.samples / image->width / image->height;
    return ok;
}
