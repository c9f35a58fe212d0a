/* What the pixels of a drawn viewport show. */
#pragma once

#include "tracer/preview/viewport.h"

typedef struct {
    kiln_rgb color;  /* for the lamps to light; with a zero normal, as it is to be seen */
    float normal[3]; /* smooth, on the side that is seen */
} kiln_preview_surface;

/* Fills in one for each pixel. Baked light, lamps and the sky need no lighting. */
bool kiln_preview_surfaces_find(kiln_context *ctx, const kiln_viewport *view,
                                kiln_preview_surface *surfaces);

static inline kiln_vec3 kiln_preview_normal(const kiln_preview_surface *surface)
{
    return (kiln_vec3){surface->normal[0], surface->normal[1], surface->normal[2]};
}
