#include "io/animation/reel.h"

#include "base/memory.h"
#include "base/team.h"
#include "io/animation/frame_writer.h"
#include "io/files/path.h"
#include "io/image/image_files.h"

#define SLOWEST_RATE 0.1
#define FASTEST_RATE 240

typedef struct {
    const kiln_frame_writer *writer;
    void *state;
} stream;

struct kiln_reel {
    kiln_reel_options options;
    size_t stream_count;
    stream *streams;
    int added, width, height;
    double typical_radiance;
};

/* Checks the options, and fills in their defaults. */
static bool complete(kiln_context *ctx, kiln_reel_options *options)
{
    if (options->frame_count < 1 || options->frame_count > KILN_MAX_FRAMES)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "%d frames; an animation has from 1 to %d",
                         options->frame_count, KILN_MAX_FRAMES);
    if (options->rate == 0)
        options->rate = fmin(fmax(options->frame_count / 2.0, 4), 24);
    if (!(options->rate >= SLOWEST_RATE && options->rate <= FASTEST_RATE))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "--fps: found %g; it must be from %g to %d",
                         options->rate, SLOWEST_RATE, FASTEST_RATE);
    options->sheet_columns = options->sheet_columns ? options->sheet_columns : 4;
    options->sheet_shrink = options->sheet_shrink ? options->sheet_shrink : 2;
    if (options->sheet_columns < 1 || options->sheet_shrink < 1 ||
        options->sheet_shrink > KILN_MAX_SHEET_SHRINK)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "a contact sheet of %d columns, %d times smaller; it needs a column, and "
                         "may be from 1 to %d times smaller",
                         options->sheet_columns, options->sheet_shrink, KILN_MAX_SHEET_SHRINK);
    if (options->display.false_color)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "false colour is for stills, not for a reel");
    return kiln_display_options_check(ctx, &options->display);
}

/* A name such as movie.avi is surely not meant for a folder. */
static const kiln_frame_writer *writer_for(kiln_context *ctx, const char *path)
{
    static const char *const mistakes[] = {".avi", ".mov", ".mkv", ".webm", ".webp",
                                           ".png", ".jpg", ".exr", ".html"};
    if (kiln_has_extension(path, ".mp4") || kiln_has_extension(path, ".gif"))
        return &kiln_frame_writer_movie;
    bool is_folder = *path != '\0';
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        is_folder &= !kiln_has_extension(path, mistakes[i]);
    if (is_folder)
        return &kiln_frame_writer_folder;
    kiln_record_failure(ctx, KILN_ERR_ARGUMENT,
                        "\"%s\": unknown format; an animation is a folder, or an .mp4 or .gif file",
                        path);
    return NULL;
}

static bool open_streams(kiln_context *ctx, kiln_reel *reel, const char *const *paths, size_t count,
                         kiln_outputs *outputs)
{
    bool ok = KILN_NEW(ctx, reel->streams, count);
    for (size_t i = 0; ok && i < count; i++) {
        const kiln_frame_writer *writer = writer_for(ctx, paths[i]);
        void *state = writer ? kiln_alloc(ctx, 1, writer->state_size) : NULL;
        if (state)
            reel->streams[reel->stream_count++] = (stream){writer, state};
        ok = state && writer->open(ctx, state, paths[i], &reel->options, outputs);
    }
    return ok;
}

kiln_reel *kiln_reel_new(kiln_context *ctx, const char *const *paths, size_t path_count,
                         const kiln_reel_options *options, kiln_outputs *outputs)
{
    kiln_reel *reel = kiln_copy(ctx, &(kiln_reel){.options = *options}, 1, sizeof *reel);
    if (reel && complete(ctx, &reel->options) &&
        open_streams(ctx, reel, paths, kiln_team_leads(ctx) ? path_count : 0, outputs))
        return reel;
    kiln_reel_destroy(reel);
    return NULL;
}

static bool admit(kiln_context *ctx, kiln_reel *reel, const kiln_image *image)
{
    if (reel->added == reel->options.frame_count)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "the reel is full, or an earlier frame failed");
    if (reel->added == 0) {
        reel->width = image->width;
        reel->height = image->height;
    }
    return kiln_image_check(ctx, image) &&
           ((image->width == reel->width && image->height == reel->height) ||
            kiln_fail(ctx, KILN_ERR_ARGUMENT, "frame %d is %dx%d; it must be %dx%d like the first",
                      reel->added, image->width, image->height, reel->width, reel->height));
}

/* Metering each frame would make the animation flicker. */
static uint8_t *expose(kiln_context *ctx, kiln_reel *reel, const kiln_image *image)
{
    const kiln_display_options *options = &reel->options.display;
    if (reel->typical_radiance == 0 && image->typical_radiance > 0) {
        reel->typical_radiance = image->typical_radiance;
        return kiln_image_expose(ctx, image, options);
    }
    const kiln_display display = kiln_display_for(options, reel->typical_radiance);
    return kiln_image_bytes(ctx, image, &display);
}

bool kiln_reel_write(kiln_context *ctx, kiln_reel *reel, const kiln_image *image)
{
    if (!admit(ctx, reel, image))
        return false;
    uint8_t *bytes = kiln_stage(ctx, "writing", 1) ? expose(ctx, reel, image) : NULL;
    const kiln_still frame = {reel->added++, image->width, image->height, bytes};
    const bool is_last = reel->added == reel->options.frame_count;
    bool ok = bytes != NULL;
    for (const stream *on = reel->streams; ok && on < reel->streams + reel->stream_count; on++)
        ok = on->writer->add(ctx, on->state, &frame) &&
             (!is_last || on->writer->finish(ctx, on->state));
    kiln_free(bytes);
    if (!ok)
        reel->added = reel->options.frame_count;
    return ok;
}

void kiln_reel_destroy(kiln_reel *reel)
{
    if (!reel)
        return;
    for (size_t i = reel->stream_count; i-- > 0;) {
        reel->streams[i].writer->close(reel->streams[i].state);
        kiln_free(reel->streams[i].state);
    }
    kiln_free(reel->streams);
    kiln_free(reel);
}
