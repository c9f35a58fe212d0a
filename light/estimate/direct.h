/* Direct light, by rays aimed at its sources. It leaves out the glow that a gather finds: the sky
 * without its excess, and the broad share of lamps. */
#pragma once

#include "light/world.h"

typedef enum { KILN_SOURCE_SUN, KILN_SOURCE_LAMPS, KILN_SOURCE_SKY, KILN_SOURCE_COUNT } kiln_source;

/* What one receiver needs in order to aim at one kind of source. */
typedef struct {
    kiln_source source;
    kiln_frame sun;
    kiln_lamp_choice lamps;
    bool with_broad_share; /* for light that will go on, and so has no distance yet */
} kiln_aim;

/* The receiver is bounded as for kiln_lamps_choose. Returns false if the source cannot light it. */
bool kiln_aim_at(const kiln_world *world, kiln_source source, kiln_vec3 centre, double radius,
                 kiln_vec3 normal, double normal_slack, kiln_aim *aim);

/* The site's place on the curved surface that the smooth normals imply (Hanika, 2021), unless
 * another surface lies in between. */
kiln_vec3 kiln_site_lifted(const kiln_world *world, const kiln_site *site);

/* Where a ray starts. A smooth normal can face light that its flat face is turned away from. */
static inline kiln_vec3 kiln_start_toward(const kiln_world *world, const kiln_site *site,
                                          kiln_vec3 direction)
{
    return kiln_dot(direction, site->flat) > 0 ? site->position : kiln_site_lifted(world, site);
}

/* One ray toward a source, and the irradiance that it stands for if nothing is in its way. */
typedef struct {
    kiln_ray ray;
    kiln_rgb irradiance;
    uint32_t set;
    uint32_t lamp_face; /* only from a lamp; KILN_NONE for a point */
    uint32_t start;     /* which of those that it was drawn with */
} kiln_beam;

typedef struct {
    const kiln_site *site;
    double u, v; /* uniform */
} kiln_beam_start;

/* Draws a beam for each of up to KILN_RAY_BATCH starts. Leaves out those that would bring nothing,
 * and returns how many are left. */
size_t kiln_beams_draw(const kiln_world *world, const kiln_aim *aim, const kiln_beam_start *starts,
                       size_t count, kiln_beam *beams);

static inline bool kiln_beam_draw(const kiln_world *world, const kiln_aim *aim,
                                  const kiln_site *site, double u, double v, kiln_beam *beam)
{
    return kiln_beams_draw(world, aim, &(kiln_beam_start){site, u, v}, 1, beam) == 1;
}

/* Dims up to KILN_RAY_BATCH beams by what stands in their way. */
void kiln_beams_shade(const kiln_world *world, kiln_beam *beams, size_t count);

/* Adds the direct irradiance at one site, from `samples` beams to each source, to each set. */
void kiln_direct_at(const kiln_world *world, const kiln_site *site, size_t samples, uint64_t seed,
                    kiln_rgb *irradiance);
