#include "tests/support/gltf_text.h"

#include "io/files/bytes.h"
#include "tests/support/draco_file.h"

#include <meshoptimizer.h>
#include <stdio.h>

static void append(char *list, size_t size, const char *members)
{
    const size_t used = strlen(list);
    assert_true((size_t)snprintf(list + used, size - used, "%s{%s}", used ? "," : "", members) <
                size - used);
}

static size_t add_bytes(gltf_text *text, const void *bytes, size_t size)
{
    const size_t offset = text->size;
    text->size += (size + 3) / 4 * 4;
    assert_true(text->size <= sizeof text->binary);
    memcpy(text->binary + offset, bytes, size);
    return offset;
}

int gltf_add_view(gltf_text *text, const void *bytes, size_t size, const char *members)
{
    char view[512];
    snprintf(view, sizeof view, "'buffer':0,'byteOffset':%zu,'byteLength':%zu%s",
             add_bytes(text, bytes, size), size, members);
    append(text->views, sizeof text->views, view);
    return text->view_count++;
}

int gltf_add_accessor(gltf_text *text, const char *format, ...)
{
    char members[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(members, sizeof members, format, arguments);
    va_end(arguments);
    append(text->accessors, sizeof text->accessors, members);
    return text->accessor_count++;
}

int gltf_add_array(gltf_text *text, const char *type, int component_type, int count,
                   const void *bytes, size_t size, const char *members)
{
    return gltf_add_accessor(text, "'bufferView':%d,'type':'%s','componentType':%d,'count':%d%s",
                             gltf_add_view(text, bytes, size, ""), type, component_type, count,
                             members);
}

gltf_text gltf_with_square(workspace *space)
{
    gltf_text text = {.space = space};
    gltf_add_floats(&text, "VEC3", 4, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    gltf_add_floats(&text, "VEC3", 4, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    gltf_add_floats(&text, "VEC2", 4, 0, 1, 1, 1, 1, 0, 0, 0);
    gltf_add_array(&text, "SCALAR", 5121, 6, (uint8_t[]){0, 1, 2, 0, 2, 3}, 6, "");
    return text;
}

const char *gltf_write(const gltf_text *text, const char *name, const char *members)
{
    const bool is_binary = strstr(name, ".glb") != NULL;
    char json[1 << 14];
    size_t length = (size_t)snprintf(
        json, sizeof json,
        "{%s,'asset':{'version':'2.0'},'buffers':[{%s'byteLength':%zu}],"
        "'bufferViews':[%s],'accessors':[%s]}   ",
        members, is_binary ? "" : "'uri':'a.bin',", text->size, text->views, text->accessors);
    assert_true(length < sizeof json);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    if (!is_binary) {
        workspace_write_bytes(text->space, "a.bin", text->binary, text->size);
        return workspace_write(text->space, name, json);
    }
    length -= length % 4;
    const uint32_t head[] = {0x46546c67, 2, 28 + length + text->size, length, 0x4e4f534a};
    const uint32_t binary_head[] = {text->size, 0x004e4942};
    uint8_t file[28 + sizeof json + sizeof text->binary];
    uint8_t *at = kiln_put(kiln_put(file, head, sizeof head), json, length);
    kiln_put(kiln_put(at, binary_head, sizeof binary_head), text->binary, text->size);
    return workspace_write_bytes(text->space, name, file, head[2]);
}

kiln_scene *gltf_load(const gltf_text *text, const char *members, const kiln_scene_options *options)
{
    kiln_scene *scene;
    if (kiln_scene_load(text->space->ctx, gltf_write(text, "a.glb", members), options, &scene))
        fail_msg("%s", kiln_context_error(text->space->ctx));
    assert_sound_scene(scene);
    return scene;
}

kiln_scene *gltf_load_material(workspace *space, const char *material, const char *sampler,
                               const kiln_scene_options *options)
{
    gltf_text text = gltf_with_square(space);
    gltf_add_floats(&text, "VEC2", 4, 1, 1, 0, 1, 0, 0, 1, 0); /* mirrored from left to right */
    char members[2048];
    snprintf(members, sizeof members,
             "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{" SQUARE_ATTRIBUTES
             ",'TEXCOORD_1':4},'indices':3,'material':0}]}],'materials':[{%s}],'samplers':[{%s}],"
             "'textures':[{'source':0,'sampler':0},{'source':1,'sampler':0}],"
             "'images':[{'uri':'0.png'},{'uri':'1.png'}]",
             material, sampler);
    return gltf_load(&text, members, options);
}

/* Accessor 4 has the square's positions under meshopt, and 5 a sparse shift of its last corner. */
static void add_medley_accessors(gltf_text *text)
{
    uint8_t packed[512];
    char members[256];
    const size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, text->binary, 4, 12);
    snprintf(members, sizeof members,
             ",'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':%zu,"
             "'byteLength':%zu,'byteStride':12,'count':4,'mode':'ATTRIBUTES'}}",
             text->size, size);
    gltf_add_accessor(text, "'bufferView':%d,'type':'VEC3','componentType':5126,'count':4",
                      gltf_add_view(text, packed, size, members));
    const int index = gltf_add_view(text, (uint8_t[]){3}, 1, "");
    gltf_add_accessor(text,
                      "'type':'VEC3','componentType':5126,'count':4,'sparse':{'count':1,'indices':"
                      "{'bufferView':%d,'componentType':5121},'values':{'bufferView':%d}}",
                      index, gltf_add_view(text, (float[]){0, 1, 0}, 12, ""));
    gltf_add_accessor(text, "'type':'VEC4','componentType':5121,'count':4");
    uint8_t full[16];
    memset(full, 200, sizeof full);
    gltf_add_array(text, "VEC4", 5121, 4, full, sizeof full, ",'normalized':true");
    gltf_add_floats(text, "VEC3", 2, 2, 0, 0, 4, 0, 0);
    assert_int_equal(
        gltf_add_view(text, packed, draco_pack_square(false, packed, sizeof packed), ""), 9);
}

const char *gltf_write_medley(workspace *space, const char *name)
{
    write_png_row(space, "holes.png", 2, 4, (uint8_t[]){200, 90, 40, 255, 40, 90, 200, 100});
    write_png_row(space, "opaque.png", 2, 3, (uint8_t[]){150, 128, 240, 100, 200, 20});
    gltf_text text = gltf_with_square(space);
    add_medley_accessors(&text);
    return gltf_write(
        &text, name,
        "'extensionsUsed':['KHR_materials_sheen'],'scenes':[{'nodes':[0,2,3,4,5,6]}],"
        "'nodes':[{'name':'tree','children':[1],'scale':[-1,1,1]},"
        "{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':8}}}},"
        "{'mesh':1,'skin':0},{'mesh':2,'translation':[0,-2,0]},"
        "{'camera':0,'translation':[-1,0,8],'extensions':{'KHR_lights_punctual':{'light':0}}},"
        "{'rotation':[0,0.1,0,1],'extensions':{'KHR_lights_punctual':{'light':1}}},"
        "{'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0.5,1]}],'skins':[{'joints':[6]}],"
        "'meshes':[{'primitives':[{'attributes':{" SQUARE_ATTRIBUTES ",'TEXCOORD_1':2},'indices':3,"
        "'material':0}]},{'weights':[0.5],'primitives':[{'attributes':{'POSITION':4,'TEXCOORD_0':2,"
        "'JOINTS_0':6,'WEIGHTS_0':7,'COLOR_0':7},'mode':6,'targets':[{'POSITION':5}],'material':1}]"
        "},"
        "{'primitives':[{'attributes':{'POSITION':0},'indices':3,'extensions':{"
        "'KHR_draco_mesh_compression':{'bufferView':9,'attributes':{'POSITION':0}}}}]}],"
        "'materials':[{'alphaMode':'MASK','alphaCutoff':0.7,'normalTexture':{'index':1,'texCoord':"
        "1},"
        "'pbrMetallicRoughness':{'baseColorTexture':{'index':0},'metallicRoughnessTexture':{'index'"
        ":1,"
        "'texCoord':1}}},{'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0,'extensions':{"
        "'KHR_texture_transform':{'rotation':1}}},'extensions':{'KHR_materials_"
        "pbrSpecularGlossiness':"
        "{'glossinessFactor':0.8,'specularGlossinessTexture':{'index':0}}}}],"
        "'textures':[{'source':0,'sampler':0},{'source':1}],'samplers':[{'wrapS':33648,'magFilter':"
        "9728}],"
        "'images':[{'uri':'holes.png'},{'uri':'opaque.png'}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':0.8}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':50},{'type':'"
        "directional'}]}}");
}
