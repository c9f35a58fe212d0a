#include "image/image.h"

#include "base/memory.h"
#include "base/parallel.h"

kiln_image *kiln_image_new(kiln_context *ctx, int width, int height)
{
    kiln_image *image;
    if (!KILN_NEW(ctx, image, 1))
        return NULL;
    *image = (kiln_image){.width = width, .height = height};
    if (KILN_NEW(ctx, image->pixels, 3 * (size_t)width * (size_t)height))
        return image;
    kiln_free(image);
    return NULL;
}

void kiln_image_destroy(kiln_image *image)
{
    if (image)
        kiln_free(image->pixels);
    kiln_free(image);
}

/* Where in (0, 1) this pixel rounds up. The steps are the reciprocals of the plastic number and of
 * its square (Roberts, 2018), which spreads the thresholds evenly over any small area. */
static float dither_at(size_t x, size_t y)
{
    const double phase = 0.5 + 0.7548776662466927 * (double)x + 0.5698402909980532 * (double)y;
    return (float)(0.01 + 0.98 * (phase - floor(phase)));
}

typedef struct {
    const kiln_image *image;
    const kiln_display *display;
    uint8_t *bytes;
} byte_job;

static void convert_rows(void *user, size_t begin, size_t end)
{
    const byte_job *job = user;
    const size_t width = (size_t)job->image->width;
    const bool is_data = job->image->is_data;
    for (size_t i = begin * width; i < end * width; i++) {
        const kiln_rgb pixel = kiln_image_pixel(job->image, i);
        const kiln_rgb shown =
            is_data ? kiln_tone(KILN_TONEMAP_CLIP, pixel) : kiln_display_color(job->display, pixel);
        const float channels[3] = {shown.r, shown.g, shown.b};
        const float rounding = is_data ? 0.5f : dither_at(i % width, i / width);
        for (int c = 0; c < 3; c++)
            job->bytes[3 * i + c] =
                (uint8_t)(255 * (is_data ? channels[c] : kiln_srgb_encode(channels[c])) + rounding);
    }
}

uint8_t *kiln_image_bytes(kiln_context *ctx, const kiln_image *image, const kiln_display *display)
{
    byte_job job = {image, display, NULL};
    if (KILN_NEW(ctx, job.bytes, 3 * (size_t)image->width * (size_t)image->height) &&
        kiln_parallel_for(ctx, (size_t)image->height, 16, convert_rows, &job))
        return job.bytes;
    kiln_free(job.bytes);
    return NULL;
}

bool kiln_image_check(kiln_context *ctx, const kiln_image *image)
{
    return (image->width >= 1 && image->width <= KILN_MAX_PICTURE_SIDE && image->height >= 1 &&
            image->height <= KILN_MAX_PICTURE_SIDE) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT, "the image is %dx%d; each side must be from 1 to %d",
                     image->width, image->height, KILN_MAX_PICTURE_SIDE);
}
