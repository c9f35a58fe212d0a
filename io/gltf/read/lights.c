/* KHR_lights_punctual. Its candelas and lux are the scene's units as they stand. A light shines
 * along its node's -Z. */
#include "base/memory.h"
#include "io/gltf/read/reader.h"

enum { POINT, SPOT, DIRECTIONAL };

static kiln_rgb power_of(const kiln_asset *asset, const cJSON *light)
{
    double color[3] = {1, 1, 1};
    kiln_gltf_numbers(asset, light, "color", color, 3);
    const double intensity = kiln_gltf_number(asset, light, "intensity", 1);
    for (int i = 0; i < 3; i++)
        color[i] = kiln_clamp(color[i] * intensity, 0, KILN_MAX_RADIANCE);
    return kiln_rgb_from(color);
}

static bool add_lamp(kiln_gltf_reader *reader, const cJSON *node, const cJSON *light,
                     kiln_point_lamp lamp)
{
    kiln_scene *scene = reader->scene;
    if (scene->point_lamp_count == KILN_MAX_LIGHTS)
        return kiln_asset_fail(reader->asset, node,
                               "with it the scene has too many lights; the limit is %d",
                               KILN_MAX_LIGHTS);
    if (kiln_gltf_member(light, "range"))
        kiln_gltf_ignore(reader, "the range of lights");
    if (!kiln_gltf_check_reach(reader->asset, node, lamp.position) ||
        !KILN_RESERVE(reader->ctx, scene->point_lamps, scene->point_lamp_count + 1))
        return false;
    const char *name = kiln_gltf_name(light) ? kiln_gltf_name(light) : kiln_gltf_name(node);
    lamp.name = kiln_copy_text(reader->ctx, name ? name : "light");
    scene->point_lamps[scene->point_lamp_count++] = lamp;
    return kiln_asset_ok(reader->asset);
}

static bool read_light(kiln_gltf_reader *reader, uint32_t index, size_t *sun_count)
{
    static const char *const types[] = {"point", "spot", "directional", NULL};
    const kiln_asset *asset = reader->asset;
    const cJSON *node = kiln_asset_item(asset, KILN_ASSET_NODES, index);
    const cJSON *light =
        kiln_gltf_referent(asset, kiln_gltf_extension_of(asset, node, "KHR_lights_punctual"),
                           "light", KILN_ASSET_LIGHTS);
    if (!light)
        return kiln_asset_ok(asset);
    const int type = kiln_gltf_choice(asset, light, "type", types);
    const kiln_affine *matrix = &reader->nodes[index].matrix;
    const kiln_vec3 back = kiln_unit(matrix->axes[2]);
    const kiln_stated_controls *controls = &reader->nodes[index].controls;
    kiln_point_lamp lamp = {.position = matrix->origin,
                            .intensity = power_of(asset, light),
                            .inner_cosine = -1,
                            .outer_cosine = -1,
                            .radius = controls->radius,
                            .is_bounce_only = controls->is_bounce_only};
    if (!kiln_gltf_needs(asset, light, "type") || kiln_rgb_peak(lamp.intensity) == 0 ||
        (type != POINT && !(fabs(kiln_length(back) - 1) < 1e-10))) /* it is scaled to nothing */
        return kiln_asset_ok(asset);
    if (type == DIRECTIONAL) {
        ++*sun_count;
        if (lamp.radius > 0 || lamp.is_bounce_only)
            kiln_gltf_ignore(reader, "kiln_radius and kiln_bounce_only on a directional light");
        kiln_sky_offer_sun(&reader->scene->sky, back, lamp.intensity);
        return true;
    }
    if (type == SPOT) {
        const cJSON *spot = kiln_gltf_object(asset, light, "spot");
        const double outer = kiln_clamp(
            kiln_gltf_number(asset, spot, "outerConeAngle", KILN_PI / 4), 0, KILN_PI / 2);
        lamp.axis = kiln_scale(back, -1);
        lamp.outer_cosine = cos(outer);
        lamp.inner_cosine =
            cos(kiln_clamp(kiln_gltf_number(asset, spot, "innerConeAngle", 0), 0, outer));
    }
    return add_lamp(reader, node, light, lamp);
}

bool kiln_gltf_read_lights(kiln_gltf_reader *reader)
{
    size_t sun_count = 0;
    for (uint32_t i = 0; i < reader->asset->counts[KILN_ASSET_NODES]; i++)
        if (reader->nodes[i].is_shown && !read_light(reader, i, &sun_count))
            return false;
    if (sun_count > 1)
        kiln_report(
            reader->ctx, KILN_NOTE_WARNING, "several-suns",
            "%s has %zu directional lights; a scene has one sun, so only the brightest is used",
            reader->asset->path, sun_count);
    return true;
}
