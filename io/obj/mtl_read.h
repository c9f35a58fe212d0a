/* The statements of MTL files, as written. What they mean is decided in mtl_meaning.c. */
#pragma once

#include "base/name_set.h"
#include "base/tally.h"
#include "scene/material.h"

#define KILN_MAX_MTL_BYTES ((size_t)256 << 20)

typedef enum { KILN_KD, KILN_KS, KILN_TF, KILN_KE, KILN_KA, KILN_MTL_COLORS } kiln_mtl_color;

typedef enum {
    KILN_D,
    KILN_TR,
    KILN_ILLUM,
    KILN_NS,
    KILN_NI,
    KILN_PR,
    KILN_PM,
    KILN_MTL_SCALARS
} kiln_mtl_scalar;

typedef enum {
    KILN_MAP_KD,
    KILN_MAP_KE,
    KILN_MAP_D,
    KILN_MAP_BUMP,
    KILN_MAP_NORM,
    KILN_MAP_PR,
    KILN_MAP_PM,
    KILN_MTL_MAPS
} kiln_mtl_slot;

typedef struct {
    char *file; /* NULL if there is no map */
    size_t line;
    kiln_map map;   /* its texture is NULL until it has been loaded */
    int channel;    /* from -imfchan; -1 if that names none */
    float strength; /* from -bm */
} kiln_mtl_map;

typedef struct {
    const char *name, *path;
    size_t line;
    bool by_blender, by_cinema_4d;
    bool has_color[KILN_MTL_COLORS], has_scalar[KILN_MTL_SCALARS];
    kiln_rgb colors[KILN_MTL_COLORS];
    float scalars[KILN_MTL_SCALARS];
    kiln_mtl_map maps[KILN_MTL_MAPS];
} kiln_mtl_entry;

/* The definitions that faces may use, from any number of files. All zeros is an empty one. */
typedef struct {
    kiln_name_set names; /* numbered like the entries */
    kiln_name_set keys;  /* of the wanted names; the value is the first entry with that key */
    kiln_mtl_entry *entries;
    kiln_tally repeated, skipped, capped;
    kiln_tally unused_maps;
    char unused_keywords[160]; /* of those maps, each once and after a blank */
} kiln_mtl_library;

void kiln_mtl_entry_free(kiln_mtl_entry *entry);
void kiln_mtl_library_free(kiln_mtl_library *library);

/* Call this for each used material before reading. The definitions of others are passed over. */
bool kiln_mtl_want(kiln_context *ctx, kiln_mtl_library *library, const char *name);

/* `path` must outlive the library. The first definition of a name stands. */
bool kiln_mtl_read(kiln_context *ctx, const char *path, kiln_mtl_library *library);

/* The definition of `name`, else of another spelling of it, else NULL. */
kiln_mtl_entry *kiln_mtl_find(const kiln_mtl_library *library, const char *name);
