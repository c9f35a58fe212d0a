/* What the materials of glTF files mean. Expected values follow the specification. */
#include "tests/support/contents.h"
#include "tests/support/gltf_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>

#define PBR(members) "'pbrMetallicRoughness':{" members "}"
#define EXTENSION(name, members) "'extensions':{'KHR_" name "':{" members "}}"
#define TEXTURED(members) PBR("'metallicFactor':0,'baseColorTexture':{'index':0" members "}")
#define NEAREST "'magFilter':9728"

/* Barycentric, in the square's first face: at x = 0.25 and 0.75, and y = 0.1. */
static const kiln_uv left = {0.15f, 0.1f}, right = {0.65f, 0.1f};

static kiln_scene *load(workspace *space, const char *material)
{
    return gltf_load_material(space, material, "", NULL);
}

/* For a material with no maps; its name is gone. */
static kiln_material meaning(workspace *space, const char *material)
{
    kiln_scene *scene = load(space, material);
    const kiln_material found = scene->materials[0];
    kiln_scene_free(scene);
    return found;
}

static kiln_rgb albedo_at(const kiln_scene *scene, kiln_uv at)
{
    return kiln_face_albedo(scene, scene->materials, 0, at, 0);
}

static float opacity_at(const kiln_scene *scene, kiln_uv at)
{
    return kiln_material_opacity(scene->materials, kiln_face_uv(&scene->model, 0, at));
}

static void write_red_and_green(workspace *space, const char *name)
{
    write_png_row(space, name, 2, 3, (uint8_t[]){255, 0, 0, 0, 255, 0});
}

static void a_dielectric_has_its_colour_and_the_highlight_of_its_index(void **state)
{
    kiln_material material = meaning(
        *state, PBR("'baseColorFactor':[0.2,0.4,7,0.5],'metallicFactor':0,'roughnessFactor':0.3"));
    assert_int_equal(material.kind, KILN_MATERIAL_DIFFUSE);
    assert_rgb(material.albedo, 0.2, 0.4, 1, 1e-7);
    assert_rgb(material.gloss, 0.04, 0.04, 0, 1e-7);
    assert_near(material.roughness, 0.3, 1e-7);
    assert_near(material.opacity, 1, 0);
    material = meaning(
        *state,
        PBR("'baseColorFactor':[0,0,0,1],'metallicFactor':0") ",'extensions':{"
                                                              "'KHR_materials_ior':{'ior':2},'KHR_"
                                                              "materials_specular':{'"
                                                              "specularFactor':0.5,"
                                                              "'specularColorFactor':[1,0,20]}}");
    assert_rgb(material.gloss, 0.5 / 9, 0, 0.5, 1e-7);
}

static void metal_takes_its_share_of_the_base_colour_at_each_point(void **state)
{
    write_red_and_green(*state, "0.png");
    write_png_row(*state, "1.png", 2, 3, (uint8_t[]){0, 51, 255, 0, 255, 0});
    kiln_scene *scene =
        load(*state, PBR("'baseColorTexture':{'index':0},'metallicFactor':0.75,"
                         "'roughnessFactor':0.5,'metallicRoughnessTexture':{'index':1}"));
    assert_int_equal(scene->materials->kind, KILN_MATERIAL_MIRROR);
    assert_rgb(albedo_at(scene, left), 0.25, 0, 0, 1e-6);
    assert_rgb(kiln_face_tint(scene, scene->materials, 0, left, 0), 0.75, 0, 0, 1e-6);
    assert_rgb(albedo_at(scene, right), 0, 1, 0, 1e-6);
    assert_near(kiln_face_roughness(scene, scene->materials, 0, left), 0.1, 1e-6);
    assert_near(kiln_face_roughness(scene, scene->materials, 0, right), 0.5, 1e-6);
    kiln_scene_free(scene);

    write_png_row(*state, "1.png", 1, 3, (uint8_t[]){0, 255, 1});
    assert_int_equal(meaning(*state, PBR("'metallicRoughnessTexture':{'index':1}")).kind,
                     KILN_MATERIAL_DIFFUSE);
}

