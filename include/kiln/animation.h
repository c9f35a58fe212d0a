/* Animation: a camera that turns about the subject, and a reel that takes pictures frame by frame.
 */
#pragma once

#include "kiln/render.h"

enum { KILN_MAX_FRAMES = 10000, KILN_MAX_SHEET_SHRINK = 64 };

typedef struct {
    kiln_camera camera; /* at the start */
    double axis[3];     /* the scene's up; it runs through the target */
} kiln_turntable;

/* Frames the subject as kiln_render_frame does, but an eye that Kiln chooses suits the whole turn:
 * it stands back to keep the subject in view or, within a room, clear of the walls. */
kiln_status kiln_turntable_plan(kiln_context *ctx, const kiln_renderer *renderer,
                                const kiln_render_options *options, kiln_turntable *turntable);

/* The camera after a share of a full turn, counter-clockwise from above. */
kiln_camera kiln_turntable_camera(const kiln_turntable *turntable, double turns);

/* Whether two scenes from one scene file differ in nothing but their cameras, so that one solution
 * and one renderer serve both. */
bool kiln_scenes_match(const kiln_scene *first, const kiln_scene *second);

typedef struct kiln_reel kiln_reel;

/* All zeros but the count are the defaults. */
typedef struct {
    int frame_count;
    double rate;       /* frames a second, from 0.1 to 240; 0: half the count, within 4 and 24 */
    int sheet_columns; /* of the contact sheet; 0: four */
    int sheet_shrink;  /* it shows the frames this many times smaller; 0: two */
    kiln_display_options display; /* automatic exposure is set once, by the first lit frame */
} kiln_reel_options;

/* A path that ends in .mp4 or .gif is a movie, which the program `ffmpeg` encodes as a child of
 * this process. Any other is a folder, made if need be, for frame00.png and on, the contact sheet
 * spin.png, and index.html. All files join `outputs`, for the caller to commit once the last frame
 * is added. The caller frees *out with kiln_reel_free; on failure it is NULL. */
kiln_status kiln_reel_open(kiln_context *ctx, const char *const *paths, size_t path_count,
                           const kiln_reel_options *options, kiln_outputs *outputs,
                           kiln_reel **out);

/* All frames have one size. The last one completes the files. */
kiln_status kiln_reel_add(kiln_context *ctx, kiln_reel *reel, const kiln_image *image);

/* Stops any encoder that still runs. A new folder that is left empty goes when `outputs` is freed.
 */
void kiln_reel_free(kiln_reel *reel);
