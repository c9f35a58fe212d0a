/* Where the frames of an animation go. */
#pragma once

#include "io/files/output.h"
#include "kiln/animation.h"

typedef struct {
    int index, width, height;
    const uint8_t *bytes; /* sRGB, three per pixel */
} kiln_still;

typedef struct {
    size_t state_size;
    /* Takes a zeroed state, which `close` takes after failure too, and options with their defaults
     * filled in, which outlive it. */
    bool (*open)(kiln_context *ctx, void *state, const char *path, const kiln_reel_options *options,
                 kiln_outputs *outputs);
    bool (*add)(kiln_context *ctx, void *state, const kiln_still *frame);
    bool (*finish)(kiln_context *ctx, void *state);
    void (*close)(void *state);
} kiln_frame_writer;

extern const kiln_frame_writer kiln_frame_writer_folder, kiln_frame_writer_movie;