static void mtl_maps_of_metal_roughness_and_normals_mean_the_same(void **state)
{
    write_png_row(*state, "orm.png", 2, 3, (uint8_t[]){0, 51, 255, 0, 255, 0});
    write_png_row(*state, "n.png", 1, 3, (uint8_t[]){128, 128, 255});
    workspace_write(*state, "scene.mtl",
                    "newmtl m\nKd 0.8\nPr 0.5\nmap_Pr -imfchan g orm.png\n"
                    "map_Pm -imfchan b orm.png\nnorm -bm 2 n.png\n");
    kiln_scene *scene =
        load_obj(*state, "mtllib scene.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nvt 1 0\n"
                         "vt 1 1\nusemtl m\nf 1/1 2/2 3/3\n");
    assert_near(albedo_at(scene, left).r, 0, 1e-6);
    assert_near(kiln_face_tint(scene, scene->materials, 0, left, 0).r, 0.8, 1e-6);
    assert_near(albedo_at(scene, right).r, 0.8, 1e-6);
    assert_near(kiln_face_roughness(scene, scene->materials, 0, left), 0.1, 1e-6);
    assert_true(scene->materials->has_normal_map && scene->materials->bump_scale == 2);
    assert_int_equal(count_warnings(((workspace *)*state)->ctx), 0);
    kiln_scene_free(scene);
}

static void the_alpha_mode_says_what_alpha_does(void **state)
{
    static const struct {
        const char *mode;
        double left, right;
    } rows[] = {{"'alphaMode':'OPAQUE'", 1, 1},
                {"'alphaMode':'BLEND'", 0.1, 0.5},
                {"'alphaMode':'MASK'", 0, 1},
                {"'alphaMode':'MASK','alphaCutoff':0.09", 1, 1},
                {"'alphaMode':'MASK','alphaCutoff':0.11", 0, 1},
                {"'alphaMode':'MASK','alphaCutoff':0.6", 0, 0}};
    write_png_row(*state, "0.png", 2, 4, (uint8_t[]){255, 0, 0, 51, 0, 255, 0, 255});
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char material[256];
        snprintf(
            material, sizeof material,
            "%s," PBR(
                "'metallicFactor':0,'baseColorFactor':[1,1,1,0.5],'baseColorTexture':{'index':0}"),
            rows[i].mode);
        kiln_scene *scene = gltf_load_material(*state, material, NEAREST, NULL);
        assert_near(opacity_at(scene, left), rows[i].left, 1e-6);
        assert_near(opacity_at(scene, right), rows[i].right, 1e-6);
        kiln_scene_free(scene);
    }
    kiln_scene *scene = load(*state, TEXTURED("")); /* an alpha that is ignored weighs no colour */
    assert_rgb(albedo_at(scene, (kiln_uv){0.4f, 0.1f}), 0.5, 0.5, 0, 1e-6);
    assert_int_equal(scene->texture_count, 1);
    kiln_scene_free(scene);
}

static void samplers_wrap_each_axis_in_their_own_way(void **state)
{
    static const struct {
        const char *sampler;
        double red[3]; /* at u = 0.375, 1.25 and 1.75 */
    } rows[] = {{"", {0.75, 1, 0}},
                {"'wrapT':33071", {0.75, 1, 0}},
                {"'wrapS':33071", {0.75, 0, 0}},
                {"'wrapS':33648", {0.75, 0, 1}},
                {NEAREST, {1, 1, 0}}};
    static const float us[] = {0.375f, 1.25f, 1.75f};
    write_red_and_green(*state, "0.png");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        kiln_scene *scene = gltf_load_material(*state, TEXTURED(""), rows[i].sampler, NULL);
        for (int k = 0; k < 3; k++)
            assert_near(kiln_material_albedo(scene->materials, (kiln_uv){us[k], 0.5f}, 0).r,
                        rows[i].red[k], 1e-6);
        kiln_scene_free(scene);
    }
}

