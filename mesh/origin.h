/* Floats are finest about zero, so a model's origin belongs where its detail is. */
#pragma once

#include "mesh/model.h"

/* Moves the origin to the centre of the faces' bounds, or to the detail if that lies far from the
 * centre, as a house may on its terrain. Then measures the model. */
void kiln_model_recentre(kiln_model *model);

/* Sets the tolerance and the inner bounds from the faces and the bounds. */
void kiln_model_measure(kiln_model *model);

/* A stray face reaches far beyond all others, and yet fills next to nothing of the view from them:
 * a needle to a vertex that an exporter has misplaced, or a speck that was left behind. */
static inline bool kiln_face_is_stray(const kiln_model *model, size_t face)
{
    return !kiln_box_holds(model->inner_bounds, kiln_faces_bounds(model, face, 1));
}

/* Names the farthest vertex of the stray faces, if there are any. */
void kiln_warn_of_strays(kiln_context *ctx, const kiln_model *model);
