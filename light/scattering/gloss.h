/* Glossy reflection: a GGX lobe, scaled so that it returns all the light that it is given
 * (Turquin, 2019). Its colour is the caller's matter. Directions point away from the surface. */
#pragma once

#include "base/vec.h"

enum { KILN_GLOSS_STEPS = 32 };

/* What single scattering returns, by roughness and by the square root of the viewing cosine. */
typedef struct {
    float kept[KILN_GLOSS_STEPS][KILN_GLOSS_STEPS];
} kiln_gloss_table;

void kiln_gloss_table_fill(kiln_gloss_table *table);

/* The lobe that one viewer sees. */
typedef struct {
    kiln_frame frame;
    kiln_vec3 viewer; /* in the frame */
    double width;     /* GGX's alpha */
    double gain;
} kiln_lobe;

kiln_lobe kiln_lobe_for(const kiln_gloss_table *table, float roughness, kiln_vec3 normal,
                        kiln_vec3 viewer);

/* The BRDF times the cosine, for light from `direction`; and the density with which
 * kiln_lobe_draw gives that direction. */
double kiln_lobe_value(const kiln_lobe *lobe, kiln_vec3 direction, double *density);

/* A direction by two uniform numbers. It may lie under the horizon, where the value is 0. */
kiln_vec3 kiln_lobe_draw(const kiln_lobe *lobe, double u, double v);
