/* Three ways to find the pixels that a lamp does not reach. */
#pragma once

#include "tracer/preview/lamps.h"
#include "tracer/preview/viewport.h"

typedef struct {
    /* Sets *state, which `close` takes after failure too. It serves any lamp, and any view of
     * this size. */
    bool (*open)(kiln_context *ctx, const kiln_draw_list *list, int width, int height,
                 void **state);
    /* `shares` holds the lamp's light in each pixel of a drawn view, and 0 where there is no
     * surface. This lowers it in the shadows. */
    bool (*cast)(kiln_context *ctx, void *state, const kiln_viewport *view,
                 const kiln_preview_lamp *lamp, float *shares);
    void (*close)(void *state);
    unsigned planes; /* that the view's z-buffer needs besides its items */
} kiln_shadowing;

extern const kiln_shadowing kiln_shadows_planar, kiln_shadows_map, kiln_shadows_volume;
