/* From a scene or a solution to an image: checks the options, frames the camera, and runs the
 * method. */
#pragma once

#include "tracer/wavefront/renderer.h"

/* `solution` is NULL, or one of this scene. Close the renderer after failure too. */
bool kiln_renderer_open(kiln_context *ctx, const kiln_scene *scene, const kiln_solution *solution,
                        kiln_renderer *renderer);
void kiln_renderer_close(kiln_renderer *renderer);

static inline bool kiln_method_reads_solution(kiln_method method)
{
    return method == KILN_METHOD_RADIOSITY || method == KILN_METHOD_IRRADIANCE ||
           method == KILN_METHOD_PATCHES;
}

/* Checks the options, and fills in their defaults but for the camera's. */
bool kiln_render_complete(kiln_context *ctx, kiln_render_options *options);

/* The same with the camera's too. If it `orbits`, an eye that is chosen suits a whole turn. */
bool kiln_render_choose_camera(kiln_context *ctx, const kiln_renderer *renderer, bool orbits,
                               kiln_render_options *options);

/* For the caller to free; NULL on failure. */
kiln_image *kiln_render_image(kiln_context *ctx, const kiln_renderer *renderer,
                              kiln_render_options options);

/* Frames the camera as a render of the default size would, and meters a rough image unless
 * `typical_radiance` is NULL. */
bool kiln_render_meter(kiln_context *ctx, const kiln_solution *solution, kiln_camera *camera,
                       double *typical_radiance);
