/* Writes small glTF files. Their JSON is given with single quotes in place of double ones. */
#pragma once

#include "tests/support/loading.h"

typedef struct {
    workspace *space;
    uint8_t binary[1 << 15];
    size_t size;
    char views[4096], accessors[4096];
    int view_count, accessor_count;
} gltf_text;

/* Each returns the index of what it adds. `members` go into the object, each after a comma. */
int gltf_add_view(gltf_text *text, const void *bytes, size_t size, const char *members);
int gltf_add_accessor(gltf_text *text, const char *format, ...) KILN_PRINTF(2)
    __attribute__((nonnull));
int gltf_add_array(gltf_text *text, const char *type, int component_type, int count,
                   const void *bytes, size_t size, const char *members);

#define gltf_add_floats(text, type, count, ...)                                                    \
    gltf_add_array(text, type, 5126, count, (float[]){__VA_ARGS__},                                \
                   sizeof((float[]){__VA_ARGS__}), "")

/* Starts a file with the unit square in the plane z = 0, facing +Z, and an image upright on it. Its
 * accessors are 0 to 3, as these members of a primitive name them. */
gltf_text gltf_with_square(workspace *space);
#define SQUARE_ATTRIBUTES "'POSITION':0,'NORMAL':1,'TEXCOORD_0':2"
#define SQUARE "'attributes':{" SQUARE_ATTRIBUTES "},'indices':3"
#define SQUARE_MESH "'meshes':[{'primitives':[{" SQUARE "}]}]"

/* Writes a .glb, or a .gltf with a.bin, whose root has the `members` too. Returns its path. */
const char *gltf_write(const gltf_text *text, const char *name, const char *members);

/* Writes a.glb and loads it, or fails the test. The caller frees the scene. */
kiln_scene *gltf_load(const gltf_text *text, const char *members,
                      const kiln_scene_options *options);

/* The square in the given material. Texture i is the file `i.png`; `sampler` serves them all. */
kiln_scene *gltf_load_material(workspace *space, const char *material, const char *sampler,
                               const kiln_scene_options *options);

/* Writes a file with a little of everything, and its images. Returns its path. */
const char *gltf_write_medley(workspace *space, const char *name);
