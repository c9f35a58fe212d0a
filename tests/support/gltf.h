/* Reads a GLB file as a viewer would. */
#pragma once

#include "base/color.h"
#include "tests/support/contents.h"

typedef struct {
    char *bytes;
    cJSON *json;
    const uint8_t *buffer;
} gltf_file;

/* Takes over `bytes`. */
gltf_file gltf_open(char *bytes, size_t size);
gltf_file gltf_read(workspace *space, const char *name);
void gltf_close(gltf_file *file);

const uint8_t *gltf_view(const gltf_file *file, int view, size_t *size);

double gltf_accessor_value(const gltf_file *file, int index, int item, int component);

/* One component of one vertex's attribute. */
double gltf_value(const gltf_file *file, const cJSON *primitive, const char *attribute, int vertex,
                  int component);

typedef struct {
    kiln_rgb color;
    float alpha;
    const cJSON *material;
} gltf_sight;

/* What an unlit viewer shows at a point of the plane z = 0, from the nearest texel. */
gltf_sight gltf_look_at(const gltf_file *file, double x, double y);

/* Runs Khronos's validator, if it is installed. */
void assert_valid_gltf(workspace *space, const char *name);
