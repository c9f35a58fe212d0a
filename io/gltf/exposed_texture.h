/* A merged texture that is pre-exposed for one strength of light, as an image file. */
#pragma once

#include "io/gltf/merged_texture.h"
#include "kiln/display.h"

typedef struct {
    const kiln_merged_texture *merged; /* NULL if no triangle uses this exposure */
    bool is_toned;                     /* if not, the exposure is the merged texture as it is */
    kiln_tonemap tonemap;
    kiln_rgb gain, lift; /* a texel t is stored as min(1, lift * tone(gain * t)) */
    const uint8_t *file;
    size_t file_size;
    uint8_t *encoded; /* owns `file`, unless that is the texture's own */
    uint32_t index;   /* among the document's textures, once it is added */
} kiln_exposed_texture;

kiln_rgb kiln_exposed_texture_color(const kiln_exposed_texture *exposed, kiln_rgb texel);

/* Sets `file`, a PNG or a JPEG. Safe inside a parallel loop. */
bool kiln_exposed_texture_encode(kiln_context *ctx, kiln_exposed_texture *exposed);
