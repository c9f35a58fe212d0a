/* How the instances of an animated scene file move over one loop of `t`. */
#pragma once

#include "scene/scene.h"

typedef struct {
    size_t frame_count; /* 0 if nothing moves */
    bool *moves;        /* per instance */
    /* At instance * frame_count + frame: from where the instance was baked to where it is then, in
     * the input's coordinates. */
    kiln_affine *matrices;
} kiln_motion;

static inline bool kiln_motion_moves(const kiln_motion *motion, size_t instance)
{
    return motion->frame_count && motion->moves[instance];
}
