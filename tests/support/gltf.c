#include "tests/support/gltf.h"

#include "base/vec.h"
#include "tests/support/process.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gltf_file gltf_open(char *bytes, size_t size)
{
    uint32_t head[5];
    memcpy(head, bytes, sizeof head);
    assert_memory_equal(bytes, "glTF", 4);
    assert_int_equal(head[2], size);
    const gltf_file file = {bytes, cJSON_ParseWithLength(bytes + sizeof head, head[3]),
                            (uint8_t *)bytes + sizeof head + head[3] + 8};
    assert_non_null(file.json);
    return file;
}

gltf_file gltf_read(workspace *space, const char *name)
{
    size_t size;
    char *bytes = workspace_read(space, name, &size);
    return gltf_open(bytes, size);
}

void gltf_close(gltf_file *file)
{
    cJSON_Delete(file->json);
    free(file->bytes);
}

const uint8_t *gltf_view(const gltf_file *file, int view, size_t *size)
{
    *size = (size_t)json_number(file->json, "bufferViews/%d/byteLength", view);
    return file->buffer + (size_t)json_number(file->json, "bufferViews/%d/byteOffset", view);
}

double gltf_accessor_value(const gltf_file *file, int index, int item, int component)
{
    const cJSON *accessor = json_at(file->json, "accessors/%d", index);
    const char *shape = json_text(accessor, "type");
    const int view = (int)json_number(accessor, "bufferView");
    const double stride = json_number(file->json, "bufferViews/%d/byteStride", view);
    const int at = (stride > 0 ? 0 : item * (shape[0] == 'V' ? shape[3] - '0' : 1)) + component;
    size_t size;
    const void *values = gltf_view(file, view, &size) + (stride > 0 ? item * (int)stride : 0);
    switch ((int)json_number(accessor, "componentType")) {
    case 5121:
        return ((const uint8_t *)values)[at] / (json_at(accessor, "normalized") ? 255.0 : 1);
    case 5123:
        return ((const uint16_t *)values)[at] / (json_at(accessor, "normalized") ? 65535.0 : 1);
    case 5125:
        return ((const uint32_t *)values)[at];
    default:
        return ((const float *)values)[at];
    }
}

double gltf_value(const gltf_file *file, const cJSON *primitive, const char *attribute, int vertex,
                  int component)
{
    return gltf_accessor_value(file, (int)json_number(primitive, "attributes/%s", attribute),
                               vertex, component);
}

typedef struct {
    const gltf_file *file;
    const cJSON *primitive;
    int vertices[3];
    double weights[3];
} spot;

static bool find_spot(spot *at, double x, double y)
{
    const int indices = (int)json_number(at->primitive, "indices");
    for (int first = 0; first < json_number(at->file->json, "accessors/%d/count", indices);
         first += 3) {
        kiln_vec3 to[3];
        for (int i = 0; i < 3; i++) {
            const int v = at->vertices[i] =
                (int)gltf_accessor_value(at->file, indices, first + i, 0);
            to[i] = (kiln_vec3){gltf_value(at->file, at->primitive, "POSITION", v, 0) - x,
                                gltf_value(at->file, at->primitive, "POSITION", v, 1) - y, 0};
        }
        for (int i = 0; i < 3; i++)
            at->weights[i] =
                kiln_cross(to[(i + 1) % 3], to[(i + 2) % 3]).z / (2 * kiln_area_normal(to).z);
        if (at->weights[0] >= 0 && at->weights[1] >= 0 && at->weights[2] >= 0)
            return true;
    }
    return false;
}

static float interpolate(const spot *at, const char *attribute, int component)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += at->weights[i] *
               gltf_value(at->file, at->primitive, attribute, at->vertices[i], component);
    return (float)sum;
}

static int texel_along(const spot *at, const cJSON *reference, int axis, int size, bool clamps)
{
    const cJSON *transform = json_at(reference, "extensions/KHR_texture_transform");
    double t = interpolate(at, "TEXCOORD_0", axis);
    if (transform)
        t = t * json_number(transform, "scale/%d", axis) +
            json_number(transform, "offset/%d", axis);
    return (int)kiln_clamp(size * (clamps ? t : t - floor(t)), 0, size - 1);
}

static void apply_texture(const spot *at, const cJSON *reference, gltf_sight *sight)
{
    const cJSON *root = at->file->json;
    const cJSON *texture = json_at(root, "textures/%d", (int)json_number(reference, "index"));
    const int view = json_number(root, "images/%d/bufferView", (int)json_number(texture, "source"));
    const bool clamps =
        json_number(root, "samplers/%d/wrapS", (int)json_number(texture, "sampler")) == 33071;
    size_t size;
    const uint8_t *bytes = gltf_view(at->file, view, &size);
    int width, height, channels;
    uint8_t *rgba = stbi_load_from_memory(bytes, (int)size, &width, &height, &channels, 4);
    assert_non_null(rgba);
    const uint8_t *texel = rgba + 4 * (texel_along(at, reference, 1, height, clamps) * width +
                                       texel_along(at, reference, 0, width, clamps));
    sight->color = kiln_rgb_mul(sight->color, (kiln_rgb){kiln_srgb_decode(texel[0] / 255.0f),
                                                         kiln_srgb_decode(texel[1] / 255.0f),
                                                         kiln_srgb_decode(texel[2] / 255.0f)});
    sight->alpha *= texel[3] / 255.0f;
    stbi_image_free(rgba);
}

static gltf_sight sight_at(const spot *at)
{
    const cJSON *material =
        json_at(at->file->json, "materials/%d", (int)json_number(at->primitive, "material"));
    const cJSON *alpha = json_at(material, "pbrMetallicRoughness/baseColorFactor/3");
    const cJSON *texture = json_at(material, "pbrMetallicRoughness/baseColorTexture");
    gltf_sight sight = {kiln_grey(1), alpha ? alpha->valuedouble : 1, material};
    if (json_at(at->primitive, "attributes/COLOR_0"))
        sight.color = (kiln_rgb){interpolate(at, "COLOR_0", 0), interpolate(at, "COLOR_0", 1),
                                 interpolate(at, "COLOR_0", 2)};
    if (texture)
        apply_texture(at, texture, &sight);
    return sight;
}

gltf_sight gltf_look_at(const gltf_file *file, double x, double y)
{
    for (const cJSON *mesh = json_at(file->json, "meshes/0"); mesh; mesh = mesh->next)
        for (spot at = {.file = file, .primitive = json_at(mesh, "primitives/0")}; at.primitive;
             at.primitive = at.primitive->next)
            if (find_spot(&at, x, y))
                return sight_at(&at);
    fail_msg("no triangle lies at %g, %g", x, y);
    return (gltf_sight){0};
}

void assert_valid_gltf(workspace *space, const char *name)
{
#ifndef KILN_ALL_TESTS
    if (access(KILN_SOURCE_DIR "/scripts/node/node_modules/gltf-validator", F_OK) != 0) {
        print_message("not validated: scripts/test installs the glTF validator\n");
        return;
    }
#endif
    const char *script = KILN_SOURCE_DIR "/scripts/node/validate-gltf.js";
    const process_result *result = run_process(space, "node", script, name);
    if (result->status != 0)
        fail_msg("%s%s", result->out, result->err);
}
