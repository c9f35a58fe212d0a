/* All the light of the sun, the lamps and the sky, found in two ways: by rays aimed at them, and by
 * scattered rays that happen on them. The power heuristic (Veach, 1997) weighs the two. */
#pragma once

#include "tracer/walk.h"

/* Chooses the lamps for a surface, in walk->lamps. */
void kiln_walk_look(kiln_walk *walk, const kiln_surface *surface);

/* A direction toward a source. */
typedef struct {
    kiln_vec3 direction;
    double distance, density; /* per solid angle */
    kiln_rgb light;           /* radiance / density */
} kiln_sighting;

enum { KILN_MOST_SIGHTINGS = 3 };

/* Draws one toward each kind of source, after kiln_walk_look. Of the sky, only the excess is
 * aimed at. */
size_t kiln_sources_sight(const kiln_walk *walk, const kiln_branch *branch, const kiln_site *site,
                          kiln_sighting sightings[KILN_MOST_SIGHTINGS]);

/* Adds its light times `reflected`, the BRDF times the cosine, unless it is shadowed. */
void kiln_sighting_add(kiln_walk *walk, const kiln_branch *branch, const kiln_site *site,
                       const kiln_sighting *sight, kiln_rgb reflected);

/* The part of a surface's reflection that aimed rays are to light, and the probabilities with which
 * its scattered ray, if it has one, is drawn from each term. */
typedef struct {
    kiln_rgb albedo, gloss;
    const kiln_lobe *lobe; /* NULL if there is no gloss */
    double diffuse_odds, gloss_odds;
} kiln_reflection;

/* The BRDF times the cosine, and the density of scattering that way. */
kiln_rgb kiln_reflection_toward(const kiln_reflection *reflection, kiln_vec3 normal,
                                kiln_vec3 direction, double *density);

/* Sights the sources, and adds the share of their light that falls to aimed rays. */
void kiln_sources_aim(kiln_walk *walk, const kiln_branch *branch, const kiln_site *site,
                      const kiln_reflection *reflection);

/* What a branch finds on the front of a lamp, and when it escapes. */
kiln_rgb kiln_lamp_met(const kiln_walk *walk, const kiln_branch *branch,
                       const kiln_surface *surface);
kiln_rgb kiln_sky_met(const kiln_walk *walk, const kiln_branch *branch);
