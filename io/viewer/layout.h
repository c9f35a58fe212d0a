/* Sorts a solution's triangles into the parts of a page. */
#pragma once

#include "io/viewer/parts.h"
#include "scene/motion.h"

/* What moves gets both sides, since it may turn either to the eye, and so does a sheet of glass.
 * Free the layout after failure too. */
bool kiln_viewer_layout_make(kiln_context *ctx, const kiln_solution *solution,
                             const kiln_disguise *disguise, kiln_sides sides,
                             const kiln_motion *motion, kiln_viewer_layout *layout);
void kiln_viewer_layout_free(kiln_viewer_layout *layout);

static inline kiln_rgb kiln_spot_color(const kiln_solution *solution, kiln_spot spot)
{
    const kiln_element *element = &solution->mesh.elements[spot.side / 2];
    return kiln_vertex_color(solution->scene, kiln_face_material(solution->scene, element->face),
                             element->face, kiln_interpolate_uv(element->at, spot.at));
}
