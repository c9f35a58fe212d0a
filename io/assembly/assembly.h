/* What the steps from a description to a scene share. */
#pragma once

#include "io/files/finder.h"
#include "scene/scene.h"

/* A mesh in its own coordinates: a file, or a tessellated unit shape. */
typedef struct {
    kiln_scene *content;
    uint32_t *materials; /* the scene's number for each of its own, once a face has used it */
    size_t material_count;
    const char *stem; /* what an object of it is called if it has no name */
    bool has_parts;   /* its faces have more than one name */
    bool is_used;
} kiln_source_mesh;

/* An object, or a rectangle lamp. */
typedef struct {
    const kiln_object *object; /* NULL for a lamp */
    const kiln_light *lamp;
    int line;
    uint32_t source;
    kiln_primitive primitive;
    kiln_affine matrix;
    uint32_t original; /* the piece that it is an instance of, or KILN_NONE */
    uint32_t number;   /* of its placed shape, or of the material that covers an instance */
} kiln_piece;

typedef struct {
    kiln_context *ctx;
    const kiln_description *description;
    const kiln_scene_options *options;
    kiln_scene *scene;
    kiln_finder finder;
    kiln_name_set files;       /* the value of a texture's is its number */
    kiln_name_set source_keys; /* numbered like the sources */
    kiln_source_mesh *sources;
    size_t piece_count;
    kiln_piece *pieces;
    kiln_name_set digests; /* what material specs amount to; the value is the scene's material */
    kiln_name_set material_names, names;
    uint32_t *spec_materials; /* per material spec, and one more for none */
    uint32_t *materials;      /* of the piece in hand, per material of its source */
} kiln_assembly;

#define kiln_assembly_fail(job, line, format, ...)                                                 \
    kiln_fail((job)->ctx, KILN_ERR_INPUT, "%s:%d: " format, (job)->description->path, line,        \
              __VA_ARGS__)

bool kiln_assembly_find(kiln_assembly *job, int line, const char *name, char path[KILN_PATH_SIZE]);

/* The same for a texture. One that is not allowed gets a warning, and an empty path. */
bool kiln_assembly_find_texture(kiln_assembly *job, int line, const char *name,
                                char path[KILN_PATH_SIZE]);

/* Gives the piece the source called `key`. *fresh is its empty content if it is new, else NULL. */
bool kiln_assembly_source(kiln_assembly *job, const char *key, const char *stem, kiln_piece *piece,
                          kiln_scene **fresh);

/* The same for a mesh file. `spellings` remembers the source of each path as it was written. */
bool kiln_assembly_mesh(kiln_assembly *job, kiln_name_set *spellings, kiln_piece *piece);

/* Adds the lamps of the pieces that are glTF files, and the brightest of their suns. */
bool kiln_assembly_add_mesh_lights(kiln_assembly *job);

/* Gives each piece its source, primitive and matrix. */
bool kiln_assembly_gather(kiln_assembly *job);

/* Fills job->materials for the piece, and adds to the scene those that are new. */
bool kiln_assembly_dress(kiln_assembly *job, const kiln_piece *piece);
