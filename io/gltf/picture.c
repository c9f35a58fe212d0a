#include "io/gltf/picture.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "image/display.h"

enum { LARGEST_UPSCALE = 4096, STATISTICS_SAMPLES = 16384 };

bool kiln_picture_needed(const kiln_material *material, bool emits)
{
    return material->albedo_map.texture || material->opacity_map.texture ||
           (emits && material->emission_map.texture);
}

static bool same_map(const kiln_map *a, const kiln_map *b)
{
    return a->texture == b->texture &&
           (!a->texture ||
            (a->scale.u == b->scale.u && a->scale.v == b->scale.v && a->offset.u == b->offset.u &&
             a->offset.v == b->offset.v && a->clamp == b->clamp));
}

/* The map with the largest tile. The others fit into it exactly if they repeat a whole number of
 * times per tile. */
static kiln_map widest_map(const kiln_material *paint)
{
    const kiln_map maps[] = {paint->albedo_map, paint->emission_map, paint->opacity_map};
    kiln_map widest = {0};
    for (int i = 0; i < 3; i++) {
        const float tiles = fabsf(maps[i].scale.u * maps[i].scale.v);
        if (maps[i].texture &&
            (!widest.texture || (tiles > 0 && tiles < fabsf(widest.scale.u * widest.scale.v))))
            widest = maps[i];
    }
    return widest;
}

kiln_picture kiln_picture_plan(const kiln_material *material, const kiln_rgb *mean_light)
{
    kiln_picture picture = {.paint = *material};
    kiln_material *paint = &picture.paint;
    paint->opacity = 1;
    if (mean_light) {
        const kiln_rgb reflected = kiln_rgb_mul(material->albedo, *mean_light);
        picture.unit = kiln_rgb_peak(kiln_rgb_add(material->emission, reflected));
        paint->albedo = kiln_rgb_scale(reflected, 1 / picture.unit);
        paint->emission = kiln_rgb_scale(material->emission, 1 / picture.unit);
    } else {
        paint->albedo = kiln_grey(1);
        paint->emission = kiln_grey(0);
        paint->emission_map = (kiln_map){0};
    }
    const bool own_alpha =
        paint->opacity_channel == 3 && same_map(&paint->opacity_map, &paint->albedo_map);
    picture.is_merged = mean_light || (paint->opacity_map.texture && !own_alpha);
    picture.map = widest_map(paint);
    return picture;
}

bool kiln_picture_same(const kiln_picture *a, const kiln_picture *b)
{
    return a->unit == 0 && b->unit == 0 && same_map(&a->paint.albedo_map, &b->paint.albedo_map) &&
           same_map(&a->paint.opacity_map, &b->paint.opacity_map) &&
           a->paint.opacity_channel == b->paint.opacity_channel;
}

kiln_rgb kiln_picture_color(const kiln_picture *picture, kiln_uv uv, float width)
{
    return kiln_rgb_add(kiln_material_albedo(&picture->paint, uv, width),
                        kiln_material_emission(&picture->paint, uv, width));
}

/* The texels that a map of `size` needs along one axis of the picture's tile. */
static int texels_across(int size, float scale, float tile_scale)
{
    const double repeats = tile_scale != 0 ? fabsf(scale / tile_scale) : 1;
    return (int)kiln_clamp(size * repeats, 1, kiln_max(size, LARGEST_UPSCALE));
}

static void choose_size(kiln_picture *picture)
{
    const kiln_material *paint = &picture->paint;
    const kiln_map maps[] = {paint->albedo_map, paint->emission_map, paint->opacity_map};
    kiln_texture_level *image = &picture->image;
    for (int i = 0; i < 3; i++) {
        if (!maps[i].texture)
            continue;
        const kiln_texture_level *source = &maps[i].texture->levels[0];
        image->width = kiln_max(
            image->width, texels_across(source->width, maps[i].scale.u, picture->map.scale.u));
        image->height = kiln_max(
            image->height, texels_across(source->height, maps[i].scale.v, picture->map.scale.v));
    }
}

static float unmap(float in_tile, float scale, float offset)
{
    return scale != 0 ? (in_tile - offset) / scale : 0;
}

typedef struct {
    kiln_picture *picture;
    kiln_srgb_table srgb;
} merge_job;

static void merge_rows(void *user, size_t begin, size_t end)
{
    const merge_job *job = user;
    const kiln_picture *picture = job->picture;
    const kiln_texture_level *image = &picture->image;
    const kiln_map *map = &picture->map;
    uint8_t *texel = image->rgba + 4 * begin * (size_t)image->width;
    for (size_t y = begin; y < end; y++)
        for (int x = 0; x < image->width; x++, texel += 4) {
            const kiln_uv uv = {unmap((x + 0.5f) / image->width, map->scale.u, map->offset.u),
                                unmap(1 - (y + 0.5f) / image->height, map->scale.v, map->offset.v)};
            const kiln_rgb color = kiln_picture_color(picture, uv, 0);
            kiln_srgb_bytes(&job->srgb, kiln_tone(KILN_TONEMAP_CLIP, color), texel);
            texel[3] = (uint8_t)lroundf(255 * kiln_material_opacity(&picture->paint, uv));
        }
}

static void measure(kiln_picture *picture)
{
    const kiln_texture_level *image = &picture->image;
    const uint64_t texels = (uint64_t)image->width * (uint64_t)image->height;
    unsigned histogram[256] = {0}, below = 0;
    /* Steps of a large prime fall in with no pattern of rows or columns. */
    for (uint64_t i = 0; i < STATISTICS_SAMPLES; i++) {
        const uint8_t *texel = image->rgba + 4 * (i * 2654435761u % texels);
        histogram[(int)kiln_rgb_peak((kiln_rgb){texel[0], texel[1], texel[2]})]++;
    }
    for (int byte = 0; byte < 256; below += histogram[byte++]) {
        const float value = kiln_srgb_decode(byte / 255.0f);
        picture->mean += value * histogram[byte] / STATISTICS_SAMPLES;
        if (below < 0.95 * STATISTICS_SAMPLES)
            picture->bright = value;
    }
}

bool kiln_picture_make(kiln_context *ctx, kiln_picture *picture)
{
    kiln_texture_level *image = &picture->image;
    if (picture->is_merged) {
        choose_size(picture);
        merge_job job = {.picture = picture};
        kiln_srgb_table_fill(&job.srgb);
        if (!KILN_NEW(ctx, image->rgba, 4 * (size_t)image->width * (size_t)image->height) ||
            !kiln_parallel_for(ctx, (size_t)image->height, 16, merge_rows, &job))
            return false;
    } else {
        *image = picture->map.texture->levels[0];
    }
    measure(picture);
    return true;
}

void kiln_picture_free(kiln_picture *picture)
{
    if (picture->is_merged)
        kiln_free(picture->image.rgba);
}
