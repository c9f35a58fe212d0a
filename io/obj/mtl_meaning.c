#include "io/obj/mtl_meaning.h"

enum { ALPHA = 3 };

static float scalar_or(const kiln_mtl_entry *entry, kiln_mtl_scalar which, float otherwise)
{
    return entry->has_scalar[which] ? entry->scalars[which] : otherwise;
}

static float unit_range(float value)
{
    return (float)kiln_clamp(value, 0, 1);
}

static bool is_black(kiln_rgb color)
{
    return kiln_rgb_peak(color) == 0;
}

static kiln_rgb complement(kiln_rgb color)
{
    return kiln_rgb_sub(kiln_grey(1), color);
}

/* What multiplies colours that vary over the surface. Exporters write black, or nothing, for a Kd
 * that those replace, and Blender writes whatever Kd they have replaced. */
static kiln_rgb albedo_factor(const kiln_mtl_entry *entry)
{
    const kiln_rgb kd = entry->colors[KILN_KD];
    return is_black(kd) || entry->by_blender ? kiln_grey(1) : kd;
}

static void set_colors(const kiln_mtl_entry *entry, kiln_material *material)
{
    const kiln_mtl_map *albedo = &entry->maps[KILN_MAP_KD], *emission = &entry->maps[KILN_MAP_KE];
    const kiln_rgb kd = entry->colors[KILN_KD], ke = entry->colors[KILN_KE];
    if (albedo->map.texture) {
        material->albedo_map = albedo->map;
        material->albedo = albedo_factor(entry);
    } else if (entry->has_color[KILN_KD] && !(albedo->file && is_black(kd))) {
        material->albedo = kd;
    }
    material->emission = ke;
    if (emission->map.texture) {
        material->emission_map = emission->map;
        material->emission = is_black(ke) ? kiln_grey(1) : ke;
    }
}

static void set_cut_out(const kiln_mtl_entry *entry, kiln_material *material)
{
    const kiln_mtl_map *mask = &entry->maps[KILN_MAP_D];
    const kiln_texture *colors = material->albedo_map.texture, *texture = mask->map.texture;
    /* Naming the colour map as the mask means its alpha, even if it turns out to have none. */
    const bool names_no_mask =
        !texture || (texture == colors && !texture->has_alpha && mask->channel < 0);
    if (!names_no_mask) {
        material->opacity_map = mask->map;
        material->opacity_channel = mask->channel >= 0 && mask->channel != ALPHA ? mask->channel
                                    : texture->has_alpha                         ? ALPHA
                                                                                 : 0;
    } else if (colors && colors->has_alpha) {
        material->opacity_map = material->albedo_map;
        material->opacity_channel = ALPHA;
    }
}

static void set_opacity(const kiln_mtl_entry *entry, kiln_material *material,
                        kiln_mtl_doubts *doubts)
{
    material->opacity = scalar_or(entry, KILN_D, 1 - scalar_or(entry, KILN_TR, 0));
    if (material->opacity > 0)
        return;
    if (entry->maps[KILN_MAP_D].file) {
        material->opacity = 1;
    } else if (!entry->has_scalar[KILN_D]) {
        material->opacity = 1;
        kiln_tally_add(&doubts->lone_tr,
                       "%s:%zu: material \"%s\" has Tr 1 and no d, and is read as opaque; "
                       "write d 0 to make it invisible",
                       entry->path, entry->line, entry->name);
    } else {
        kiln_tally_add(&doubts->invisible,
                       "%s:%zu: material \"%s\" has d 0, so it is invisible; d 1 is opaque",
                       entry->path, entry->line, entry->name);
    }
}

/* Blender writes Ns = 1000 (1 - roughness)^2. Elsewhere Ns is a Phong exponent, whose lobe has the
 * width sqrt(2 / (Ns + 2)) (Walter et al., 2007); 1000, the top of its range, is a perfect polish.
 */
static float roughness_of(const kiln_mtl_entry *entry, float otherwise)
{
    if (entry->has_scalar[KILN_PR] || !entry->has_scalar[KILN_NS])
        return unit_range(scalar_or(entry, KILN_PR, otherwise));
    const float exponent = fmaxf(entry->scalars[KILN_NS], 0);
    if (exponent >= 1000)
        return 0;
    return entry->by_blender ? 1 - sqrtf(exponent / 1000) : powf(2 / (exponent + 2), 0.25f);
}

