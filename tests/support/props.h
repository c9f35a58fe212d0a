/* Small scenes of squares, boxes and balls, for tests of mirrors, glass and skies. */
#pragma once

#include "light/world.h"
#include "solution/solution.h"
#include "tests/support/loading.h"

#include <stdio.h>

/* The materials are grey (Kd 0.5), white, black, lamp (Ke 100), mirror (Ks 1), brass, satin (a
 * rough mirror), glass (Ni 1.5), green (the same, tinted), film (green with Ni 1) and water
 * (Ni 1.33). */
typedef struct {
    workspace *space;
    FILE *file;
    bool flips; /* the faces that are added next are wound the other way */
    kiln_scene_options options;
    kiln_scene *scene;
    kiln_world world;
    kiln_solution *solution;
} props;

/* Starts props.obj in the workspace. */
props props_open(workspace *space);
void props_close(props *p);

/* Faces u x v. */
void props_square(props *p, const char *material, kiln_vec3 corner, kiln_vec3 u, kiln_vec3 v);
/* Faces up at height y, and reaches `half` along x and z. */
void props_level(props *p, const char *material, double y, double half);
void props_box(props *p, const char *material, kiln_vec3 low, kiln_vec3 high);
/* As obj_ball. */
void props_ball(props *p, const char *material, kiln_vec3 centre, double radius, int rings);

/* Each ends the file and loads the scene, if that has not been done. */
void props_load(props *p);
void props_open_world(props *p);
void props_bake(props *p, const kiln_bake_options *options);

/* The baked irradiance at a point of a surface, on the side of `normal`, as its mean channel. */
double props_irradiance(props *p, kiln_vec3 point, kiln_vec3 normal, unsigned layers);

#define V(x, y, z) ((kiln_vec3){x, y, z})
