#include "api/image.h"

#include "base/memory.h"
#include "image/image.h"
#include "io/image/image_write.h"
#include "measure/false_color.h"

kiln_status kiln_image_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    kiln_enter(ctx);
    return kiln_leave(ctx,
                      kiln_image_format_of(ctx, path) && kiln_output_expect(ctx, outputs, path));
}

kiln_display kiln_display_choose(kiln_context *ctx, const kiln_display_options *options,
                                 double typical_radiance)
{
    const kiln_display display = kiln_display_for(options, typical_radiance);
    if (!options->has_exposure)
        kiln_report(ctx, KILN_NOTE_INFO, "exposure", "exposed automatically, as by --exposure %.2f",
                    log2f(display.gain));
    return display;
}

uint8_t *kiln_image_expose(kiln_context *ctx, const kiln_image *image,
                           const kiln_display_options *options)
{
    const kiln_display display = options->false_color || image->is_data
                                     ? kiln_display_for(options, image->typical_radiance)
                                     : kiln_display_choose(ctx, options, image->typical_radiance);
    if (!options->false_color)
        return kiln_image_bytes(ctx, image, &display);
    kiln_image *colored = kiln_false_color_still(ctx, image, &options->lux_range);
    uint8_t *bytes = colored ? kiln_image_bytes(ctx, colored, &display) : NULL;
    kiln_image_free(colored);
    return bytes;
}

static void note_unused_options(kiln_context *ctx, const kiln_image *image, bool has_bytes,
                                const kiln_display_options *options)
{
    const bool shapes_light = options->has_exposure || options->tonemap != KILN_TONEMAP_SOFT;
    if (!has_bytes && (shapes_light || options->false_color))
        kiln_report(ctx, KILN_NOTE_WARNING, "unused-display-options",
                    "--exposure, --tonemap and --false-color are for .png, .jpg, .bmp and .ppm; "
                    ".pfm, .hdr and .exr hold the light as it is");
    else if (image->is_data && shapes_light)
        kiln_report(ctx, KILN_NOTE_WARNING, "unused-display-options",
                    "this method shows no light, so --exposure and --tonemap do nothing");
}

static bool write_all(kiln_context *ctx, const kiln_image *image, const char *const *paths,
                      size_t count, const kiln_display_options *options, kiln_outputs *outputs)
{
    uint8_t *bytes = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const kiln_image_format *format = kiln_image_format_of(ctx, paths[i]);
        ok = format && kiln_stage(ctx, "writing", (double)(i + 1) / (double)count);
        if (ok && !format->is_linear && !bytes) {
            bytes = kiln_image_expose(ctx, image, options);
            ok = bytes != NULL;
        }
        kiln_output *file = ok ? kiln_output_open(ctx, outputs, paths[i]) : NULL;
        ok = file && format->write(ctx, &(kiln_image_job){image, bytes}, file) &&
             kiln_output_close(ctx, file);
    }
    if (ok)
        note_unused_options(ctx, image, bytes != NULL, options);
    kiln_free(bytes);
    return ok;
}

bool kiln_image_check(kiln_context *ctx, const kiln_image *image)
{
    return (image->width >= 1 && image->width <= KILN_MAX_PICTURE_SIDE && image->height >= 1 &&
            image->height <= KILN_MAX_PICTURE_SIDE) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT, "the image is %dx%d; each side must be from 1 to %d",
                     image->width, image->height, KILN_MAX_PICTURE_SIDE);
}

kiln_status kiln_image_write(kiln_context *ctx, const kiln_image *image, const char *const *paths,
                             size_t path_count, const kiln_display_options *options,
                             kiln_outputs *outputs)
{
    kiln_enter(ctx);
    const kiln_display_options chosen = options ? *options : (kiln_display_options){0};
    kiln_outputs *set = kiln_output_begin(ctx, outputs, NULL);
    const bool written =
        set && kiln_image_check(ctx, image) && kiln_display_options_check(ctx, &chosen) &&
        (!chosen.false_color || image->is_irradiance ||
         kiln_fail(ctx, KILN_ERR_ARGUMENT, "false colour needs an image of irradiance")) &&
        write_all(ctx, image, paths, path_count, &chosen, set);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}
