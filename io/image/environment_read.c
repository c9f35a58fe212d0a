#include "io/image/environment_read.h"

#include "base/memory.h"
#include "image/primaries.h"
#include "io/files/path.h"
#include "io/image/exr.h"
#include "io/image/image_kind.h"
#include "io/image/rgbe_read.h"
#include "scene/material.h"

#include <string.h>

#define LARGEST_HALF 65504.0f

typedef struct {
    kiln_context *ctx;
    const char *place;
    kiln_environment *map;
    kiln_panorama_header header;
} decoder;

static bool refuse_damage(const decoder *job)
{
    return kiln_fail(job->ctx, KILN_ERR_INPUT, "%s: the picture of the sky is damaged or cut short",
                     job->place);
}

static bool check_window(const decoder *job, kiln_window window)
{
    if (window.width < 1 || window.height < 1)
        return refuse_damage(job);
    return (window.width <= KILN_MAX_SKY_WIDTH && window.height <= KILN_MAX_SKY_HEIGHT) ||
           kiln_fail(job->ctx, KILN_ERR_INPUT,
                     "%s: the sky has %lld by %lld pixels; the limit is %d by %d", job->place,
                     (long long)window.width, (long long)window.height, KILN_MAX_SKY_WIDTH,
                     KILN_MAX_SKY_HEIGHT);
}

static size_t texel_count(const kiln_environment *map)
{
    return (size_t)map->width * (size_t)map->height;
}

static float *reserve(void *user, const kiln_panorama_header *header, double working_bytes)
{
    decoder *job = user;
    kiln_environment *map = job->map;
    job->header = *header;
    if (!check_window(job, header->data) || !check_window(job, header->display))
        return NULL;
    map->width = (int)header->data.width;
    map->height = (int)header->data.height;
    const double bytes = (double)texel_count(map) * sizeof *map->texels + working_bytes;
    return kiln_memory_expect(job->ctx, "decoding the sky", bytes) &&
                   KILN_NEW(job->ctx, map->texels, texel_count(map))
               ? &map->texels->r
               : NULL;
}

static bool goes_on(void *user)
{
    const decoder *job = user;
    return kiln_still_wanted(job->ctx);
}

static bool decode_exr(decoder *job, kiln_bytes file)
{
    kiln_exr_reader reader = {.user = job, .reserve = reserve, .goes_on = goes_on};
    const kiln_exr_status status = kiln_exr_read(file.data, file.size, &reader);
    if (status == KILN_EXR_UNSUPPORTED)
        return kiln_fail(job->ctx, KILN_ERR_INPUT,
                         "%s: this EXR file is %s; save the sky as one equirectangular RGB layer",
                         job->place, reader.cause);
    if (status == KILN_EXR_NO_MEMORY)
        return kiln_fail(job->ctx, KILN_ERR_MEMORY, "%s: out of memory while decoding the sky",
                         job->place);
    return status == KILN_EXR_DONE || refuse_damage(job);
}

/* Gives the map the texels of the data window, as they are stored. */
static bool decode(decoder *job, kiln_bytes file)
{
    const char *problem;
    const kiln_image_kind kind = kiln_image_kind_of(file.data, file.size, &problem);
    if (kind == KILN_IMAGE_EXR)
        return decode_exr(job, file);
    if (kind != KILN_IMAGE_RGBE)
        return kiln_fail(job->ctx, KILN_ERR_INPUT, "%s: the sky is not an .hdr or .exr picture",
                         job->place);
    kiln_rgbe_file rgbe = {.at = file.data, .end = file.data + file.size};
    return (kiln_rgbe_open(&rgbe) && reserve(job, &rgbe.header, 0) &&
            kiln_rgbe_read(job->ctx, &rgbe, job->map->texels)) ||
           refuse_damage(job);
}

