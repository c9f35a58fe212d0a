/* The materials of a lightmapped mesh: unlit over the painted pages, or with `light_only` the
 * scene's own, for an engine to light. */
#include "io/gltf/document.h"

#include "base/memory.h"
#include "io/export/lightmap_files.h"
#include "io/files/path.h"

#include <string.h>

typedef struct {
    kiln_picture picture;
    uint32_t texture;
} embedded_picture;

typedef struct {
    kiln_gltf *gltf;
    const kiln_export_job *job;
    const char *path;
    embedded_picture *pictures;
    size_t picture_count;
    bool transforms, has_strong_lamps;
} material_writer;

/* Refers to the colour and opacity maps of `paint` under `key`, if it has any. */
static bool add_map(material_writer *w, const kiln_material *paint, cJSON *owner, const char *key)
{
    if (!kiln_picture_needed(paint, false))
        return true;
    kiln_gltf *gltf = w->gltf;
    const kiln_picture plan = kiln_picture_plan(paint, NULL);
    size_t index = 0;
    while (index < w->picture_count && !kiln_picture_same(&w->pictures[index].picture, &plan))
        index++;
    if (index == w->picture_count) {
        if (!KILN_RESERVE(gltf->ctx, w->pictures, index + 1))
            return false;
        w->pictures[w->picture_count++] =
            (embedded_picture){plan, gltf->counts[KILN_GLTF_TEXTURES]};
        kiln_picture picture = plan;
        kiln_print print = {.picture = &picture};
        const bool added = kiln_picture_make(gltf->ctx, &picture) &&
                           kiln_print_encode(gltf->ctx, &print) &&
                           kiln_gltf_add_print(gltf, &print);
        kiln_free(print.encoded);
        kiln_picture_free(&picture);
        if (!added)
            return false;
    }
    w->transforms |=
        kiln_gltf_refer(&gltf->json, owner, key, w->pictures[index].texture, &plan.map);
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
    kiln_material paint = kiln_material_default();
    paint.albedo_map = material->emission_map;
    return add_map(w, &paint, object, "emissiveTexture");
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
    const kiln_page_look look = kiln_page_look_at(w->job, index);
    const kiln_material *material = &w->job->scene->materials[look.material];
    char name[KILN_MESSAGE_SIZE];
    kiln_page_look_name(w->job, index, name);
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
        kiln_json_number(json, kiln_json_object(json, pbr, "baseColorTexture"), "index", look.page);
        return true;
    }
    kiln_json_number(json, pbr, "roughnessFactor", material->roughness);
    return name_page(w, look.page, object) && add_map(w, material, pbr, "baseColorTexture") &&
           (!look.emits || add_emission(w, material, object));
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
    uint32_t *looks = kiln_page_looks(gltf->ctx, job, job->light_only), *material_of = NULL;
    bool ok = looks && KILN_NEW(gltf->ctx, material_of, kiln_page_look_count(job));
    for (size_t page = 0; ok && !job->light_only && page < job->lightmap->page_count; page++)
        ok = kiln_gltf_add_texture(gltf, "lightmap", job->pngs[page].data, job->pngs[page].size,
                                   KILN_GLTF_ATLAS);
    if (ok)
        memset(material_of, 0xff, kiln_page_look_count(job) * sizeof *material_of);
    for (size_t t = 0; ok && t < job->mesh->triangle_count; t++)
        if (material_of[looks[t]] == KILN_NONE) {
            material_of[looks[t]] = gltf->counts[KILN_GLTF_MATERIALS];
            ok = add_material(&w, looks[t]);
        }
    list_extensions(&w);
    ok = ok && kiln_gltf_add_objects(gltf, job, NULL, looks, material_of);
    kiln_free(w.pictures);
    kiln_free(material_of);
    kiln_free(looks);
    return ok;
}
