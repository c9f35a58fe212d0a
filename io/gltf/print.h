/* A print is a picture as it looks under one strength of light, as an image file. */
#pragma once

#include "io/gltf/picture.h"
#include "kiln/display.h"

typedef struct {
    const kiln_picture *picture; /* NULL if no triangle uses this print */
    bool is_toned;               /* if not, the print is the picture as it is */
    kiln_tonemap tonemap;
    kiln_rgb gain, lift; /* a texel t is printed as min(1, lift * tone(gain * t)) */
    const uint8_t *file;
    size_t file_size;
    uint8_t *encoded; /* owns `file`, unless that is the texture's own */
} kiln_print;

kiln_rgb kiln_print_color(const kiln_print *print, kiln_rgb texel);

/* Sets `file`, a PNG or a JPEG. Safe inside a parallel loop. */
bool kiln_print_encode(kiln_context *ctx, kiln_print *print);
