/* Turns a document's embedded colour images into WebP, where that is smaller. Normals, roughness
 * and other data are kept as they are, since a lossy WebP mixes its channels. */
#include "base/memory.h"
#include "base/parallel.h"
#include "io/gltf/constants.h"
#include "io/gltf/packing.h"
#include "io/image/image_read.h"
#include "io/image/webp_write.h"

#include <string.h>

enum { AS_COLOR = 1, AS_DATA = 2, AS_SHARP_TEXELS = 4, AS_ATLAS = 8 };
enum { LARGEST_LOSSLESS = 256 * 256 };

/* A lightmap is magnified, and its errors show as seams between the charts. It is known by having
 * no mipmaps. */
enum { QUALITY = 82, ATLAS_QUALITY = 96 };

typedef struct {
    cJSON *json;
    kiln_packed_view *view; /* may be NULL */
    unsigned uses;
} image;

typedef struct {
    kiln_packing *packing;
    size_t image_count, texture_count, sampler_count;
    image *images;
    uint8_t *texture_uses, *sampler_uses;
} converter;

static cJSON *first_of(const kiln_packing *packing, const char *key, size_t *count)
{
    const cJSON *list = kiln_packing_member(packing->json->root, key);
    *count = (size_t)cJSON_GetArraySize(list);
    return list ? list->child : NULL;
}

/* A reference to a texture is an object with an index. */
static void find_references(const converter *job, const cJSON *item)
{
    for (; item; item = item->next) {
        const size_t texture =
            kiln_packing_whole(kiln_packing_member(item, "index"), job->texture_count);
        if (texture < job->texture_count && item->string)
            job->texture_uses[texture] |= strcmp(item->string, "baseColorTexture") == 0 ||
                                                  strcmp(item->string, "emissiveTexture") == 0
                                              ? AS_COLOR
                                              : AS_DATA;
        find_references(job, item->child);
    }
}

/* NULL if it has none. */
static image *source_of(const converter *job, const cJSON *texture)
{
    const size_t i = kiln_packing_whole(kiln_packing_member(texture, "source"), job->image_count);
    return i < job->image_count ? &job->images[i] : NULL;
}

static bool find_uses(converter *job)
{
    const kiln_packing *packing = job->packing;
    cJSON *item = first_of(packing, "images", &job->image_count);
    const cJSON *texture = first_of(packing, "textures", &job->texture_count);
    const cJSON *sampler = first_of(packing, "samplers", &job->sampler_count);
    if (!KILN_NEW(packing->ctx, job->images, job->image_count) ||
        !KILN_NEW(packing->ctx, job->texture_uses, job->texture_count) ||
        !KILN_NEW(packing->ctx, job->sampler_uses, job->sampler_count + 1))
        return false;
    for (size_t i = 0; item; item = item->next, i++) {
        const size_t view =
            kiln_packing_whole(kiln_packing_member(item, "bufferView"), packing->view_count);
        const bool is_own = view < packing->view_count && packing->views[view].users == 1;
        job->images[i] = (image){item, is_own ? &packing->views[view] : NULL, 0};
    }
    for (size_t i = 0; sampler; sampler = sampler->next, i++)
        if (cJSON_GetNumberValue(kiln_packing_member(sampler, "magFilter")) == KILN_GL_NEAREST)
            job->sampler_uses[i] = AS_SHARP_TEXELS;
        else if (cJSON_GetNumberValue(kiln_packing_member(sampler, "minFilter")) == KILN_GL_LINEAR)
            job->sampler_uses[i] = AS_ATLAS;
    find_references(job, first_of(packing, "materials", &(size_t){0}));
    for (size_t i = 0; texture; texture = texture->next, i++) {
        image *source = source_of(job, texture);
        const size_t filter =
            kiln_packing_whole(kiln_packing_member(texture, "sampler"), job->sampler_count);
        if (source) /* beside an extension, the source is the fallback, and must stay one */
            source->uses |= job->texture_uses[i] | job->sampler_uses[filter] |
                            (kiln_packing_member(texture, "extensions") ? AS_DATA : 0);
    }
    return true;
}

static void convert(kiln_context *ctx, const image *source)
{
    kiln_packed_view *view = source->view;
    kiln_texture_level level = {0};
    kiln_bytes file = {0};
    const char *problem;
    if (kiln_image_decode(ctx, view->bytes, view->size, &level, &problem) && !problem &&
        level.width <= KILN_MAX_WEBP_SIDE && level.height <= KILN_MAX_WEBP_SIDE) {
        const bool is_lossless =
            source->uses & AS_SHARP_TEXELS || level.width * level.height <= LARGEST_LOSSLESS;
        const int quality = source->uses & AS_ATLAS ? ATLAS_QUALITY : QUALITY;
        if (kiln_webp_encode(ctx, &level, is_lossless ? 0 : quality, &file) &&
            file.size < view->size) {
            kiln_packing_replace(view, file.data, file.size);
            file.data = NULL;
        }
    }
    kiln_free(file.data);
    kiln_free(level.rgba);
}

static void convert_block(void *user, size_t begin, size_t end)
{
    const converter *job = user;
    for (const image *source = job->images + begin; source < job->images + end; source++)
        if (source->view && (source->uses & (AS_COLOR | AS_DATA)) == AS_COLOR)
            convert(job->packing->ctx, source);
}

static bool is_converted(const image *source)
{
    return source && source->view && source->view->own;
}

static void refer_to_webp(const converter *job)
{
    kiln_packing *packing = job->packing;
    for (const image *source = job->images; source < job->images + job->image_count; source++)
        if (is_converted(source)) {
            cJSON_DeleteItemFromObjectCaseSensitive(source->json, "mimeType");
            kiln_json_text(packing->json, source->json, "mimeType", "image/webp");
        }
    for (cJSON *texture = first_of(packing, "textures", &(size_t){0}); texture;
         texture = texture->next) {
        const image *source = source_of(job, texture);
        if (!is_converted(source))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(texture, "source");
        kiln_json_number(packing->json, kiln_packing_require(packing, texture, "EXT_texture_webp"),
                         "source", (double)(source - job->images));
    }
}

bool kiln_packing_shrink_images(kiln_packing *packing)
{
    converter job = {.packing = packing};
    const bool ok = find_uses(&job) &&
                    kiln_parallel_aside(packing->ctx, job.image_count, 1, convert_block, &job);
    if (ok)
        refer_to_webp(&job);
    kiln_free(job.sampler_uses);
    kiln_free(job.texture_uses);
    kiln_free(job.images);
    return ok;
}
