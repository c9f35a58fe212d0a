/* What a picture is made from. */
#pragma once

#include "gather/grid.h"
#include "light/world.h"
#include "scene/camera.h"
#include "solution/solution.h"
#include "tracer/hyper/space.h"

struct kiln_renderer {
    kiln_world world;              /* on the solution's mesh if there is one */
    const kiln_solution *solution; /* may be NULL */
    kiln_rgb sky_ambient;          /* of the sky, over all directions */
    const kiln_grid_light *pixels; /* the light that was gathered for one picture; may be NULL */
    size_t image_width;            /* of that picture */
    kiln_space *space;             /* of a 4-D scene, whose world holds only the scene; else NULL */
};
