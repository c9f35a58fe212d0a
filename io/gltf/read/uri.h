/* Reads what a URI names: the data within it, or a file in a folder that the asset may use. Nothing
 * is ever fetched. */
#pragma once

#include "io/files/finder.h"
#include "io/gltf/read/asset.h"

/* Where an asset's files are looked for, and which have been read. */
typedef struct {
    const kiln_asset *asset;
    const kiln_scene_options *options;
    kiln_finder finder;
    kiln_name_set files; /* the asset's own first */
} kiln_gltf_origin;

typedef struct {
    kiln_bytes bytes;          /* for the caller to free; its data is NULL if there is a problem */
    char path[KILN_PATH_SIZE]; /* empty unless they came from a file */
    char problem[KILN_MESSAGE_SIZE];
    bool lies_outside; /* that is the problem */
} kiln_gltf_resource;

/* Returns false only when the call must end. */
bool kiln_gltf_uri_read(kiln_gltf_origin *origin, const char *uri, size_t limit,
                        kiln_gltf_resource *resource);
