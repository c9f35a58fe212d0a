/* Aimed light that mirrors and glass have bent. No shadow ray finds it, so it is carried forward
 * from the sources. Each photon starts where a beam meets a specular face, and so none is spent on
 * the rest of the scene. The glow needs no photons: a gather follows it through any turns. */
#pragma once

#include "light/estimate/direct.h"
#include "mesh/refine/cluster.h"

typedef struct {
    uint32_t side; /* of the world's mesh */
    kiln_uv at;
    kiln_rgb power; /* irradiance about the smooth normal, times area */
    uint32_t set;
} kiln_photon;

/* One straight stretch of a photon's way, after its first bend. */
typedef struct {
    kiln_ray ray;       /* it reaches to the next surface */
    kiln_rgb power;     /* with the broad share of a lamp still in it */
    double length;      /* from the source to the ray's origin */
    uint32_t lamp_face; /* KILN_NONE from the sun and the sky */
} kiln_flight;

/* A volley is what one source sends by way of one patch: volley = patch * KILN_SOURCE_COUNT +
 * source.
 */
typedef struct {
    size_t count;
    kiln_photon *items; /* where they landed, volley by volley */
    uint32_t *shot;     /* per volley */
    size_t *first;      /* per volley, and one more: its first item */
    /* If not NULL, it is shown every flight, on any thread, and no photon lands. */
    void (*watch)(void *watcher, const kiln_flight *flight);
    void *watcher;
} kiln_photons;

/* Shoots as many for each volley as `photons->shot` says, and fills in the rest. It sets `shot` to
 * 0 where the patch is not specular or the source cannot light it. Free the photons after failure
 * too.
 */
bool kiln_photons_shoot(kiln_context *ctx, const kiln_world *world, const kiln_clusters *patches,
                        uint64_t seed, kiln_photons *photons);
void kiln_photons_free(kiln_photons *photons);
