/* Stratified, cosine-weighted sampling of a receiver's hemisphere.
 *
 * The hemisphere is cut into bins of equal form factor, strung along a Hilbert curve. Rays are
 * spaced evenly along the curve, so that any number of them is stratified and neighbours in order
 * are neighbours in direction. Path guiding stretches the bins where the light is expected. */
#pragma once

#include "base/sampler.h"
#include "light/light_sampler.h"

/* One shading point, or the whole area of a cluster. */
typedef struct {
    kiln_frame frame;         /* about its mean normal */
    kiln_shading_point point; /* of a cluster, only the position: its centre */
    const kiln_mesh *mesh;    /* NULL for a shading point */
    const kiln_spot *spots;   /* if not NULL, `sides` index these, and light is taken at them */
    const uint32_t *sides;
    const double *area_ends;
    size_t side_count;
} kiln_receiver;

kiln_receiver kiln_receiver_at(const kiln_shading_point *point);
kiln_receiver kiln_receiver_over(const kiln_mesh *mesh, const kiln_clusters *clusters,
                                 size_t index);

/* A point that is uniform over the receiver, by three uniform numbers. */
kiln_shading_point kiln_receiver_point(const kiln_world *world, const kiln_receiver *receiver,
                                       const double u[3]);
kiln_receiver_bounds kiln_receiver_bounds_of(const kiln_world *world,
                                             const kiln_receiver *receiver);

/* A guiding distribution: the pdf of each bin, by row and column. It is positive everywhere, and
 * need not be normalised. */
typedef struct {
    float pdf[KILN_BINS_ACROSS][KILN_BINS_ACROSS];
} kiln_guide;

/* The fractional column and row of the bin for a unit direction with these parts along the
 * receiver's tangent and bitangent. It is the inverse of kiln_sample_disc, with atan(t) 4 / pi
 * taken as t (1.347 - 0.347 |t|). */
static inline kiln_uv kiln_bin_of(float x, float y)
{
    const bool wide = fabsf(x) > fabsf(y);
    const float major = wide ? x : y, minor = wide ? y : x;
    const float radius = copysignf(sqrtf(major * major + minor * minor), major);
    const float t = minor / (major == 0 ? 1 : major);
    const float across = radius * t * (1.347f - 0.347f * fabsf(t));
    const float half = KILN_BINS_ACROSS / 2.0f;
    return (kiln_uv){half * (1 + (wide ? radius : across)), half * (1 + (wide ? across : radius))};
}

/* Where on the receiver a ray starts. */
typedef struct {
    kiln_vec3 position, geometric_normal;
    kiln_frame frame; /* the receiver's; with no guide, turned to the normal here */
} kiln_hemisphere_origin;

typedef struct {
    const kiln_world *world;
    const kiln_receiver *receiver;
    const kiln_guide *guide;
    bool smooth;
    bool is_paired; /* for the caller to set: each two rays share a direction, but not an origin */
    size_t count, drawn;
    kiln_sobol for_origins, for_directions;
    double step;    /* between rays, along the cumulative pdf */
    int bin;        /* the place along the curve */
    double bin_end; /* the pdf summed up to and including that bin */
    kiln_hemisphere_origin origins[KILN_RAY_BATCH];
} kiln_hemisphere_sampler;

typedef struct {
    kiln_vec3 local; /* the direction in the frame of the normal at the ray's origin */
    float weight;    /* the ray's share of the form factor; together they make about 1 */
} kiln_hemisphere_sample;

/* Prepares `count` rays, about shading normals or geometric ones. `guide` may be NULL. */
void kiln_hemisphere_open(const kiln_world *world, const kiln_receiver *receiver,
                          const kiln_guide *guide, bool smooth, size_t count, uint64_t seed,
                          kiln_hemisphere_sampler *hemisphere);

/* Casts the next KILN_RAY_BATCH rays at most, and returns how many. */
size_t kiln_hemisphere_cast(kiln_hemisphere_sampler *hemisphere, kiln_ray *rays,
                            kiln_hemisphere_sample *samples, kiln_hit *hits);
