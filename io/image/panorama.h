/* What the header of a panorama's file says. It is included from C++ too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t left, top, width, height;
} kiln_window;

typedef struct {
    kiln_window data;       /* the pixels that are stored */
    kiln_window display;    /* those that span the sky; black where none is stored */
    double primaries[4][2]; /* as image/primaries.h takes them; zeros if none are given */
    double exposure[3];     /* by which red, green and blue were multiplied */
    bool is_stored_upward;  /* an EXR's rows come last first, which does not turn the image */
} kiln_panorama_header;
