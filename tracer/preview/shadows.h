/* Three ways to find the pixels that a lamp does not reach. */
#pragma once

#include "tracer/preview/lamps.h"
#include "tracer/preview/viewport.h"

typedef struct {
    size_t state_size;
    /* Takes a zeroed state, which `close` takes after failure too. It then serves any lamp, and any
     * view of the same draw list and size. */
    bool (*open)(kiln_context *ctx, void *state, const kiln_viewport *view);
    /* `shares` holds the lamp's light in each pixel of a drawn view, and 0 where there is no
     * surface. This lowers it in the shadows. */
    bool (*cast)(kiln_context *ctx, void *state, const kiln_viewport *view,
                 const kiln_preview_lamp *lamp, float *shares);
    void (*close)(void *state);
    unsigned planes; /* that the view's z-buffer needs besides its items */
} kiln_shadowing;

extern const kiln_shadowing kiln_shadows_planar, kiln_shadows_map, kiln_shadows_volume;