static bool crop_to_display(const decoder *job)
{
    const kiln_window data = job->header.data, display = job->header.display;
    if (memcmp(&data, &display, sizeof data) == 0)
        return true;
    kiln_rgb *shown;
    if (!KILN_NEW(job->ctx, shown, (size_t)(display.width * display.height)))
        return false;
    for (int64_t i = 0; i < display.width * display.height; i++) {
        const int64_t x = i % display.width + display.left - data.left;
        const int64_t y = i / display.width + display.top - data.top;
        if (x >= 0 && x < data.width && y >= 0 && y < data.height)
            shown[i] = job->map->texels[y * data.width + x];
    }
    kiln_free(job->map->texels);
    job->map->texels = shown;
    job->map->width = (int)display.width;
    job->map->height = (int)display.height;
    return true;
}

static void flip(kiln_environment *map)
{
    const size_t width = (size_t)map->width;
    kiln_rgb *top = map->texels, *bottom = map->texels + texel_count(map) - width;
    for (; top < bottom; top += width, bottom -= width)
        for (size_t x = 0; x < width; x++) {
            const kiln_rgb upper = top[x];
            top[x] = bottom[x];
            bottom[x] = upper;
        }
}

/* Half floats overflow to infinity in the sun. */
static double made_finite(float value, size_t *faults)
{
    *faults += !isfinite(value);
    return isfinite(value) ? value : value > 0 ? LARGEST_HALF : 0;
}

/* Filters leave small negative values beside the sun, and so does a wider gamut than ours. */
static bool make_radiance(const decoder *job)
{
    kiln_environment *map = job->map;
    kiln_affine to_rec_709;
    const bool converts = kiln_primaries_conversion(job->header.primaries, &to_rec_709);
    const double *exposure = job->header.exposure;
    size_t faults = 0;
    for (kiln_rgb *texel = map->texels; texel < map->texels + texel_count(map); texel++) {
        kiln_vec3 color = {made_finite(texel->r, &faults) / exposure[0],
                           made_finite(texel->g, &faults) / exposure[1],
                           made_finite(texel->b, &faults) / exposure[2]};
        if (converts)
            color = kiln_affine_vector(&to_rec_709, color);
        *texel = (kiln_rgb){(float)kiln_clamp(color.x, 0, KILN_MAX_RADIANCE),
                            (float)kiln_clamp(color.y, 0, KILN_MAX_RADIANCE),
                            (float)kiln_clamp(color.z, 0, KILN_MAX_RADIANCE)};
    }
    if (faults > 0)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "sky-values",
                    "%s: %zu values in the sky are not finite; infinity is read as 65504, and NaN "
                    "as 0",
                    job->place, faults);
    if (fabs(2.0 * map->height / map->width - 1) > 0.1)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "sky-shape",
                    "%s: the sky has %d by %d pixels, and is stretched over all directions; an "
                    "equirectangular panorama is twice as wide as it is high",
                    job->place, map->width, map->height);
    return kiln_environment_finish(job->ctx, map);
}

bool kiln_environment_restore(kiln_context *ctx, const char *place, kiln_bytes file,
                              kiln_environment *map)
{
    decoder job = {.ctx = ctx, .place = place, .map = map};
    if (!decode(&job, file))
        return false;
    if (job.header.is_stored_upward)
        flip(map);
    job.header = (kiln_panorama_header){.exposure = {1, 1, 1}};
    return make_radiance(&job);
}

bool kiln_environment_read(kiln_context *ctx, const char *path, kiln_environment **out)
{
    kiln_bytes file;
    if (!KILN_NEW(ctx, *out, 1) || !kiln_input_read(ctx, path, KILN_MAX_SKY_BYTES, &file))
        return false;
    decoder job = {.ctx = ctx, .place = path, .map = *out};
    const bool decoded = decode(&job, file);
    kiln_free(file.data);
    return decoded && ((*out)->name = kiln_copy_text(ctx, kiln_file_name(path))) &&
           crop_to_display(&job) && make_radiance(&job);
}
