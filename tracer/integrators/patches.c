/* The solution's two meshes: each patch in a tint of its own, and the elements' edges as lines. */
#include "tracer/wavefront/wavefront.h"

#define LINE_WIDTH 0.45 /* on each side of an edge, in pixels */

static kiln_rgb tint_of(uint32_t patch)
{
    if (patch == KILN_NONE)
        return kiln_grey(0.75f);
    uint64_t random = patch;
    double channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = 0.5 + 0.5 * kiln_random(&random);
    return kiln_rgb_from(channels);
}

/* How dark the lines make a point. They fade where elements are too small to tell apart. */
static double ink_at(const kiln_mesh *mesh, const kiln_surface *surface, kiln_vec3 direction)
{
    const kiln_uv at = surface->hit.at;
    const double weights[3] = {1 - at.u - at.v, at.u, at.v};
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, surface->hit.side / 2, corners);
    const double seen_area = fabs(kiln_dot(kiln_area_normal(corners), direction));
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 edge = kiln_sub(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        const double height = 2 * seen_area / kiln_length(kiln_cross(edge, direction));
        if (weights[i] * height < LINE_WIDTH * surface->width)
            return kiln_clamp(0.1 * height / surface->width, 0.25, 0.7);
    }
    return 0;
}

static void shade(kiln_wavefront *wave, const kiln_path_state *path, const kiln_surface *surface)
{
    const kiln_solution *solution = wave->renderer->solution;
    const kiln_vec3 direction = path->ray.direction;
    const double facing = 0.7 + 0.3 * fabs(kiln_dot(direction, surface->point.geometric_normal));
    kiln_wavefront_add(
        wave, path,
        kiln_rgb_scale(
            tint_of(solution->patches ? solution->patches[surface->hit.side] : KILN_NONE),
            (float)(facing * (1 - ink_at(&solution->mesh, surface, direction)))));
}

const kiln_integrator kiln_integrator_patches = {.shade = shade, .is_data = true};