/* `left` has the coordinates (0.25, 0.9), with v downward. */
static void a_transform_scales_then_rotates_then_shifts(void **state)
{
    write_red_and_green(*state, "0.png");
    for (int turns = 0; turns < 2; turns++) {
        char material[256];
        snprintf(material, sizeof material,
                 TEXTURED("," EXTENSION("texture_transform",
                                        "'scale':[2,3],'offset':[5,7],'rotation':%.9f")),
                 turns * KILN_PI / 2);
        kiln_scene *scene = load(*state, material);
        const kiln_uv at =
            kiln_map_uv(&scene->materials->albedo_map, kiln_face_uv(&scene->model, 0, left));
        assert_near(at.u, turns ? 5 + 2.7 : 5 + 0.5, 1e-5);
        assert_near(1 - at.v, turns ? 7 - 0.5 : 7 + 2.7, 1e-5);
        kiln_scene_free(scene);
    }
}

static void each_map_reads_the_set_of_coordinates_that_it_names(void **state)
{
    write_red_and_green(*state, "0.png");
    kiln_scene *scene = load(*state, "'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0}," PBR(
                                         "'metallicFactor':0,'baseColorTexture':{'index':0,'"
                                         "texCoord':1},'metallicRoughnessTexture':{'index':0}"));
    assert_rgb(albedo_at(scene, left), 0, 1, 0, 1e-6);
    assert_near(kiln_face_roughness(scene, scene->materials, 0, left), 0, 1e-6);
    assert_near(kiln_face_roughness(scene, scene->materials, 0, right), 1, 1e-6);
    assert_rgb(scene->materials->emission, 0.5, 0.5, 0, 0.005); /* the mean, to a step of sRGB */
    assert_noted(((workspace *)*state)->ctx, "ignored", "emissiveTexture");
    kiln_scene_free(scene);
}

static void vertex_colours_multiply_the_base_colour_where_there_are_any(void **state)
{
    gltf_text text = gltf_with_square(*state);
    const uint16_t colors[16] = {65535, 13107, 0, 100};
    gltf_add_array(&text, "VEC4", 5123, 4, colors, sizeof colors, ",'normalized':true");
    kiln_scene *scene = gltf_load(
        &text,
        "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{" SQUARE ",'material':0},{'attributes':"
        "{'POSITION':0,'COLOR_0':4},'indices':3,'material':0},{" SQUARE "}]}],'materials':[{"
        "'alphaMode':'BLEND'," PBR("'metallicFactor':0,'baseColorFactor':[0.5,0.5,0.5,1]") "}]",
        NULL);
    static const kiln_rgb exact[] = {{0.5f, 0.5f, 0.5f}, {0.5f, 0.1f, 0}, {0.6f, 0.6f, 0.6f}};
    for (size_t i = 0; i < 3; i++)
        assert_rgb(
            kiln_face_albedo(scene, kiln_face_material(scene, 2 * i), 2 * i, (kiln_uv){0, 0}, 0),
            exact[i].r, exact[i].g, exact[i].b, 1e-6);
    assert_noted(text.space->ctx, "ignored", "the alpha of vertex colours");
    kiln_scene_free(scene);
}

static void emission_is_its_factor_times_its_strength_and_its_map(void **state)
{
    write_red_and_green(*state, "0.png");
    kiln_scene *scene = load(
        *state,
        "'doubleSided':true,'emissiveFactor':[1,0.5,1],'emissiveTexture':{'index':0}," EXTENSION(
            "materials_emissive_strength", "'emissiveStrength':30"));
    assert_rgb(kiln_material_emission(scene->materials, (kiln_uv){0.75f, 0.5f}, 0), 0, 15, 0, 1e-5);
    assert_false(scene->sky.is_default);
    assert_noted(((workspace *)*state)->ctx, "ignored", "emission from the backs of faces");
    kiln_scene_free(scene);
}

