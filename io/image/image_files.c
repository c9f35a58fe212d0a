#include "io/image/image_files.h"

#include "base/memory.h"
#include "image/false_color.h"
#include "io/image/image_write.h"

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
    kiln_image_destroy(colored);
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

bool kiln_image_write_files(kiln_context *ctx, const kiln_image *image, const char *const *paths,
                            size_t count, const kiln_display_options *options,
                            kiln_outputs *outputs)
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
