#include "io/export/lightmap_files.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/files/path.h"
#include "io/image/image_write.h"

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

typedef struct {
    kiln_context *ctx;
    const uint8_t *texels;
    int size, channels;
    kiln_bytes *files;
} encode_job;

static void encode_pages(void *user, size_t begin, size_t end)
{
    const encode_job *job = user;
    const size_t page_bytes = (size_t)job->size * (size_t)job->size * (size_t)job->channels;
    for (size_t page = begin; page < end; page++) {
        const kiln_texels texels = {job->size, job->size, job->channels,
                                    job->texels + page * page_bytes};
        kiln_texels_encode(job->ctx, texels, 0, &job->files[page]);
    }
}

bool kiln_pages_encode(kiln_context *ctx, const uint8_t *texels, int size, int channels,
                       size_t count, kiln_bytes *files)
{
    return kiln_parallel_for(ctx, count, 1, encode_pages,
                             &(encode_job){ctx, texels, size, channels, files});
}
