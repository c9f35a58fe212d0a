#include "io/gltf/read/maps.h"

enum { LAST_SET = 255 };

static uint8_t wrap_of(const kiln_asset *asset, const cJSON *sampler, const char *key)
{
    const double code = kiln_gltf_number(asset, sampler, key, 0);
    for (kiln_wrap wrap = 0; wrap < KILN_WRAPS; wrap++)
        if (code == kiln_gl_wrap(wrap))
            return (uint8_t)wrap;
    return KILN_WRAP_REPEAT;
}

/* Extensions hold the images that are not PNG or JPEG, and a texture may have nothing else. */
static uint32_t image_of(const kiln_asset *asset, const cJSON *texture)
{
    static const char *const extensions[] = {"EXT_texture_webp", "KHR_texture_basisu",
                                             "EXT_texture_avif"};
    uint32_t image = kiln_gltf_index(asset, texture, "source", KILN_ASSET_IMAGES);
    for (size_t i = 0; image == KILN_NONE && i < sizeof extensions / sizeof *extensions; i++)
        image = kiln_gltf_index(asset, kiln_gltf_extension_of(asset, texture, extensions[i]),
                                "source", KILN_ASSET_IMAGES);
    return image;
}

/* KHR_texture_transform scales, rotates and then shifts, with v downward. Seen with v upward, its
 * s v + o becomes s v + (1 - s - o). */
static void read_transform(const kiln_asset *asset, const cJSON *transform, kiln_gltf_map *map)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    kiln_gltf_numbers(asset, transform, "offset", offset, 2);
    kiln_gltf_numbers(asset, transform, "scale", scale, 2);
    const double angle = kiln_gltf_number(asset, transform, "rotation", 0);
    const size_t set = kiln_gltf_whole(asset, transform, "texCoord", map->layout.set, LAST_SET);
    map->layout = (kiln_gltf_layout){set, {{1, 0}, {0, 1}}};
    if (angle != 0) {
        const double c = cos(angle), s = sin(angle);
        map->layout =
            (kiln_gltf_layout){set, {{c * scale[0], s * scale[1]}, {-s * scale[0], c * scale[1]}}};
        scale[0] = scale[1] = 1;
    }
    map->map.scale = (kiln_uv){(float)scale[0], (float)scale[1]};
    map->map.offset = (kiln_uv){(float)offset[0], (float)(1 - scale[1] - offset[1])};
}

kiln_gltf_map kiln_gltf_map_read(const kiln_asset *asset, const cJSON *owner, const char *key)
{
    const cJSON *info = kiln_gltf_object(asset, owner, key);
    const cJSON *texture = kiln_gltf_referent(asset, info, "index", KILN_ASSET_TEXTURES);
    const cJSON *sampler = kiln_gltf_referent(asset, texture, "sampler", KILN_ASSET_SAMPLERS);
    kiln_gltf_map map = {.is_named = texture != NULL, .image = image_of(asset, texture)};
    map.layout.set = kiln_gltf_whole(asset, info, "texCoord", 0, LAST_SET);
    map.map.sampler =
        (kiln_texture_sampler){wrap_of(asset, sampler, "wrapS"), wrap_of(asset, sampler, "wrapT"),
                               kiln_gltf_number(asset, sampler, "magFilter", 0) == KILN_GL_NEAREST};
    read_transform(asset, kiln_gltf_extension_of(asset, info, "KHR_texture_transform"), &map);
    return map;
}

static bool layouts_agree(const kiln_gltf_layout *a, const kiln_gltf_layout *b)
{
    bool agree = a->set == b->set;
    for (int i = 0; i < 4; i++)
        agree &= a->rows[i / 2][i % 2] == b->rows[i / 2][i % 2];
    return agree;
}

bool kiln_gltf_map_lay_out(kiln_gltf_map *map, kiln_gltf_material *material, int most)
{
    int place = 0;
    while (place < material->layout_count &&
           !layouts_agree(&material->layouts[place], &map->layout))
        place++;
    if (place >= most)
        return false;
    if (place == material->layout_count)
        material->layouts[material->layout_count++] = map->layout;
    map->map.uses_second_uvs = place == 1;
    return true;
}
