/* The writers of picture files. */
#pragma once

#include "io/output.h"
#include "kiln/render.h"
#include "scene/display.h"

typedef struct {
    const kiln_image *image;
    const uint8_t *bytes; /* from kiln_image_bytes, for the formats that are not linear */
} kiln_image_job;

typedef struct {
    const char *extension;
    bool is_linear;
    bool (*write)(kiln_context *ctx, const kiln_image_job *job, kiln_output *file);
} kiln_image_format;

/* By the extension; NULL, with a message, if it is none that Kiln writes. */
const kiln_image_format *kiln_image_format_of(kiln_context *ctx, const char *path);
