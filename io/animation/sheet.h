/* A contact sheet: small copies of the frames in rows. Of a long animation it shows some, evenly
 * spaced. */
#pragma once

#include "io/animation/frame_writer.h"

typedef struct {
    int width, height;
    uint8_t *bytes; /* for the caller to free */
    int shrink, columns, cell_count, cell_width, cell_height;
    int filled;
} kiln_contact_sheet;

/* Takes every frame in order, and a sheet that is zero before the first. */
bool kiln_contact_sheet_add(kiln_context *ctx, kiln_contact_sheet *sheet,
                            const kiln_reel_options *options, const kiln_still *frame);
