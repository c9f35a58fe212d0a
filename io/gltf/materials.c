#include "io/gltf/document.h"

#include "base/memory.h"

#include <string.h>

enum { LINEAR = 9729, LINEAR_MIPMAP_LINEAR = 9987, REPEAT = 10497, CLAMP_TO_EDGE = 33071 };

/* Adds the samplers up to `last`, in the order of their enum. */
static void add_samplers(kiln_gltf *gltf, kiln_gltf_sampler last)
{
    for (uint32_t kind = gltf->counts[KILN_GLTF_SAMPLERS]; kind <= last; kind++) {
        const int wrap = kind == KILN_GLTF_REPEAT ? REPEAT : CLAMP_TO_EDGE;
        cJSON *sampler = kiln_gltf_add(gltf, KILN_GLTF_SAMPLERS);
        kiln_json_number(&gltf->json, sampler, "magFilter", LINEAR);
        kiln_json_number(&gltf->json, sampler, "minFilter",
                         kind == KILN_GLTF_ATLAS ? LINEAR : LINEAR_MIPMAP_LINEAR);
        kiln_json_number(&gltf->json, sampler, "wrapS", wrap);
        kiln_json_number(&gltf->json, sampler, "wrapT", wrap);
    }
}

/* An image's name is its file's, without the folders, which are the author's own business. */
static const char *image_name(const kiln_texture *texture)
{
    const char *name = texture->name ? texture->name : "";
    for (const char *at; (at = strpbrk(name, "/\\"));)
        name = at + 1;
    return name;
}

bool kiln_gltf_add_texture(kiln_gltf *gltf, const char *name, const uint8_t *file, size_t size,
                           kiln_gltf_sampler sampler)
{
    kiln_json *json = &gltf->json;
    uint8_t *bytes = kiln_gltf_add_view(gltf, size, 0);
    if (!bytes)
        return false;
    memcpy(bytes, file, size);
    cJSON *image = kiln_gltf_add(gltf, KILN_GLTF_IMAGES);
    kiln_json_text(json, image, "name", name);
    kiln_json_text(json, image, "mimeType", file[0] == 0x89 ? "image/png" : "image/jpeg");
    kiln_json_number(json, image, "bufferView", kiln_gltf_last(gltf, KILN_GLTF_VIEWS));
    add_samplers(gltf, sampler);
    cJSON *texture = kiln_gltf_add(gltf, KILN_GLTF_TEXTURES);
    kiln_json_number(json, texture, "source", kiln_gltf_last(gltf, KILN_GLTF_IMAGES));
    kiln_json_number(json, texture, "sampler", sampler);
    return true;
}

bool kiln_gltf_add_exposed(kiln_gltf *gltf, const kiln_exposed_texture *exposed)
{
    const kiln_map *map = &exposed->merged->map;
    return kiln_gltf_add_texture(gltf, image_name(map->texture), exposed->file, exposed->file_size,
                                 map->clamp ? KILN_GLTF_CLAMP : KILN_GLTF_REPEAT);
}

static bool is_transformed(const kiln_map *map)
{
    return map->scale.u != 1 || map->scale.v != 1 || map->offset.u != 0 || map->offset.v != 0;
}

/* glTF's v runs downward: 1 - (s v + o) = s (1 - v) + (1 - s - o). */
static void add_transform(kiln_json *json, cJSON *texture, const kiln_map *map)
{
    cJSON *transform = kiln_json_object(json, kiln_json_object(json, texture, "extensions"),
                                        "KHR_texture_transform");
    kiln_json_numbers(json, transform, "scale", (double[]){map->scale.u, map->scale.v}, 2);
    kiln_json_numbers(json, transform, "offset",
                      (double[]){map->offset.u, 1.0 - map->scale.v - map->offset.v}, 2);
}

bool kiln_gltf_refer(kiln_json *json, cJSON *owner, const char *key, uint32_t texture,
                     const kiln_map *map)
{
    cJSON *reference = kiln_json_object(json, owner, key);
    kiln_json_number(json, reference, "index", texture);
    if (is_transformed(map))
        add_transform(json, reference, map);
    return is_transformed(map);
}

static cJSON *add_material(kiln_gltf *gltf, const kiln_material *material, bool has_texture)
{
    kiln_json *json = &gltf->json;
    cJSON *object = kiln_gltf_add(gltf, KILN_GLTF_MATERIALS);
    kiln_json_text(json, object, "name", material->name ? material->name : "default");
    kiln_json_object(json, kiln_json_object(json, object, "extensions"), "KHR_materials_unlit");
    cJSON *pbr = kiln_json_object(json, object, "pbrMetallicRoughness");
    kiln_json_number(json, pbr, "metallicFactor", 0);
    if (kiln_export_coverage(material) < 1) {
        kiln_json_text(json, object, "alphaMode", "BLEND");
        kiln_json_numbers(json, pbr, "baseColorFactor",
                          (double[]){1, 1, 1, kiln_export_coverage(material)}, 4);
    } else if (has_texture && material->opacity_map.texture) {
        kiln_json_text(json, object, "alphaMode", "MASK");
    }
    return pbr;
}

static void add_variants(kiln_gltf *gltf, const kiln_variants *variants, const uint32_t *texture_of,
                         uint32_t *of_variant)
{
    kiln_json *json = &gltf->json;
    bool transforms = false;
    for (uint32_t variant = 0; variant < variants->variant_count; variant++)
        of_variant[variant] = KILN_NONE;
    for (size_t t = 0; t < variants->job->mesh->triangle_count; t++) {
        const uint32_t variant = variants->of_triangle[t];
        if (of_variant[variant] != KILN_NONE)
            continue;
        const kiln_exposed_texture *exposed = kiln_variant_texture(variants, variant);
        cJSON *pbr = add_material(gltf, kiln_variant_material(variants, variant), exposed != NULL);
        of_variant[variant] = kiln_gltf_last(gltf, KILN_GLTF_MATERIALS);
        if (exposed)
            transforms |=
                kiln_gltf_refer(json, pbr, "baseColorTexture",
                                texture_of[exposed - variants->exposures], &exposed->merged->map);
    }
    cJSON *used = kiln_json_array(json, json->root, "extensionsUsed");
    kiln_json_text(json, used, NULL, "KHR_materials_unlit");
    if (transforms)
        kiln_json_text(json, used, NULL, "KHR_texture_transform");
}

bool kiln_gltf_add_materials(kiln_gltf *gltf, const kiln_variants *variants, uint32_t *of_variant)
{
    const size_t exposure_count = KILN_EXPOSURES * variants->texture_count;
    uint32_t *texture_of;
    bool added = KILN_NEW(gltf->ctx, texture_of, exposure_count);
    for (size_t i = 0; added && i < exposure_count; i++) {
        texture_of[i] = gltf->counts[KILN_GLTF_TEXTURES];
        added =
            !variants->exposures[i].merged || kiln_gltf_add_exposed(gltf, &variants->exposures[i]);
    }
    if (added)
        add_variants(gltf, variants, texture_of, of_variant);
    kiln_free(texture_of);
    return added;
}
