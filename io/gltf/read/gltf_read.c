#include "io/gltf/read/gltf_read.h"

#include "base/memory.h"
#include "io/files/path.h"
#include "io/gltf/read/reader.h"

bool kiln_names_gltf(const char *path)
{
    return kiln_has_extension(path, ".gltf") || kiln_has_extension(path, ".glb");
}

static const char *generator_of(const kiln_asset *asset)
{
    const char *name =
        cJSON_GetStringValue(kiln_gltf_member(kiln_gltf_member(asset->root, "asset"), "generator"));
    return name ? name : "";
}

static bool note_what_is_ignored(kiln_gltf_reader *reader)
{
    const kiln_asset *asset = reader->asset;
    if (cJSON_GetArraySize(kiln_gltf_member(asset->root, "animations")) > 0)
        kiln_gltf_ignore(reader, "animations");
    if (asset->counts[KILN_ASSET_SCENES] > 1)
        kiln_gltf_ignore(reader, "scenes other than the default");
    char list[KILN_MESSAGE_SIZE] = "";
    for (size_t i = 0, length = 0; i < reader->ignored.count && length < sizeof list; i++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%.100s", i ? "; " : "",
                                   reader->ignored.texts[i]);
    if (*list)
        kiln_report(reader->ctx, KILN_NOTE_INFO, "ignored", "%s: ignored: %s", asset->path, list);
    return kiln_asset_ok(asset);
}

/* Blender's exporter turns the watts of lamps into lumens at 683 to the watt, and leaves emission
 * as it is. */
static void note_blenders_units(const kiln_gltf_reader *reader)
{
    const kiln_scene *scene = reader->scene;
    bool emits = false;
    for (size_t i = 0; i < scene->material_count; i++)
        emits |= kiln_material_emits(&scene->materials[i]);
    if (emits && (scene->point_lamp_count > 0 || kiln_rgb_peak(scene->sky.sun_irradiance) > 0) &&
        strstr(generator_of(reader->asset), "Blender"))
        kiln_report(
            reader->ctx, KILN_NOTE_INFO, "blender-units",
            "%s has both lights and emission, and Blender's Standard lighting mode multiplies "
            "only the lights by 683; if the emission looks too weak, export with the mode Unitless",
            reader->asset->path);
}

static bool read_scene(kiln_gltf_reader *reader)
{
    kiln_context *ctx = reader->ctx;
    reader->is_by_kiln = strncmp(generator_of(reader->asset), "Kiln ", 5) == 0;
    if (!kiln_gltf_store_open(reader->asset, reader->options, &reader->store) ||
        !kiln_gltf_check_extensions(reader) || !kiln_gltf_nodes_read(reader->asset, &reader->nodes))
        return false;
    kiln_gltf_leave_out_animated(reader);
    if (!kiln_gltf_survey(reader) || !kiln_stage(ctx, "reading textures", 0.5) ||
        !kiln_gltf_read_materials(reader) || !kiln_stage(ctx, "reading", 0.9) ||
        !kiln_gltf_read_meshes(reader) || !kiln_gltf_place_meshes(reader) ||
        !kiln_gltf_read_lights(reader) || !kiln_gltf_read_cameras(reader) ||
        !kiln_gltf_keep_document(reader))
        return false;
    note_blenders_units(reader);
    return note_what_is_ignored(reader);
}

bool kiln_gltf_read(kiln_context *ctx, const char *path, const kiln_scene_options *options,
                    kiln_scene *scene)
{
    if (!kiln_stage(ctx, "reading", 0.1))
        return false;
    kiln_asset asset;
    kiln_gltf_reader reader = {.ctx = ctx, .asset = &asset, .options = options, .scene = scene};
    const bool ok = kiln_asset_open(ctx, path, &asset) && read_scene(&reader);
    scene->files = kiln_name_set_release(&reader.store.origin.files, &scene->file_count);
    for (size_t i = 0; i < reader.source_count; i++)
        kiln_model_free(&reader.sources[i].model);
    kiln_name_set_free(&reader.ignored);
    kiln_free(reader.placements);
    kiln_free(reader.sources);
    kiln_free(reader.materials);
    kiln_free(reader.nodes);
    kiln_gltf_store_close(&reader.store);
    kiln_asset_close(&asset);
    return ok;
}
