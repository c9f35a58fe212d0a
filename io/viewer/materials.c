/* The page shades for itself, so each map goes in as it is, and as an image of its own. */
#include "io/viewer/sections.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/export/export.h"
#include "io/image/image_write.h"

/* Every WebGL 2 device takes 2048 texels. Up to quality 90, stb halves a JPEG's colour detail. */
enum { LONGEST_SIDE = 2048, JPEG_QUALITY = 88 };
enum { COLOR = -1 };

typedef struct {
    const kiln_texture *texture;
    int channel;  /* of a mask, or COLOR */
    float cutoff; /* of a mask, as in its material */
    kiln_bytes file;
} image;

typedef struct {
    kiln_payload *payload;
    image *images;
    size_t count;
} album;

static void add_map(album *self, cJSON *material, const char *key, const kiln_map *map, int channel,
                    float cutoff)
{
    if (!map->texture)
        return;
    size_t index = 0;
    while (index < self->count &&
           (self->images[index].texture != map->texture || self->images[index].channel != channel ||
            self->images[index].cutoff != cutoff))
        index++;
    if (index == self->count)
        self->images[self->count++] = (image){map->texture, channel, cutoff, {0}};
    kiln_json *json = &self->payload->json;
    cJSON *item = kiln_json_object(json, material, key);
    kiln_json_number(json, item, "image", (double)index);
    kiln_json_numbers(json, item, "placing",
                      (double[]){map->scale.u, map->scale.v, map->offset.u, map->offset.v}, 4);
    kiln_json_number(json, item, "sampler", kiln_texture_sampler_number(map->sampler));
}

static void add_material(album *self, cJSON *list, const kiln_solution *solution, size_t index,
                         bool is_drawn)
{
    const kiln_material *material = &solution->scene->materials[index];
    kiln_json *json = &self->payload->json;
    cJSON *item = kiln_json_object(json, list, NULL);
    kiln_payload_rgb(self->payload, item, "albedo", material->albedo);
    kiln_payload_rgb(self->payload, item, "sheen", kiln_material_sheen(material));
    kiln_payload_rgb(self->payload, item, "emission", material->emission);
    kiln_json_number(json, item, "cap", solution->albedo_caps[index]);
    kiln_json_number(json, item, "coverage", material->opacity);
    if (material->kind == KILN_MATERIAL_GLASS)
        kiln_json_number(json, item, "index", material->index);
    kiln_json_number(json, item, "set",
                     solution->groups.count ? solution->groups.of_material[index] : 0);
    if (!is_drawn)
        return;
    add_map(self, item, "albedoMap", &material->albedo_map, COLOR, 0);
    add_map(self, item, "emissionMap", &material->emission_map, COLOR, 0);
    add_map(self, item, "opacityMap", &material->opacity_map, material->opacity_channel,
            material->alpha_cutoff);
}

/* Encoding afresh also leaves behind what the author's file says of cameras and places. */
static void encode(kiln_context *ctx, image *self)
{
    const kiln_texture_level *level = self->texture->levels;
    while (level->width > LONGEST_SIDE || level->height > LONGEST_SIDE)
        level++;
    const size_t count = (size_t)level->width * (size_t)level->height;
    const int channels = self->channel == COLOR ? 3 : 1;
    const int first = self->channel == COLOR ? 0 : self->channel;
    uint8_t *texels;
    if (!KILN_NEW(ctx, texels, count * (size_t)channels))
        return;
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < channels; c++)
            texels[i * (size_t)channels + c] = level->rgba[4 * i + first + c];
    for (size_t i = 0; self->cutoff > 0 && i < count; i++)
        texels[i] = (float)texels[i] / 255 >= self->cutoff ? 255 : 0;
    kiln_texels_encode(ctx, (kiln_texels){level->width, level->height, channels, texels},
                       JPEG_QUALITY, &self->file);
    kiln_free(texels);
}

static void encode_images(void *user, size_t begin, size_t end)
{
    const album *self = user;
    for (size_t i = begin; i < end; i++)
        encode(self->payload->ctx, &self->images[i]);
}

void kiln_viewer_add_colors(kiln_payload *payload, const kiln_viewer_layout *layout)
{
    kiln_rgb *colors;
    if (!layout->solution->scene->model.colors ||
        !KILN_NEW(payload->ctx, colors, layout->spot_count))
        return;
    kiln_json_true(&payload->json, payload->json.root, "hasColors");
    for (size_t i = 0; i < layout->spot_count; i++)
        colors[i] = kiln_spot_color(layout->solution, layout->spots[i]);
    kiln_payload_light(payload, colors, layout->spot_count);
    kiln_free(colors);
}

void kiln_viewer_add_materials(kiln_payload *payload, const kiln_viewer_layout *layout)
{
    const kiln_solution *solution = layout->solution;
    kiln_json *json = &payload->json;
    album self = {.payload = payload};
    bool *is_drawn = NULL;
    if (!KILN_NEW(payload->ctx, is_drawn, solution->scene->material_count) ||
        !KILN_NEW(payload->ctx, self.images, 3 * solution->scene->material_count)) {
        kiln_free(is_drawn);
        return;
    }
    for (size_t i = 0; i < layout->part_count; i++)
        is_drawn[layout->parts[i].material] = true;
    cJSON *materials = kiln_json_array(json, json->root, "materials");
    for (size_t i = 0; i < solution->scene->material_count; i++)
        add_material(&self, materials, solution, i, is_drawn[i]);
    kiln_free(is_drawn);
    kiln_parallel_for(payload->ctx, self.count, 1, encode_images, &self);
    cJSON *images = kiln_json_array(json, json->root, "images");
    for (image *each = self.images; each < self.images + self.count; each++) {
        cJSON *item = kiln_json_object(json, images, NULL);
        kiln_json_number(json, item, "size", (double)each->file.size);
        if (each->channel != COLOR)
            kiln_json_true(json, item, "isMask");
        kiln_payload_bytes(payload, each->file.data, each->file.size);
        kiln_free(each->file.data);
    }
    kiln_free(self.images);
}
