/* The materials of a lightmapped mesh: unlit over the composited pages, or with `light_only` the
 * scene's own, for an engine to light. */
#include "io/gltf/document.h"

#include "base/memory.h"
#include "io/export/lightmap_files.h"
#include "io/files/path.h"

#include <string.h>

typedef struct {
    kiln_merged_texture merged;
    uint32_t texture;
} embedded_texture;

typedef struct {
    kiln_gltf *gltf;
    const kiln_export_job *job;
    const char *path;
    embedded_texture *textures;
    size_t texture_count;
    bool transforms, has_strong_lamps;
} material_writer;

/* Refers to the colour and opacity maps of `inputs` under `key`, if it has any. */
static bool add_map(material_writer *w, const kiln_material *inputs, cJSON *owner, const char *key)
{
    if (!kiln_merged_texture_needed(inputs, false))
        return true;
    kiln_gltf *gltf = w->gltf;
    const kiln_merged_texture plan = kiln_merged_texture_plan(inputs, NULL);
    size_t index = 0;
    while (index < w->texture_count && !kiln_merged_texture_same(&w->textures[index].merged, &plan))
        index++;
    if (index == w->texture_count) {
        if (!KILN_RESERVE(gltf->ctx, w->textures, index + 1))
            return false;
        w->textures[w->texture_count++] =
            (embedded_texture){plan, gltf->counts[KILN_GLTF_TEXTURES]};
        kiln_merged_texture merged = plan;
        kiln_exposed_texture exposed = {.merged = &merged};
        const bool added = kiln_merged_texture_make(gltf->ctx, &merged) &&
                           kiln_exposed_texture_encode(gltf->ctx, &exposed) &&
                           kiln_gltf_add_exposed(gltf, &exposed);
        kiln_free(exposed.encoded);
        kiln_merged_texture_free(&merged);
        if (!added)
            return false;
    }
    w->transforms |=
        kiln_gltf_refer(&gltf->json, owner, key, w->textures[index].texture, &plan.map);
    return true;
}

static bool add_emission(material_writer *w, const kiln_material *material, cJSON *object)
{
    kiln_json *json = &w->gltf->json;
    const kiln_rgb color = material->emission;
    const double strength = kiln_max(kiln_rgb_peak(color), 1);
    kiln_json_numbers(json, object, "emissiveFactor",
                      (double[]){color.r / strength, color.g / strength, color.b / strength}, 3);
    if (strength > 1) {
        cJSON *extension = kiln_json_object(json, kiln_json_object(json, object, "extensions"),
                                            "KHR_materials_emissive_strength");
        kiln_json_number(json, extension, "emissiveStrength", strength);
        w->has_strong_lamps = true;
    }
    kiln_material inputs = kiln_material_default();
    inputs.albedo_map = material->emission_map;
    return add_map(w, &inputs, object, "emissiveTexture");
}

static bool name_page(const material_writer *w, size_t page, cJSON *object)
{
    kiln_json *json = &w->gltf->json;
    char *path = kiln_page_path(w->gltf->ctx, w->path, page, ".exr");
    if (path)
        kiln_json_text(json, kiln_json_object(json, object, "extras"), "lightmap",
                       kiln_file_name(path));
    kiln_free(path);
    return path != NULL;
}

static bool add_material(material_writer *w, uint32_t index)
{
    kiln_json *json = &w->gltf->json;
    const kiln_page_variant variant = kiln_page_variant_at(w->job, index);
    const kiln_material *material = &w->job->scene->materials[variant.material];
    char name[KILN_MESSAGE_SIZE];
    kiln_page_variant_name(w->job, index, name);
    cJSON *object = kiln_gltf_add(w->gltf, KILN_GLTF_MATERIALS);
    kiln_json_text(json, object, "name", name);
    cJSON *pbr = kiln_json_object(json, object, "pbrMetallicRoughness");
    const double alpha = kiln_export_coverage(material);
    if (alpha < 1 || material->opacity_map.texture)
        kiln_json_text(json, object, "alphaMode", alpha < 1 ? "BLEND" : "MASK");
    const kiln_rgb color =
        w->job->light_only
            ? kiln_tone(KILN_TONEMAP_CLIP, kiln_rgb_add(material->albedo, material->tint))
            : kiln_grey(1);
    kiln_json_numbers(json, pbr, "baseColorFactor", (double[]){color.r, color.g, color.b, alpha},
                      4);
    const bool is_metal = w->job->light_only && material->kind == KILN_MATERIAL_MIRROR;
    kiln_json_number(
        json, pbr, "metallicFactor",
        is_metal ? kiln_clamp(kiln_rgb_peak(material->tint) / kiln_rgb_peak(color), 0, 1) : 0);
    if (!w->job->light_only) {
        kiln_json_object(json, kiln_json_object(json, object, "extensions"), "KHR_materials_unlit");
        kiln_json_number(json, kiln_json_object(json, pbr, "baseColorTexture"), "index",
                         variant.page);
        return true;
    }
    kiln_json_number(json, pbr, "roughnessFactor", material->roughness);
    return name_page(w, variant.page, object) && add_map(w, material, pbr, "baseColorTexture") &&
           (!variant.emits || add_emission(w, material, object));
}

static void list_extensions(const material_writer *w)
{
    kiln_json *json = &w->gltf->json;
    const char *const used[] = {w->job->light_only ? NULL : "KHR_materials_unlit",
                                w->transforms ? "KHR_texture_transform" : NULL,
                                w->has_strong_lamps ? "KHR_materials_emissive_strength" : NULL};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        if (used[i])
            kiln_json_text(json, kiln_json_array(json, json->root, "extensionsUsed"), NULL,
                           used[i]);
}

bool kiln_gltf_add_lightmapped(kiln_gltf *gltf, const kiln_export_job *job, const char *path)
{
    material_writer w = {.gltf = gltf, .job = job, .path = path};
    uint32_t *variants = kiln_page_variants(gltf->ctx, job, job->light_only), *material_of = NULL;
    bool ok = variants && KILN_NEW(gltf->ctx, material_of, kiln_page_variant_count(job));
    for (size_t page = 0; ok && !job->light_only && page < job->lightmap->page_count; page++)
        ok = kiln_gltf_add_texture(gltf, "lightmap", job->pngs[page].data, job->pngs[page].size,
                                   KILN_GLTF_ATLAS);
    if (ok)
        memset(material_of, 0xff, kiln_page_variant_count(job) * sizeof *material_of);
    for (size_t t = 0; ok && t < job->mesh->triangle_count; t++)
        if (material_of[variants[t]] == KILN_NONE) {
            material_of[variants[t]] = gltf->counts[KILN_GLTF_MATERIALS];
            ok = add_material(&w, variants[t]);
        }
    list_extensions(&w);
    ok = ok && kiln_gltf_add_objects(gltf, job, NULL, variants, material_of);
    kiln_free(w.textures);
    kiln_free(material_of);
    kiln_free(variants);
    return ok;
}
