/* Each adds its fields to the payload's JSON and its bytes to the end. page/model.js reads them in
 * this order, and its types say what the fields mean. */
#pragma once

#include "io/viewer/layout.h"
#include "io/viewer/payload.h"

void kiln_viewer_add_geometry(kiln_payload *payload, const kiln_viewer_layout *layout);
void kiln_viewer_add_parts(kiln_payload *payload, const kiln_viewer_layout *layout,
                           const kiln_motion *motion);
void kiln_viewer_add_labels(kiln_payload *payload, const kiln_viewer_layout *layout);
void kiln_viewer_add_light(kiln_payload *payload, const kiln_viewer_layout *layout, kiln_pass pass);
void kiln_viewer_add_colors(kiln_payload *payload, const kiln_viewer_layout *layout);
void kiln_viewer_add_sky(kiln_payload *payload, const kiln_solution *solution);
void kiln_viewer_add_materials(kiln_payload *payload, const kiln_viewer_layout *layout);
