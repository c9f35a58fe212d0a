#pragma once

#include "scene/motion.h"

/* Runs the scene's file again for each frame, if it has one that reads `t`. Free the motion after
 * failure too. */
bool kiln_motion_read(kiln_context *ctx, const kiln_scene *scene, kiln_motion *motion);
void kiln_motion_free(kiln_motion *motion);
