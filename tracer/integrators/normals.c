/* The unit normal of the side that is seen, as a colour. */
#include "tracer/wavefront/wavefront.h"

static void shade(kiln_wavefront *wave, const kiln_path_state *path, const kiln_surface *surface)
{
    const kiln_vec3 normal = surface->point.normal;
    kiln_wavefront_add(wave, path,
                       (kiln_rgb){(float)(normal.x + 1) / 2, (float)(normal.y + 1) / 2,
                                  (float)(normal.z + 1) / 2});
}

const kiln_integrator kiln_integrator_normals = {.shade = shade, .is_data = true};
