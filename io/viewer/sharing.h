/* A bake refines each instance for its own light. For instances to share one set of vertices, the
 * light of each is read again at the vertices of another. */
#pragma once

#include "io/viewer/parts.h"

typedef struct {
    size_t begin, end;
} kiln_part_range;

/* Adds parts for `instance`, which shows `sides`, on the vertices of the parts of another instance
 * of its source. If those cannot hold its light, it adds nothing and leaves *shared false. */
bool kiln_viewer_layout_share(kiln_context *ctx, kiln_viewer_layout *layout, kiln_part_range lender,
                              uint32_t instance, const uint32_t *sides, size_t side_count,
                              bool *shared);
