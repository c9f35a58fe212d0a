/* A 4-D scene has no faces. It keeps its description, for the tracer in tracer/hyper/. */
#pragma once

#include "scene/scene.h"

/* Moves a 4-D description into an empty scene. */
bool kiln_hyper_adopt(kiln_context *ctx, kiln_description *description,
                      const kiln_scene_options *options, kiln_scene *scene);
