/* A material's references to textures, with their samplers and transforms. */
#pragma once

#include "io/gltf/read/reader.h"

typedef struct {
    bool is_named;  /* the material has such a map, though its image may be lost */
    uint32_t image; /* or KILN_NONE */
    kiln_gltf_layout layout;
    kiln_map map; /* with no texture yet */
} kiln_gltf_map;

/* Reads the texture info under `key`, if there is one. A failure stays in the context. */
kiln_gltf_map kiln_gltf_map_read(const kiln_asset *asset, const cJSON *owner, const char *key);

/* Finds the map's layout among the material's first `most`, or adds it there. Returns false if
 * there is no room. */
bool kiln_gltf_map_lay_out(kiln_gltf_map *map, kiln_gltf_material *material, int most);
