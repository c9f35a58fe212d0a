/* A field is gathered light as a smooth function of position and normal. Each cell holds a linear
 * model, fitted over its neighbours; a point blends the models around it. Neighbours are found
 * along the surface, so light never passes a wall or a crease. */
#pragma once

#include "light/estimate/gather.h"

typedef struct {
    kiln_rgb value;
    kiln_rgb slope[2]; /* per unit of length along the cell's tangent and bitangent */
    kiln_rgb tilt[2];  /* per radian that the normal leans toward them */
} kiln_linear_light;

typedef struct {
    kiln_clusters cells;
    kiln_buckets neighbours;
    size_t band_count;
    kiln_gathered *gathered; /* per cell and band */
    float *variance;         /* per cell, of the sum of its bands */
    uint32_t *ray_counts;
    kiln_linear_light *models; /* per cell and band */
    float *noise;              /* per cell: the relative noise of one ray, around there */
} kiln_field;

/* Makes the cells, with room for what is gathered on them. Free the field after failure too. */
bool kiln_field_open(kiln_context *ctx, const kiln_world *world, const kiln_mesh *mesh,
                     const float *sizes, kiln_field *field);
void kiln_field_free(kiln_field *field);

/* Fits the models, over as many cells as bring the noise down to `noise` (irradiance + `dim`). */
bool kiln_field_fit(kiln_context *ctx, kiln_field *field, double noise, double dim);

/* The irradiance of each band at a point of a cell. */
void kiln_field_at(const kiln_field *field, uint32_t cell, kiln_vec3 position, kiln_vec3 normal,
                   kiln_rgb *bands);

/* A cell's irradiance over all bands and channels: as gathered, and as fitted at its centre. */
float kiln_field_gathered(const kiln_field *field, size_t cell);
float kiln_field_brightness(const kiln_field *field, size_t cell);
