/* The unit normal of the side that is seen, as a colour. */
#include "tracer/walk.h"

static void meet(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    const kiln_vec3 normal = surface->site.normal;
    kiln_walk_add(walk, branch,
                  (kiln_rgb){(float)(normal.x + 1) / 2, (float)(normal.y + 1) / 2,
                             (float)(normal.z + 1) / 2});
}

const kiln_tracing kiln_tracing_normals = {.meet = meet, .is_data = true};
