/* Surfels are small pieces of surface that are linked to their neighbours: the sides of a mesh, or
 * what the pixels of a picture or the texels of a lightmap show. Clusters are made of them. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    kiln_vec3 centre;
    double area;
    float normal[3]; /* the smooth one, of unit length */
    float spread;    /* the mean squared distance of its points from the centre */
} kiln_surfel;

typedef struct {
    size_t count;
    kiln_surfel *shapes; /* if two-sided, one for each front and the back that follows it */
    bool is_two_sided;
    uint32_t degree;
    uint32_t *links; /* `degree` for each surfel: a neighbour, or KILN_NONE */
} kiln_surfels;

/* The sides of a mesh, linked where no wall parts them. Free them after failure too. */
bool kiln_surfels_of_mesh(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                          kiln_surfels *surfels);
void kiln_surfels_free(kiln_surfels *surfels);

static inline const kiln_surfel *kiln_surfel_shape(const kiln_surfels *surfels, size_t surfel)
{
    return &surfels->shapes[surfel >> surfels->is_two_sided];
}

static inline kiln_vec3 kiln_surfel_normal(const kiln_surfels *surfels, size_t surfel)
{
    const float *normal = kiln_surfel_shape(surfels, surfel)->normal;
    return kiln_scale((kiln_vec3){normal[0], normal[1], normal[2]},
                      (surfel & surfels->is_two_sided) ? -1 : 1);
}

/* The `i`th neighbour, or KILN_NONE. */
static inline uint32_t kiln_surfel_neighbour(const kiln_surfels *surfels, size_t surfel, uint32_t i)
{
    return surfels->links[surfels->degree * surfel + i];
}
