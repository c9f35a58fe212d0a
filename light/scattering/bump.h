/* Bump maps and normal maps. */
#pragma once

#include "light/scattering/shading_point.h"

/* The shading point's smooth normal, tilted by its material's map of heights or normals, if any. */
kiln_vec3 kiln_bumped_normal(const kiln_scene *scene, const kiln_shading_point *point);
