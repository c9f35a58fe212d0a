/* Small scenes written as OBJ text, and pictures of them. */
#pragma once

#include "image/image.h"
#include "tests/support/loading.h"

#include <stdio.h>

typedef struct {
    workspace *space;
    FILE *obj; /* open until the scene is loaded */
    kiln_scene *scene;
    kiln_solution *solution;
    kiln_renderer *plain, *solved; /* each made when first needed */
    kiln_image *image;
} studio;

studio studio_open(workspace *space, const char *mtl);
void studio_close(studio *set);

/* A parallelogram about `centre` with the half-sides u and v, which faces u x v. */
void studio_quad(studio *set, const char *material, kiln_vec3 centre, kiln_vec3 u, kiln_vec3 v);
/* A cube that faces outward, or inward for a negative half-side. Bit i of `missing` leaves out the
 * ith of the faces at +X, +Y, +Z, -X, -Y and -Z. */
void studio_cube(studio *set, const char *material, kiln_vec3 centre, double half,
                 unsigned missing);
/* With smooth normals. */
void studio_ball(studio *set, const char *material, kiln_vec3 centre, double radius);

/* NULL `options` gives a black sky. */
void studio_load(studio *set, const kiln_scene_options *options);
const kiln_renderer *studio_renderer(studio *set, kiln_method method);

/* The image is valid until the next call. */
const kiln_image *studio_render(studio *set, const kiln_render_options *options);

kiln_camera camera_at(kiln_vec3 eye, kiln_vec3 target, double fov);
kiln_rgb image_at(const kiln_image *image, int x, int y);
kiln_rgb image_mean(const kiln_image *image);

#define XYZ(x, y, z) ((kiln_vec3){x, y, z})