static void transmission_makes_glass_of_the_base_colour(void **state)
{
#define GLASS(factor)                                                                              \
    PBR("'metallicFactor':0,'roughnessFactor':0,'baseColorFactor':[1,0.5,0.25,1]")                 \
    ",'extensions':{'KHR_materials_ior':{'ior':1.33},'KHR_materials_transmission':{'"              \
    "transmissionFactor':" #factor "}}"
    assert_int_equal(meaning(*state, GLASS(0.4)).kind, KILN_MATERIAL_DIFFUSE);
    assert_noted(((workspace *)*state)->ctx, "ignored", "transmission under 0.5");
    const kiln_material material = meaning(*state, GLASS(0.8));
    assert_int_equal(material.kind, KILN_MATERIAL_GLASS);
    assert_rgb(material.tint, 0.8, 0.4, 0.2, 1e-7);
    assert_near(material.index, 1.33, 1e-7);
}

static void specular_glossiness_gives_a_highlight_or_a_metal(void **state)
{
#define OLDER(members)                                                                             \
    EXTENSION("materials_pbrSpecularGlossiness",                                                   \
              "'diffuseFactor':[0.5,0.5,0.5,1],'glossinessFactor':0.75," members)
    kiln_material material = meaning(*state, OLDER("'specularFactor':[0.1,0.1,0.1]"));
    assert_rgb(material.albedo, 0.45, 0.45, 0.45, 1e-7);
    assert_rgb(material.gloss, 0.1, 0.1, 0.1, 1e-7);
    assert_near(material.roughness, 0.25, 0);
    material = meaning(*state, OLDER("'specularFactor':[1,0.8,0.3]"));
    assert_int_equal(material.kind, KILN_MATERIAL_MIRROR);
    assert_rgb(material.tint, 1, 0.8, 0.3, 1e-7);
    assert_rgb(material.albedo, 0, 0, 0, 0);

    write_png_row(*state, "0.png", 1, 4, (uint8_t[]){255, 0, 0, 51});
    kiln_scene *scene =
        load(*state, OLDER("'specularFactor':[0.3,1,1],'specularGlossinessTexture':{'index':0}"));
    assert_rgb(kiln_material_gloss(scene->materials, left, 0), 0.3, 0, 0, 1e-6);
    assert_near(kiln_face_roughness(scene, scene->materials, 0, left), 1 - 0.75 * 0.2, 1e-6);
    kiln_scene_free(scene);
}

static void an_unlit_material_is_matte(void **state)
{
    const kiln_material material = meaning(
        *state, PBR("'baseColorFactor':[0.1,0.2,0.3,1]") ",'emissiveFactor':[1,1,1]," EXTENSION(
                    "materials_unlit", ""));
    assert_int_equal(material.kind, KILN_MATERIAL_DIFFUSE);
    assert_rgb(kiln_rgb_add(material.albedo, kiln_rgb_add(material.gloss, material.emission)), 0.1,
               0.2, 0.3, 1e-7);
    assert_noted(((workspace *)*state)->ctx, "ignored", "KHR_materials_unlit");
}

static void a_lost_image_leaves_a_grey_dielectric_that_does_not_glow(void **state)
{
    workspace_write(*state, "0.png", "\xabKTX 20\xbb\r\n\x1a\n");
    const kiln_material material = meaning(
        *state, "'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0}," PBR(
                    "'baseColorTexture':{'index':0},'metallicRoughnessTexture':{'index':0}"));
    assert_int_equal(material.kind, KILN_MATERIAL_DIFFUSE);
    assert_near(material.albedo.g, 0.6, 1e-7);
    assert_false(kiln_material_emits(&material));
    assert_noted(((workspace *)*state)->ctx, "missing-texture", "/images/0: it is a KTX image");
}

