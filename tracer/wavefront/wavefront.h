/* A wavefront (Laine, Karras and Aila, 2013) follows a batch of camera paths to their ends. Rays
 * wait in queues so that they can be cast together. An integrator only says what happens at one
 * surface. */
#pragma once

#include "base/sampler.h"
#include "light/light_sampler.h"
#include "light/scattering/bsdf.h"
#include "light/specular.h"
#include "tracer/wavefront/renderer.h"

/* The uses of a pixel sample. */
enum {
    KILN_USE_PIXEL,
    KILN_USE_LENS,
    KILN_USE_CHOICE, /* of a BSDF lobe, and for Russian roulette */
    KILN_USE_SCATTER,
    KILN_USE_LIGHTS /* and onward, one for each kiln_source, and one for lamps that are bounce only
                     */
};

/* Light that BSDF sampling finds could also have been found by light sampling from the same point.
 * This is what MIS needs to weigh the two against each other. */
typedef struct {
    double pdf;    /* of the BSDF sample; 0 if no light sample could come this way */
    double length; /* from that point to the ray's origin, across panes */
    kiln_receiver_bounds bounds;
    bool has_branch; /* the path also branched there, to the secondary lamps of a solution */
} kiln_mis_state;

/* The rough lobes of a BSDF. The light that comes by the first of them on a path is noisy, so it is
 * kept apart for the filter. */
typedef enum { KILN_LOBE_NONE, KILN_LOBE_DIFFUSE, KILN_LOBE_GLOSSY } kiln_lobe;
enum { KILN_ROUGH_LOBES = 2 };

/* What one camera sample finds at the first rough surface, be that behind mirrors and glass. All
 * are sums over its paths, weighted by their throughput. */
typedef struct {
    kiln_rgb radiance[KILN_ROUGH_LOBES], reflectance[KILN_ROUGH_LOBES]; /* at lobe - 1 */
    kiln_vec3 position, normal;
    float weight;
} kiln_first_surface;

typedef struct {
    kiln_ray ray;
    kiln_pixel_sample sample;
    kiln_rgb throughput; /* what the radiance along the ray is worth to the pixel */
    float eta_scale;     /* the part of the throughput that comes of being in another medium */
    uint32_t pixel;      /* of the image */
    uint16_t slot;       /* in the batch */
    uint16_t depth;
    float width, spread; /* of the pixel's cone: at the origin, and its growth with distance */
    float blur;          /* the summed alphas of the glossy lobes on the way */
    bool is_diffused;    /* it has been scattered by a diffuse term */
    kiln_lobe first_lobe;
    kiln_media media;
    kiln_mis_state mis;
} kiln_path_state;

/* Where a path ends. */
typedef struct {
    kiln_hit hit;
    kiln_shading_point point; /* with the bump in its normal */
    const kiln_material *material;
    kiln_uv uv;
    float width, uv_width; /* of the pixel's cone here */
    kiln_rgb albedo;
    kiln_rgb gloss; /* the reflectance of a highlight or a rough metal, as seen along the ray */
    float roughness;
    bool is_polished;       /* a smooth mirror, or glass */
    kiln_rgb transmittance; /* of a shade */
} kiln_surface;

/* A light cut, narrowed to the points of a few pixels. */
typedef struct {
    kiln_receiver_bounds bounds;
    size_t point_count;
    uint32_t points[KILN_MOST_CUT_NODES]; /* nodes of the point lamps that matter there */
    kiln_light_sampler others;
} kiln_close_lamps;

typedef struct kiln_wavefront kiln_wavefront;

typedef struct {
    void (*shade)(kiln_wavefront *wave, const kiln_path_state *path, const kiln_surface *surface);
    /* Whether the integrator must be unbiased. If not, textures and the sun's glints are filtered
     * over the pixel's cone. */
    bool is_exact;
    bool is_data; /* lamps and the sky add nothing */
} kiln_integrator;

extern const kiln_integrator kiln_integrator_radiosity, kiln_integrator_path,
    kiln_integrator_whitted, kiln_integrator_normals, kiln_integrator_irradiance,
    kiln_integrator_patches;

enum { KILN_MOST_PATHS = 8 * KILN_RAY_BATCH };

struct kiln_wavefront {
    const kiln_renderer *renderer;
    const kiln_integrator *integrator;
    kiln_rgb radiance[KILN_RAY_BATCH]; /* per slot */
    bool covered[KILN_RAY_BATCH];      /* the camera ray met a surface */
    size_t endless;                    /* paths that have lost no light in hundreds of bounces */
    kiln_first_surface *firsts;        /* per slot; may be NULL */

    size_t path_count;
    kiln_path_state paths[KILN_MOST_PATHS];

    size_t shadow_count;
    kiln_light_sample shadow_rays[KILN_RAY_BATCH];
    uint16_t shadow_slots[KILN_RAY_BATCH];
    kiln_lobe shadow_lobes[KILN_RAY_BATCH];

    kiln_receiver_bounds bounds; /* neighbouring points share one light cut */
    kiln_light_sampler lamps;
    kiln_close_lamps close;
};

static inline void kiln_wavefront_credit(kiln_wavefront *wave, size_t slot, kiln_lobe first_lobe,
                                         kiln_rgb radiance)
{
    wave->radiance[slot] = kiln_rgb_add(wave->radiance[slot], radiance);
    if (wave->firsts && first_lobe != KILN_LOBE_NONE) {
        kiln_rgb *sum = &wave->firsts[slot].radiance[first_lobe - 1];
        *sum = kiln_rgb_add(*sum, radiance);
    }
}

static inline void kiln_wavefront_add(kiln_wavefront *wave, const kiln_path_state *path,
                                      kiln_rgb radiance)
{
    kiln_wavefront_credit(wave, path->slot, path->first_lobe,
                          kiln_rgb_mul(path->throughput, radiance));
}

/* Adds a light sample times `value`, the BSDF times the cosine, once its shadow ray is traced.
 * `lobe` is the one that it comes by, or none if it is to pass the filter untouched. */
void kiln_wavefront_add_light(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_light_sample *light, kiln_rgb value, kiln_lobe lobe);

/* Traces the shadow rays that are waiting. */
void kiln_wavefront_flush(kiln_wavefront *wave);

/* Whether one surface may still queue all the paths that it can have. */
static inline bool kiln_wavefront_has_room(const kiln_wavefront *wave)
{
    return wave->path_count + KILN_RAY_BATCH + KILN_SPECULAR_LOBES < KILN_MOST_PATHS;
}

/* The largest channel of a path's throughput, without the eta scale. */
static inline float kiln_peak_throughput(const kiln_path_state *path)
{
    return kiln_rgb_peak(path->throughput) / path->eta_scale;
}
