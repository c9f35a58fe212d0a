/* An atlas gives the sides of a mesh their places in square pages of texels. Sides lie flat in
 * charts, and each chart owns all the texels that bilinear filtering reads for it. */
#pragma once

#include "base/sort.h"
#include "mesh/adjacency.h"

#define KILN_SHARPEST_CREASE                                                                       \
    0.94 /* the cosine of the angle across an edge that counts as smooth                           \
          */

enum { KILN_ATLAS_MOST_PAGES = 256, KILN_ATLAS_MOST_TEXELS = 1 << 28 };

typedef struct {
    const kiln_model *model;
    const kiln_mesh *mesh;
    const uint32_t *adjacency, *nodes; /* as mesh/adjacency.h and mesh/nodes.h give them */
    const uint32_t *kinds; /* per side: a chart is of one kind; KILN_NONE leaves the side out */
    /* Per side. A chart gets fewer texels for its area if its mean is under 1. */
    const float *needs;
    int size;       /* of a page */
    double density; /* texels per unit of length; 0: as many as fit on one page */
    /* At 3 * face + corner, with v downward: those to adopt in place of the model's; or NULL. */
    const kiln_uv *own_uvs;
} kiln_atlas_request;

typedef struct {
    int size;
    size_t page_count, chart_count;
    double density;     /* of the charts that got all of it */
    uint32_t *chart_of; /* per side, or KILN_NONE */
    kiln_buckets sides; /* of each chart */
    kiln_uv *corners;   /* at 3 * side + corner, in texels from the page's top left corner */
    uint32_t *page_of;  /* per chart */
    uint32_t *owners;   /* per texel, in rows, page after page: a chart or KILN_NONE */
} kiln_atlas;

void kiln_atlas_free(kiln_atlas *atlas);

/* Gives each of `side_count` sides the place of the one that `sources` names, which is itself or
 * its other side; or none, for KILN_NONE. Nothing moves, and charts that are left empty go. */
bool kiln_atlas_keep(kiln_context *ctx, const uint32_t *sources, size_t side_count,
                     kiln_atlas *atlas);

static inline size_t kiln_atlas_most_pages(int size)
{
    return (size_t)kiln_min(KILN_ATLAS_MOST_PAGES, KILN_ATLAS_MOST_TEXELS / ((double)size * size));
}

/* The share of the full number of texels that a need earns. A vast ground needs little anywhere,
 * but that adds up, so the smallest needs earn still less. */
static inline double kiln_texel_share(double need)
{
    return kiln_min(kiln_min(need, 10 * need * need), 1);
}

/* The factor that the user has set on a side's density. */
static inline double kiln_side_texel_scale(const kiln_atlas_request *request, size_t side)
{
    return kiln_texel_scale(
        kiln_face_controls(request->model, request->mesh->elements[side / 2].face));
}

static inline size_t kiln_atlas_page_texels(const kiln_atlas *atlas)
{
    return (size_t)atlas->size * (size_t)atlas->size;
}

/* Whether light may be blended across two linked edges: they are no crease, or a very slight one.
 */
bool kiln_edge_is_smooth(const kiln_mesh *mesh, const uint32_t *nodes, uint32_t side_half,
                         uint32_t other);