/* Mineways writes what is absorbed, Tf = 1 - a Kd, which would turn blue water yellow. Only a
 * coloured Kd can give that away. */
static kiln_rgb transmitted(const kiln_mtl_entry *entry)
{
    const kiln_rgb filter = entry->colors[KILN_TF], color = entry->colors[KILN_KD];
    const float peak = kiln_rgb_peak(color);
    if (peak - kiln_rgb_mean(color) < 0.05f)
        return filter;
    const float share = kiln_rgb_peak(complement(filter)) / peak;
    const kiln_rgb misfit = kiln_rgb_add_scaled(complement(filter), color, -share);
    if (share > 1.001f || kiln_rgb_peak(kiln_rgb_mul(misfit, misfit)) > 1e-6f)
        return filter;
    return complement(kiln_rgb_scale(complement(color), unit_range(share)));
}

/* Cinema 4D writes illum 7 on every material, with no other sign of transparency. */
static bool is_refractive(const kiln_mtl_entry *entry, const kiln_material *material,
                          kiln_mtl_doubts *doubts)
{
    if (entry->has_color[KILN_TF] || entry->has_scalar[KILN_NI] || material->opacity < 1)
        return true;
    if (!entry->by_cinema_4d)
        kiln_tally_add(
            &doubts->bare_illum_7,
            "%s:%zu: material \"%s\" has illum 7 but no Tf or Ni, and is read as opaque; "
            "add Ni 1.5 to make it glass",
            entry->path, entry->line, entry->name);
    return false;
}

/* Opaque surfaces come with illum 4 and a white Tf from Maya, and with a black one from others.
 * Beside its Pr, Blender writes as Tf the share of what is not metal that is glass of colour Kd. */
static bool make_glass(const kiln_mtl_entry *entry, int illum, kiln_material *material,
                       kiln_mtl_doubts *doubts)
{
    const kiln_rgb filter = entry->colors[KILN_TF];
    kiln_rgb tint;
    if (entry->by_blender && entry->has_scalar[KILN_PR] && illum != 4 && illum != 7) {
        const float share = kiln_rgb_mean(filter) * (1 - unit_range(scalar_or(entry, KILN_PM, 0)));
        if (share < 0.5f)
            return false;
        tint = kiln_rgb_scale(kiln_material_mean_albedo(material), unit_range(share));
    } else {
        const bool tinted = !is_black(filter) && kiln_rgb_peak(complement(filter)) > 1e-3f;
        if (illum == 7 ? !is_refractive(entry, material, doubts)
                       : !(tinted && (illum == 4 || illum == 6 || illum == 9)))
            return false;
        tint = tinted ? transmitted(entry) : kiln_grey(1);
    }
    kiln_material_set_glass(material, tint);
    return true;
}

static bool make_mirror(const kiln_mtl_entry *entry, int illum, kiln_material *material)
{
    if (illum != 3 && illum != 5 && !(entry->by_blender && illum == 6))
        return false;
    kiln_rgb tint = entry->colors[KILN_KS];
    kiln_rgb albedo = kiln_rgb_min(material->albedo, complement(tint));
    if (entry->by_blender) {
        const float metallic =
            unit_range(scalar_or(entry, KILN_PM, kiln_rgb_mean(entry->colors[KILN_KA])));
        tint = kiln_rgb_scale(kiln_material_mean_albedo(material), metallic);
        albedo = kiln_rgb_add_scaled(material->albedo, material->albedo, -metallic);
    }
    if (is_black(tint))
        return false;
    material->kind = KILN_MATERIAL_MIRROR;
    material->tint = tint;
    material->albedo = albedo;
    material->roughness = roughness_of(entry, 0);
    return true;
}

