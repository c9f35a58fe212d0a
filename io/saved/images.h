/* The images that a saved solution stores: only those on its mesh, and with no metadata. */
#pragma once

#include "io/files/input.h"
#include "solution/solution.h"

typedef struct {
    kiln_scene *scene; /* the solution's, less the other textures */
    kiln_bytes *pngs;  /* for each texture that has no file of its own */
    kiln_bytes panorama;
} kiln_saved_images;

/* Free them after failure too. */
bool kiln_saved_images_make(kiln_context *ctx, const kiln_solution *solution,
                            kiln_saved_images *images);
void kiln_saved_images_free(kiln_saved_images *images);