static kiln_scene *load_embedded(workspace *space, const char *file, size_t size,
                                 const char *texture)
{
    gltf_text text = gltf_with_square(space);
    gltf_add_view(&text, file, size, "");
    char members[512];
    snprintf(members, sizeof members,
             "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{" SQUARE
             ",'material':0}]}],'materials':[{" TEXTURED(
                 "") "}],'textures':[{%s}],'images':[{'bufferView':4,'name':'oak'}]",
             texture);
    return gltf_load(&text, members, NULL);
}

static void an_embedded_image_keeps_nothing_but_its_pixels(void **state)
{
    write_red_and_green(*state, "0.png");
    size_t size;
    char *png = workspace_read(*state, "0.png", &size), file[512];
    static const char comment[] = "\0\0\0\6tEXtsecret\0\0\0"; /* before IEND, which has 12 bytes */
    memcpy(file, png, size - 12);
    memcpy(file + size - 12, comment, sizeof comment);
    memcpy(file + size - 12 + sizeof comment, png + size - 12, 12);
    kiln_scene *scene = load_embedded(*state, file, size + sizeof comment, "'source':0");
    assert_string_equal(scene->textures[0]->name, "oak");
    assert_int_equal(scene->textures[0]->file_size, size);
    assert_memory_equal(scene->textures[0]->file, png, size);
    kiln_scene_free(scene);
    free(png);
}

static void a_texture_may_have_only_a_webp_image(void **state)
{
    uint8_t *file;
    const size_t size = WebPEncodeLosslessRGB((uint8_t[]){255, 0, 0, 0, 255, 0}, 2, 1, 6, &file);
    kiln_scene *scene =
        load_embedded(*state, (char *)file, size, "'extensions':{'EXT_texture_webp':{'source':0}}");
    assert_rgb(albedo_at(scene, right), 0, 1, 0, 1e-6);
    kiln_scene_free(scene);
    WebPFree(file);
}

static void blenders_factor_is_noted_where_lamps_meet_emission(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    kiln_scene_free(gltf_load(
        &text,
        "'asset':{'version':'2.0','generator':'Khronos glTF Blender I/O "
        "v4.0.44'},'nodes':[{'mesh':0," EXTENSION(
            "lights_punctual", "'light':0") "}],'meshes':[{'primitives':[{" SQUARE
                                            ",'material':0}]}],"
                                            "'materials':[{'emissiveFactor':[1,1,1]}]," EXTENSION(
                                                "lights_punctual", "'lights':[{'type':'point'}]"),
        NULL));
    assert_noted(text.space->ctx, "blender-units", "683");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_dielectric_has_its_colour_and_the_highlight_of_its_index),
        workspace_test(metal_takes_its_share_of_the_base_colour_at_each_point),
        workspace_test(mtl_maps_of_metal_roughness_and_normals_mean_the_same),
        workspace_test(the_alpha_mode_says_what_alpha_does),
        workspace_test(samplers_wrap_each_axis_in_their_own_way),
        workspace_test(a_transform_scales_then_rotates_then_shifts),
        workspace_test(each_map_reads_the_set_of_coordinates_that_it_names),
        workspace_test(vertex_colours_multiply_the_base_colour_where_there_are_any),
        workspace_test(emission_is_its_factor_times_its_strength_and_its_map),
        workspace_test(transmission_makes_glass_of_the_base_colour),
        workspace_test(specular_glossiness_gives_a_highlight_or_a_metal),
        workspace_test(an_unlit_material_is_matte),
        workspace_test(a_lost_image_leaves_a_grey_dielectric_that_does_not_glow),
        workspace_test(an_embedded_image_keeps_nothing_but_its_pixels),
        workspace_test(a_texture_may_have_only_a_webp_image),
        workspace_test(blenders_factor_is_noted_where_lamps_meet_emission),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
