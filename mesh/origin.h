/* Floats are finest about zero, so a model's origin belongs where its detail is. */
#pragma once

#include "mesh/model.h"

/* Moves the origin to the centre of the faces' bounds, or to the detail if that lies far from the
 * centre, as a house may on its terrain. Sets the bounds and the tolerance. */
void kiln_model_recentre(kiln_model *model);

/* Sets the tolerance from the faces and the bounds. */
void kiln_model_find_tolerance(kiln_model *model);
