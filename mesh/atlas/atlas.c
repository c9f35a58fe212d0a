#include "mesh/atlas/atlas.h"

#include "base/memory.h"

#include <string.h>

void kiln_atlas_free(kiln_atlas *atlas)
{
    kiln_free(atlas->owners);
    kiln_free(atlas->page_of);
    kiln_free(atlas->corners);
    kiln_buckets_free(&atlas->sides);
    kiln_free(atlas->chart_of);
    *atlas = (kiln_atlas){0};
}

bool kiln_atlas_keep(kiln_context *ctx, const uint32_t *sources, size_t side_count,
                     kiln_atlas *atlas)
{
    uint32_t *chart_of = atlas->chart_of, *renamed = kiln_indices_new(ctx, atlas->chart_count);
    if (!renamed)
        return false;
    for (size_t side = 0; side < side_count; side++)
        if (sources[side] == (side ^ 1)) {
            chart_of[side] = chart_of[side ^ 1];
            memcpy(&atlas->corners[3 * side], &atlas->corners[3 * (side ^ 1)], sizeof(kiln_uv[3]));
        }
    for (size_t side = 0; side < side_count; side++)
        if (sources[side] != KILN_NONE)
            renamed[chart_of[side]] = 0;
    uint32_t count = 0;
    for (size_t chart = 0; chart < atlas->chart_count; chart++)
        if (renamed[chart] != KILN_NONE) {
            atlas->page_of[count] = atlas->page_of[chart];
            renamed[chart] = count++;
        }
    atlas->chart_count = count;
    for (size_t side = 0; side < side_count; side++)
        chart_of[side] = sources[side] == KILN_NONE ? KILN_NONE : renamed[chart_of[side]];
    for (size_t i = 0; i < atlas->page_count * kiln_atlas_page_texels(atlas); i++)
        if (atlas->owners[i] != KILN_NONE)
            atlas->owners[i] = renamed[atlas->owners[i]];
    kiln_free(renamed);
    kiln_buckets_free(&atlas->sides);
    return kiln_buckets_fill(ctx, chart_of, side_count, count, &atlas->sides);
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
