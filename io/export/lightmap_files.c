#include "io/export/lightmap_files.h"

#include "base/memory.h"
#include "io/files/path.h"

#include <stdio.h>

char *kiln_page_path(kiln_context *ctx, const char *mesh_path, size_t page, const char *extension)
{
    char ending[64];
    if (page == 0)
        snprintf(ending, sizeof ending, "-lightmap%s", extension);
    else
        snprintf(ending, sizeof ending, "-lightmap-%zu%s", page + 1, extension);
    return kiln_path_with_ending(ctx, mesh_path, ending);
}

char *kiln_obj_library_path(kiln_context *ctx, const char *path)
{
    return kiln_path_with_ending(ctx, path, ".mtl");
}

uint32_t *kiln_page_variants(kiln_context *ctx, const kiln_export_job *job, bool tells_lamps)
{
    uint32_t *variants;
    if (!KILN_NEW(ctx, variants, job->mesh->triangle_count))
        return NULL;
    for (size_t t = 0; t < job->mesh->triangle_count; t++) {
        const kiln_lit_triangle *triangle = &job->mesh->triangles[t];
        const size_t first = job->lightmap->page_of[t] * job->scene->material_count;
        variants[t] = 2 * (uint32_t)(first + triangle->material) + (tells_lamps && triangle->emits);
    }
    return variants;
}

void kiln_page_variant_name(const kiln_export_job *job, uint32_t variant,
                            char name[KILN_MESSAGE_SIZE])
{
    const kiln_page_variant parts = kiln_page_variant_at(job, variant);
    const char *own = job->scene->materials[parts.material].name;
    const int length = snprintf(name, KILN_MESSAGE_SIZE, "%.900s", own && *own ? own : "default");
    if (parts.page > 0)
        snprintf(name + length, KILN_MESSAGE_SIZE - length, " (page %u)", parts.page + 1);
}
