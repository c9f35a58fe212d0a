/* Instances share a mesh, and so its UVs. Each mesh is unwrapped by itself into a rectangle, and
 * each instance gets a tile of that shape in the atlas. */
#pragma once

#include "mesh/atlas/atlas.h"

/* A UV of the mesh, times `scale` plus `offset`, is one of the page. */
typedef struct {
    uint32_t page; /* KILN_NONE if the instance has no tile */
    double scale[2], offset[2];
    kiln_uv *uvs; /* per corner of the mesh, with its first instance; else NULL */
} kiln_tile;

typedef struct {
    size_t count;
    kiln_tile *tiles;
    bool keeps_uvs; /* they are the mesh's own */
} kiln_tiling;

void kiln_tiling_free(kiln_tiling *tiling);

typedef struct {
    kiln_atlas_request request; /* its density is for the tiling to set */
    kiln_atlas atlas;           /* with corners from 0 to 1, and no pages; for the caller to free */
    int extent[2];              /* the texels that it was unwrapped for */
    double area, demand;        /* that needs texels: its own, and the mean of its instances' */
    size_t instance_count;
} kiln_tiled_mesh;

typedef struct {
    uint32_t mesh;  /* or KILN_NONE */
    uint32_t group; /* consecutive instances of one group get one page */
    double demand;  /* its area, times the share of the full number of texels that it needs */
} kiln_tiled_instance;

typedef struct {
    size_t mesh_count;
    kiln_tiled_mesh *meshes;
    const kiln_tiled_instance *instances; /* per tile */
    int size;
    double density; /* as in kiln_atlas_request; it becomes the one that was reached */
    size_t page_count;
} kiln_tiling_job;

/* Unwraps the meshes and places the tiles, which the caller has made. */
bool kiln_tiling_arrange(kiln_context *ctx, kiln_tiling_job *job, kiln_tiling *tiling);
