/* Where the frames of an animation go. */
#pragma once

#include "io/files/output.h"
#include "kiln/animation.h"

typedef struct {
    int index, width, height;
    const uint8_t *bytes; /* sRGB, three per pixel */
} kiln_still;

typedef struct {
    /* Takes options with their defaults filled in, which outlive it. Sets *state, which `close`
     * takes after failure too. */
    bool (*open)(kiln_context *ctx, const char *path, const kiln_reel_options *options,
                 kiln_outputs *outputs, void **state);
    bool (*add)(kiln_context *ctx, void *state, const kiln_still *frame);
    bool (*finish)(kiln_context *ctx, void *state);
    void (*close)(void *state);
} kiln_frame_writer;

extern const kiln_frame_writer kiln_frame_writer_folder, kiln_frame_writer_mp4,
    kiln_frame_writer_gif;