static void set_highlight(const kiln_mtl_entry *entry, int illum, kiln_material *material)
{
    const bool physical = entry->has_scalar[KILN_PR] || entry->has_scalar[KILN_PM] ||
                          entry->maps[KILN_MAP_PR].map.texture ||
                          entry->maps[KILN_MAP_PM].map.texture;
    /* SketchUp gives every material the same Ks, with neither Ns nor illum. */
    const bool described = entry->has_scalar[KILN_NS] || entry->has_scalar[KILN_ILLUM];
    if (!physical && (illum < 2 || !described))
        return;
    kiln_rgb gloss = entry->colors[KILN_KS];
    if (entry->by_blender)
        gloss = kiln_rgb_scale(gloss, 0.08f); /* its "specular" 0.5 reflects 4% */
    if (physical && !entry->has_color[KILN_KS])
        gloss = kiln_grey(0.04f);
    if (!entry->maps[KILN_MAP_PM].map.texture)
        gloss = kiln_rgb_add_scaled(gloss, kiln_rgb_sub(kiln_material_mean_albedo(material), gloss),
                                    unit_range(scalar_or(entry, KILN_PM, 0)));
    material->gloss = kiln_material_fit_gloss(material, gloss);
    material->roughness = roughness_of(entry, 0.5f);
}

/* What multiplies a map of roughness or metal. As with Kd, exporters write 0 or nothing for a value
 * that the map replaces, and Blender writes whatever it has replaced. */
static float map_factor(const kiln_mtl_entry *entry, kiln_mtl_scalar which)
{
    const float value = unit_range(scalar_or(entry, which, 0));
    return value == 0 || entry->by_blender ? 1 : value;
}

static void set_physical_maps(const kiln_mtl_entry *entry, kiln_material *material)
{
    const kiln_mtl_map *roughness = &entry->maps[KILN_MAP_PR], *metal = &entry->maps[KILN_MAP_PM];
    if (roughness->map.texture) {
        material->roughness_map = roughness->map;
        material->roughness_channel = roughness->channel < 0 ? 0 : roughness->channel;
        material->roughness = map_factor(entry, KILN_PR);
    }
    if (metal->map.texture) {
        material->metallic_map = metal->map;
        material->metallic_channel = metal->channel < 0 ? 0 : metal->channel;
        kiln_material_set_metallic(material, map_factor(entry, KILN_PM));
    }
}

/* Blender, among others, names its normal maps as bump maps. They average to about (0.5, 0.5, 1).
 */
static bool is_normal_map(const kiln_texture *texture)
{
    const kiln_rgb mean = kiln_texture_mean(texture);
    return fabsf(kiln_srgb_encode(mean.r) - 0.5f) < 0.12f &&
           fabsf(kiln_srgb_encode(mean.g) - 0.5f) < 0.12f && kiln_srgb_encode(mean.b) > 0.8f;
}

static void set_bump(const kiln_mtl_entry *entry, kiln_material *material, kiln_mtl_doubts *doubts)
{
    material->has_normal_map = entry->maps[KILN_MAP_NORM].map.texture != NULL;
    const kiln_mtl_map *bump =
        &entry->maps[material->has_normal_map ? KILN_MAP_NORM : KILN_MAP_BUMP];
    if (!bump->map.texture)
        return;
    if (!material->has_normal_map && is_normal_map(bump->map.texture)) {
        kiln_tally_add(&doubts->normal_maps,
                       "%s:%zu: \"%s\" is a normal map, and is left out; a bump map holds heights, "
                       "so name it with `norm`",
                       entry->path, bump->line, bump->file);
        return;
    }
    material->bump_map = bump->map;
    material->bump_scale = bump->strength;
}

kiln_material kiln_mtl_meaning(const kiln_mtl_entry *entry, bool has_colors,
                               kiln_mtl_doubts *doubts)
{
    static const kiln_mtl_entry undefined;
    if (!entry)
        entry = &undefined;
    kiln_material material = kiln_material_default();
    const int illum = (int)scalar_or(entry, KILN_ILLUM, 2);
    set_colors(entry, &material);
    if (material.emission_map.texture && material.emission_map.texture->is_black)
        material.emission = kiln_grey(0);
    set_cut_out(entry, &material);
    set_opacity(entry, &material, doubts);
    set_bump(entry, &material, doubts);
    if (entry->scalars[KILN_NI] > 0)
        material.index = (float)kiln_clamp(entry->scalars[KILN_NI], 1, 10);
    if (make_glass(entry, illum, &material, doubts))
        return material;
    if (entry->maps[KILN_MAP_PM].map.texture || !make_mirror(entry, illum, &material)) {
        /* A scan with a texture has the same colours at its vertices, only coarser. */
        material.has_vertex_colors = has_colors && !material.albedo_map.texture;
        if (material.has_vertex_colors)
            material.albedo = albedo_factor(entry);
        set_highlight(entry, illum, &material);
    }
    set_physical_maps(entry, &material);
    return material;
}
