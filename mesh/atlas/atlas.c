#include "mesh/atlas/atlas.h"

#include "base/memory.h"

void kiln_atlas_free(kiln_atlas *atlas)
{
    kiln_free(atlas->owners);
    kiln_free(atlas->page_of);
    kiln_free(atlas->corners);
    kiln_buckets_free(&atlas->sides);
    kiln_free(atlas->chart_of);
    *atlas = (kiln_atlas){0};
}

bool kiln_edge_is_smooth(const kiln_mesh *mesh, const uint32_t *nodes, uint32_t side_half,
                         uint32_t other)
{
    return (nodes[side_half] == nodes[kiln_corner_across(mesh, side_half, other, 0)] &&
            nodes[kiln_half_after(side_half, 1)] ==
                nodes[kiln_corner_across(mesh, side_half, other, 1)]) ||
           kiln_dot(kiln_side_normal(mesh, side_half / 3), kiln_side_normal(mesh, other / 3)) >
               KILN_SHARPEST_CREASE;
}
