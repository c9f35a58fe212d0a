/* A scene's document, opened again as an asset. */
#pragma once

#include "io/gltf/read/primitive.h"
#include "scene/scene.h"

typedef struct {
    const kiln_scene *scene;
    kiln_asset asset;
    kiln_gltf_store store;
} kiln_kept_asset;

/* It must not move. Close it after failure too. */
bool kiln_kept_open(kiln_context *ctx, const kiln_scene *scene, kiln_kept_asset *kept);
void kiln_kept_close(kiln_kept_asset *kept);

/* The index of the mesh of a placed shape. */
uint32_t kiln_kept_mesh(const kiln_kept_asset *kept, size_t shape);

/* The triangles of `primitive`, whose indices are in range, start at face `first` of the shape. */
typedef bool kiln_primitive_visitor(void *user, kiln_gltf_primitive *primitive, size_t first,
                                    cJSON *copy);

/* Visits the primitives of a shape's mesh that have triangles, each with its counterpart in `copy`,
 * which is a copy of the mesh or NULL. */
bool kiln_kept_visit(kiln_kept_asset *kept, size_t shape, cJSON *copy,
                     kiln_primitive_visitor *visit, void *user);

typedef struct {
    char text[32];
} kiln_set_name;

kiln_set_name kiln_uv_set_name(size_t set);

/* The least and the most UV sets that a primitive with triangles has, in a shape's mesh. */
void kiln_kept_count_sets(const kiln_kept_asset *kept, size_t shape, size_t *least, size_t *most);

/* The set that --lightmap-uv keep takes. */
size_t kiln_kept_own_set(const kiln_kept_asset *kept, size_t shape);

/* Those UVs at 3 * face + corner, with v downward, and not a number where there are none. The
 * caller frees them. */
kiln_uv *kiln_kept_own_uvs(kiln_context *ctx, const kiln_scene *scene);
