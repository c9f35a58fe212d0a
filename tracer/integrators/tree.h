/* The tree of mirrored and refracted rays. */
#pragma once

#include "tracer/walk.h"

/* Goes on from a polished surface: both ways while both matter, else one at random. */
void kiln_tree_grow(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface);
