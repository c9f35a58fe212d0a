#include "io/gltf/merged_texture.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "image/display.h"

enum { LARGEST_UPSCALE = 4096, STATISTICS_SAMPLES = 16384 };

bool kiln_merged_texture_needed(const kiln_material *material, bool emits)
{
    return material->albedo_map.texture || material->opacity_map.texture ||
           (emits && material->emission_map.texture);
}

static bool same_map(const kiln_map *a, const kiln_map *b)
{
    return a->texture == b->texture &&
           (!a->texture ||
            (a->scale.u == b->scale.u && a->scale.v == b->scale.v && a->offset.u == b->offset.u &&
             a->offset.v == b->offset.v && kiln_texture_samplers_agree(a->sampler, b->sampler)));
}

/* The map with the largest tile. The others fit into it exactly if they repeat a whole number of
 * times per tile. */
static kiln_map widest_map(const kiln_material *inputs)
{
    const kiln_map maps[] = {inputs->albedo_map, inputs->emission_map, inputs->opacity_map};
    kiln_map widest = {0};
    for (int i = 0; i < 3; i++) {
        const float tiles = fabsf(maps[i].scale.u * maps[i].scale.v);
        if (maps[i].texture &&
            (!widest.texture || (tiles > 0 && tiles < fabsf(widest.scale.u * widest.scale.v))))
            widest = maps[i];
    }
    return widest;
}

kiln_merged_texture kiln_merged_texture_plan(const kiln_material *material,
                                             const kiln_rgb *mean_light)
{
    kiln_merged_texture merged = {.inputs = *material};
    kiln_material *inputs = &merged.inputs;
    inputs->opacity = 1;
    inputs->alpha_cutoff = 0; /* the viewer applies it, after filtering */
    if (mean_light) {
        const kiln_rgb reflected = kiln_rgb_mul(material->albedo, *mean_light);
        merged.unit = kiln_rgb_peak(kiln_rgb_add(material->emission, reflected));
        inputs->albedo = kiln_rgb_scale(reflected, 1 / merged.unit);
        inputs->emission = kiln_rgb_scale(material->emission, 1 / merged.unit);
    } else {
        inputs->albedo = kiln_grey(1);
        inputs->emission = kiln_grey(0);
        inputs->emission_map = (kiln_map){0};
    }
    const bool own_alpha =
        inputs->opacity_channel == 3 && same_map(&inputs->opacity_map, &inputs->albedo_map);
    merged.is_resampled = mean_light || (inputs->opacity_map.texture && !own_alpha);
    merged.map = widest_map(inputs);
    return merged;
}

static bool is_same(const kiln_merged_texture *a, const kiln_merged_texture *b)
{
    return a->unit == 0 && b->unit == 0 && same_map(&a->inputs.albedo_map, &b->inputs.albedo_map) &&
           same_map(&a->inputs.opacity_map, &b->inputs.opacity_map) &&
           a->inputs.opacity_channel == b->inputs.opacity_channel;
}

uint32_t kiln_merged_texture_find(const kiln_merged_texture *list, size_t count,
                                  const kiln_merged_texture *plan)
{
    uint32_t index = 0;
    while (index < count && !is_same(&list[index], plan))
        index++;
    return index;
}

kiln_rgb kiln_merged_texture_color(const kiln_merged_texture *merged, kiln_uv uv, float width)
{
    return kiln_rgb_add(kiln_material_albedo(&merged->inputs, uv, width),
                        kiln_material_emission(&merged->inputs, uv, width));
}

/* The texels that a map of `size` needs along one axis of the merged texture's tile. */
static int texels_across(int size, float scale, float tile_scale)
{
    const double repeats = tile_scale != 0 ? fabsf(scale / tile_scale) : 1;
    return (int)kiln_clamp(size * repeats, 1, kiln_max(size, LARGEST_UPSCALE));
}

static void choose_size(kiln_merged_texture *merged)
{
    const kiln_material *inputs = &merged->inputs;
    const kiln_map maps[] = {inputs->albedo_map, inputs->emission_map, inputs->opacity_map};
    kiln_texture_level *image = &merged->image;
    for (int i = 0; i < 3; i++) {
        if (!maps[i].texture)
            continue;
        const kiln_texture_level *source = &maps[i].texture->levels[0];
        image->width = kiln_max(image->width,
                                texels_across(source->width, maps[i].scale.u, merged->map.scale.u));
        image->height = kiln_max(
            image->height, texels_across(source->height, maps[i].scale.v, merged->map.scale.v));
    }
}

static float unmap(float in_tile, float scale, float offset)
{
    return scale != 0 ? (in_tile - offset) / scale : 0;
}

typedef struct {
    kiln_merged_texture *merged;
    kiln_srgb_table srgb;
} merge_job;

static void merge_rows(void *user, size_t begin, size_t end)
{
    const merge_job *job = user;
    const kiln_merged_texture *merged = job->merged;
    const kiln_texture_level *image = &merged->image;
    const kiln_map *map = &merged->map;
    uint8_t *texel = image->rgba + 4 * begin * (size_t)image->width;
    for (size_t y = begin; y < end; y++)
        for (int x = 0; x < image->width; x++, texel += 4) {
            const kiln_uv uv = {unmap((x + 0.5f) / image->width, map->scale.u, map->offset.u),
                                unmap(1 - (y + 0.5f) / image->height, map->scale.v, map->offset.v)};
            const kiln_rgb color = kiln_merged_texture_color(merged, uv, 0);
            kiln_srgb_bytes(&job->srgb, kiln_tone(KILN_TONEMAP_CLIP, color), texel);
            texel[3] = (uint8_t)lroundf(255 * kiln_material_opacity(&merged->inputs, uv));
        }
}

static void measure(kiln_merged_texture *merged)
{
    const kiln_texture_level *image = &merged->image;
    const uint64_t texels = (uint64_t)image->width * (uint64_t)image->height;
    unsigned histogram[256] = {0}, below = 0;
    /* Steps of a large prime fall in with no pattern of rows or columns. */
    for (uint64_t i = 0; i < STATISTICS_SAMPLES; i++) {
        const uint8_t *texel = image->rgba + 4 * (i * 2654435761u % texels);
        histogram[(int)kiln_rgb_peak((kiln_rgb){texel[0], texel[1], texel[2]})]++;
    }
    for (int byte = 0; byte < 256; below += histogram[byte++]) {
        const float value = kiln_srgb_decode(byte / 255.0f);
        merged->mean += value * histogram[byte] / STATISTICS_SAMPLES;
        if (below < 0.95 * STATISTICS_SAMPLES)
            merged->bright = value;
    }
}

bool kiln_merged_texture_make(kiln_context *ctx, kiln_merged_texture *merged)
{
    kiln_texture_level *image = &merged->image;
    if (merged->is_resampled) {
        choose_size(merged);
        merge_job job = {.merged = merged};
        kiln_srgb_table_fill(&job.srgb);
        if (!KILN_NEW(ctx, image->rgba, 4 * (size_t)image->width * (size_t)image->height) ||
            !kiln_parallel_for(ctx, (size_t)image->height, 16, merge_rows, &job))
            return false;
    } else {
        *image = merged->map.texture->levels[0];
    }
    measure(merged);
    return true;
}

void kiln_merged_texture_free(kiln_merged_texture *merged)
{
    if (merged->is_resampled)
        kiln_free(merged->image.rgba);
}
