#include "scene/material.h"

kiln_material kiln_material_default(void)
{
    const kiln_map none = {.scale = {1, 1}};
    return (kiln_material){.kind = KILN_MATERIAL_DIFFUSE,
                           .albedo = kiln_grey(0.6f),
                           .roughness = 1,
                           .index = 1.5f,
                           .opacity = 1,
                           .bump_scale = 1,
                           .albedo_map = none,
                           .emission_map = none,
                           .opacity_map = none,
                           .bump_map = none};
}

/* The colour at full brightness; white for black. */
static kiln_rgb hue_of(kiln_rgb color)
{
    const float peak = kiln_rgb_peak(color);
    return peak > 0 ? (kiln_rgb){color.r / peak, color.g / peak, color.b / peak} : kiln_grey(1);
}

static bool is_plain(const kiln_material *material, float brightness)
{
    return kiln_rgb_peak(material->tint) == brightness && kiln_rgb_peak(material->albedo) == 0 &&
           material->roughness == 0 && material->opacity == 1;
}

bool kiln_material_convert(kiln_material *material, kiln_material_kind kind)
{
    const bool is_specular = kind == KILN_MATERIAL_MIRROR || kind == KILN_MATERIAL_GLASS;
    const float brightness = kind == KILN_MATERIAL_MIRROR ? 0.9f : 1;
    if (kind == material->kind && (!is_specular || is_plain(material, brightness)))
        return false;
    const kiln_rgb color = kiln_rgb_add(material->albedo, material->tint);
    if (kind == KILN_MATERIAL_DIFFUSE) {
        const bool was_glass = material->kind == KILN_MATERIAL_GLASS;
        material->albedo = was_glass ? kiln_rgb_mul(color, kiln_material_default().albedo)
                                     : kiln_rgb_min(color, kiln_grey(1));
        material->tint = kiln_grey(0);
    } else if (is_specular) {
        material->tint = kiln_rgb_scale(hue_of(color), brightness);
        material->albedo = material->gloss = kiln_grey(0);
        material->albedo_map.texture = NULL;
        material->has_vertex_colors = false;
        material->roughness = 0;
        material->opacity = 1; /* a lower one was the exporter's stand-in for glass */
    }
    material->kind = kind;
    return true;
}

static kiln_rgb mapped(kiln_rgb constant, const kiln_map *map, kiln_uv uv, float width)
{
    if (!map->texture)
        return constant;
    width *= sqrtf(fabsf(map->scale.u * map->scale.v));
    return kiln_rgb_mul(constant,
                        kiln_texture_color(map->texture, kiln_map_uv(map, uv), width, map->clamp));
}

kiln_rgb kiln_material_albedo(const kiln_material *material, kiln_uv uv, float width)
{
    return mapped(material->albedo, &material->albedo_map, uv, width);
}

kiln_rgb kiln_material_emission(const kiln_material *material, kiln_uv uv, float width)
{
    return mapped(material->emission, &material->emission_map, uv, width);
}

float kiln_material_opacity(const kiln_material *material, kiln_uv uv)
{
    const kiln_map *map = &material->opacity_map;
    if (!map->texture)
        return material->opacity;
    return material->opacity * kiln_texture_channel(map->texture, kiln_map_uv(map, uv),
                                                    material->opacity_channel, map->clamp);
}
