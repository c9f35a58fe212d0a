/* From linear RGB with other primaries to Kiln's, which are Rec. 709's. */
#pragma once

#include "base/transform.h"

#include <stdbool.h>

/* `xy` has the CIE chromaticities of red, green, blue and white. Returns false if they are Rec.
 * 709's already, or name no colour space. White stays white, unless the values are XYZ. */
bool kiln_primaries_conversion(const double xy[4][2], kiln_affine *matrix);
