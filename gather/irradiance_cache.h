/* An irradiance cache with gradients (Ward and Heckbert, 1992) holds gathered light as a smooth
 * function of position and normal. A record is a cluster of surfels with a linear model, fitted to
 * its neighbours by local regression; a point blends the models around it. Neighbours are found
 * along the surface, so light never passes a wall or a crease. */
#pragma once

#include "light/estimate/gather.h"

typedef struct {
    kiln_rgb value;
    kiln_rgb translation_gradient[2]; /* per length along the record's tangent and bitangent */
    kiln_rgb rotation_gradient[2];    /* per radian that the normal leans toward them */
} kiln_irradiance_model;

typedef struct {
    kiln_clusters records;
    kiln_buckets neighbours;
    size_t band_count;
    kiln_gathered *gathered; /* per record and band */
    float *variance;         /* per record, of the sum of its bands */
    uint32_t *ray_counts;
    float *error_floors; /* per record: an irradiance, for the caller to set */
    float *bending;      /* per record: how much the light may change within it, likewise */
    kiln_irradiance_model *models; /* per record and band */
    float *noise;                  /* per record: the relative noise of one ray, around there */
    float *fitted_variance;        /* per record, of the sum of its models */
} kiln_irradiance_cache;

/* Makes the records, as flat as a model needs, and then room for what is gathered on them. Free the
 * cache after failure too. */
bool kiln_irradiance_cache_open(kiln_context *ctx, const kiln_surfels *surfels,
                                kiln_cluster_options options, size_t group_count,
                                kiln_irradiance_cache *cache);
bool kiln_irradiance_cache_prepare(kiln_context *ctx, const kiln_surfels *surfels,
                                   kiln_irradiance_cache *cache);
void kiln_irradiance_cache_free(kiln_irradiance_cache *cache);

/* Fits the models, over as many records as bring the noise down to the share `noise` of the
 * irradiance plus the error floor. The kernel is then made `widening` times as wide. */
bool kiln_irradiance_cache_fit(kiln_context *ctx, kiln_irradiance_cache *cache, double noise,
                               double widening);

/* Frees what only gathering and fitting need. The records keep their shapes and `of_side`. */
void kiln_irradiance_cache_trim(kiln_irradiance_cache *cache);

/* The irradiance of each band at a point of a record. `gradients` may be NULL; it takes the
 * rotational gradient of each, as light/estimate/directed.h has it. Returns the variance of the
 * bands' sum. */
float kiln_irradiance_cache_gradients_at(const kiln_irradiance_cache *cache, uint32_t record,
                                         kiln_vec3 position, kiln_vec3 normal, kiln_rgb *bands,
                                         kiln_rgb *gradients);

static inline float kiln_irradiance_cache_at(const kiln_irradiance_cache *cache, uint32_t record,
                                             kiln_vec3 position, kiln_vec3 normal, kiln_rgb *bands)
{
    return kiln_irradiance_cache_gradients_at(cache, record, position, normal, bands, NULL);
}

/* A record's irradiance over all bands and channels: as gathered, and as fitted at its centre. */
float kiln_record_gathered(const kiln_irradiance_cache *cache, size_t record);
float kiln_record_fitted(const kiln_irradiance_cache *cache, size_t record);
