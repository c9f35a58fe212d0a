#include "solver/transport/patch_list.h"

#include "base/memory.h"

bool kiln_patch_list_make(kiln_context *ctx, const kiln_clusters *clusters, const kiln_mesh *mesh,
                          kiln_vec3 origin, kiln_patch_list *list)
{
    const uint32_t *first = clusters->members.first;
    if (!KILN_NEW(ctx, list->patches, clusters->count) ||
        !KILN_NEW(ctx, list->corners, 9 * (size_t)first[clusters->count]))
        return false;
    for (size_t i = 0; i < clusters->count; i++) {
        kiln_patch *patch = &list->patches[i];
        *patch = (kiln_patch){.area = clusters->shapes[i].area,
                              .triangle_count = first[i + 1] - first[i],
                              .corners = list->corners + 9 * (size_t)first[i]};
        kiln_vec3_store(kiln_add(origin, clusters->shapes[i].centre), patch->centre);
        kiln_vec3_store(clusters->shapes[i].normal, patch->normal);
    }
    for (size_t i = 0; i < first[clusters->count]; i++) {
        const uint32_t side = clusters->members.items[i];
        kiln_vec3 corners[3];
        kiln_element_corners(mesh, side / 2, corners);
        for (size_t k = 0; k < 3; k++)
            kiln_vec3_store(kiln_add(origin, corners[side % 2 ? 2 - k : k]),
                            list->corners + 9 * i + 3 * k);
    }
    return true;
}
