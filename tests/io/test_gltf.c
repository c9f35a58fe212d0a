#include "tests/support/gltf.h"
#include "tests/support/loading.h"
#include "tests/support/tiles.h"

#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gltf_file export_glb(tiles *row)
{
    size_t size;
    char *bytes = tiles_export(row, kiln_write_glb, "a.glb", &size);
    return gltf_open(bytes, size);
}

static void finish(tiles *row, gltf_file *glb)
{
    gltf_close(glb);
    tiles_close(row);
}

/* To within one step of an sRGB byte. */
static void assert_looks_like(kiln_rgb found, kiln_rgb exact)
{
    assert_near(255 * kiln_srgb_encode(found.r), 255 * kiln_srgb_encode(exact.r), 1);
    assert_near(255 * kiln_srgb_encode(found.g), 255 * kiln_srgb_encode(exact.g), 1);
    assert_near(255 * kiln_srgb_encode(found.b), 255 * kiln_srgb_encode(exact.b), 1);
}

static kiln_rgb decode(const uint8_t rgb[3])
{
    return (kiln_rgb){kiln_srgb_decode(rgb[0] / 255.0f), kiln_srgb_decode(rgb[1] / 255.0f),
                      kiln_srgb_decode(rgb[2] / 255.0f)};
}

static void compare_twins(workspace *space, const uint8_t texel[3], kiln_tonemap tonemap)
{
    static const kiln_rgb hues[] = {{1, 0.9f, 0.7f}, {0.3f, 0.5f, 1}, {1, 0, 0}};
    write_png_row(space, "t.png", 1, 3, texel);
    const kiln_rgb flat = decode(texel);
    char mtl[256];
    snprintf(mtl, sizeof mtl, "newmtl a\nKd 0.5 1 0.8\nmap_Kd t.png\nnewmtl b\nKd %.9f %.9f %.9f\n",
             0.5 * flat.r, flat.g, 0.8 * flat.b);
    tiles *row = tiles_open(space, mtl, 2);
    row->job.display = (kiln_display){2, tonemap};
    for (int tile = 0; tile < 60; tile++)
        tiles_add_whole(row, tile % 2,
                        kiln_rgb_scale(hues[tile / 2 % 3], ldexpf(0.01f, tile / 6 * 2)));
    gltf_file glb = export_glb(row);
    for (int tile = 0; tile < 60; tile += 2)
        assert_looks_like(gltf_look_at(&glb, tile + 0.5, 0.3).color,
                          gltf_look_at(&glb, tile + 1.5, 0.3).color);
    finish(row, &glb);
}

static void a_textured_surface_looks_like_its_flat_twin_in_any_light(void **state)
{
    static const uint8_t texels[][3] = {
        {255, 255, 255}, {128, 128, 128}, {12, 10, 8}, {200, 30, 0}, {20, 60, 140}};
    for (size_t i = 0; i < sizeof texels / sizeof *texels; i++)
        for (kiln_tonemap tonemap = 0; tonemap <= KILN_TONEMAP_CLIP; tonemap++)
            compare_twins(*state, texels[i], tonemap);
}

static void a_pattern_keeps_its_contrast_in_the_shade_and_in_the_sun(void **state)
{
    static const uint8_t texels[2][3] = {{40, 30, 20}, {150, 130, 100}};
    static const float lights[] = {0.3f, 15};
    write_png_row(*state, "t.png", 2, 3, (const uint8_t *)texels);
    tiles *row = tiles_open(*state, "newmtl a\nKd 1\nmap_Kd t.png\n", 1);
    for (int tile = 0; tile < 2; tile++)
        tiles_add_whole(row, 0, kiln_grey(lights[tile]));
    gltf_file glb = export_glb(row);
    for (int tile = 0; tile < 2; tile++)
        for (int i = 0; i < 2; i++)
            assert_looks_like(
                gltf_look_at(&glb, tile + 0.25 + 0.5 * i, 0.4).color,
                kiln_tone(KILN_TONEMAP_SOFT, kiln_rgb_scale(decode(texels[i]), lights[tile])));
    size_t size, embedded_size;
    char *file = workspace_read(*state, "t.png", &size);
    assert_memory_equal(
        gltf_view(&glb, (int)json_number(glb.json, "images/0/bufferView"), &embedded_size), file,
        size);
    free(file);
    finish(row, &glb);
}

static void each_colour_of_a_palette_looks_like_its_own_twin(void **state)
{
    static const uint8_t texels[2][3] = {{15, 15, 25}, {250, 220, 200}};
    write_png_row(*state, "t.png", 2, 3, (const uint8_t *)texels);
    tiles *row = tiles_open(*state, "newmtl a\nKd 1\nmap_Kd t.png\n", 1);
    for (int tile = 0; tile < 20; tile++)
        tiles_add(row, 0, kiln_grey(ldexpf(0.2f, tile / 2)),
                  (kiln_uv){0.25f + 0.5f * (tile % 2), 0.5f}, 0);
    gltf_file glb = export_glb(row);
    for (int tile = 0; tile < 20; tile++)
        assert_looks_like(
            gltf_look_at(&glb, tile + 0.5, 0.3).color,
            kiln_tone(KILN_TONEMAP_SOFT, kiln_rgb_of(row->vertices[4 * tile].radiance)));
    finish(row, &glb);
}

static void maps_keep_their_scale_offset_and_clamp(void **state)
{
    /* A TGA file, which glTF cannot embed: white at the top left, and black elsewhere. */
    assert_true(
        stbi_write_tga(workspace_path(*state, "t.tga"), 2, 2, 1, (uint8_t[]){255, 0, 0, 0}));
    tiles *row = tiles_open(*state,
                            "newmtl a\nKd 1\nmap_Kd -s 2 3 -o 0.5 0.25 t.tga\n"
                            "newmtl b\nKd 1\nmap_Kd -s 2 3 -o -0.5 0.25 -clamp on t.tga\n",
                            2);
    tiles_add_whole(row, 0, kiln_grey(0.4f));
    tiles_add_whole(row, 1, kiln_grey(0.4f));
    gltf_file glb = export_glb(row);
    for (int i = 0; i < 100; i++) {
        const double u = 0.03 + 0.1 * (i % 10), v = 0.04 + 0.1 * floor(i / 10.0);
        const bool repeated = fmod(2 * u + 0.5, 1) < 0.5 && fmod(3 * v + 0.25, 1) > 0.5;
        const bool clamped = 2 * u - 0.5 < 0.5 && 3 * v + 0.25 > 0.5;
        assert_near(gltf_look_at(&glb, u, v).color.g, 0.4 * repeated, 1e-3);
        assert_near(gltf_look_at(&glb, 1 + u, v).color.g, 0.4 * clamped, 1e-3);
    }
    assert_valid_gltf(*state, "a.glb");
    finish(row, &glb);
}

static void cut_outs_become_alpha_masks(void **state)
{
    write_png_row(*state, "alpha.png", 2, 4, (uint8_t[]){255, 0, 0, 0, 255, 0, 0, 255});
    write_png_row(*state, "red.png", 1, 3, (uint8_t[]){255, 0, 0});
    write_png_row(*state, "mask.png", 2, 1, (uint8_t[]){0, 255});
    tiles *row = tiles_open(*state,
                            "newmtl a\nKd 1\nmap_Kd alpha.png\n"
                            "newmtl b\nKd 1\nmap_Kd red.png\nmap_d mask.png\n"
                            "newmtl c\nKd 1 0 0\nmap_d mask.png\n"
                            "newmtl d\nKd 1\nmap_Kd red.png\nmap_d -s 3 1 mask.png\n",
                            4);
    for (int tile = 0; tile < 4; tile++)
        tiles_add_whole(row, tile, kiln_grey(0.3f));
    gltf_file glb = export_glb(row);
    for (int tile = 0; tile < 4; tile++) {
        const gltf_sight solid = gltf_look_at(&glb, tile + 0.9, 0.5);
        assert_string_equal(json_text(solid.material, "alphaMode"), "MASK");
        assert_rgb(solid.color, 0.3, 0, 0, 1e-3);
        assert_near(solid.alpha, 1, 0);
        assert_near(gltf_look_at(&glb, tile + 0.1, 0.5).alpha, 0, 0);
    }
    assert_near(gltf_look_at(&glb, 3.25, 0.5).alpha, 1, 0);
    assert_valid_gltf(*state, "a.glb");
    finish(row, &glb);
}

static void a_textured_lamp_shows_its_emission_and_what_it_reflects(void **state)
{
    write_png_row(*state, "t.png", 2, 1, (uint8_t[]){0, 255});
    tiles *row = tiles_open(*state, "newmtl a\nKd 0.5\nKe 0.3 0 0\nmap_Ke t.png\n", 1);
    tiles_add_whole(row, 0, kiln_grey(0.2f));
    tiles_add_whole(row, 0, kiln_grey(0.2f));
    row->triangles[2].emits = row->triangles[3].emits = false;
    for (int i = 4; i < 8; i++)
        row->vertices[i].radiance[0] = 0.1f;
    gltf_file glb = export_glb(row);
    assert_looks_like(gltf_look_at(&glb, 0.25, 0.5).color, kiln_grey(0.1f));
    assert_looks_like(gltf_look_at(&glb, 0.75, 0.5).color, (kiln_rgb){0.4f, 0.1f, 0.1f});
    assert_looks_like(gltf_look_at(&glb, 1.75, 0.5).color, kiln_grey(0.1f));
    finish(row, &glb);
}

static void veils_and_glass_blend_and_mirrors_are_not_black(void **state)
{
    tiles *row = tiles_open(*state,
                            "newmtl a\nKd 1\nd 0.25\nnewmtl b\nillum 7\nTf 0.9 0.3 0.3\n"
                            "newmtl c\nillum 5\nKd 0\nKs 0.9\n",
                            3);
    for (int tile = 0; tile < 3; tile++)
        tiles_add_whole(row, tile, kiln_grey(0.5f));
    gltf_file glb = export_glb(row);
    const gltf_sight veil = gltf_look_at(&glb, 0.5, 0.3), glass = gltf_look_at(&glb, 1.5, 0.3);
    assert_string_equal(json_text(veil.material, "alphaMode"), "BLEND");
    assert_string_equal(json_text(glass.material, "alphaMode"), "BLEND");
    assert_near(veil.alpha, 0.25, 0);
    assert_near(glass.alpha, 0.5, 1e-6);
    assert_rgb(glass.color, 0.45, 0.15, 0.15, 1e-4);
    assert_rgb(gltf_look_at(&glb, 2.5, 0.3).color, 0.45, 0.45, 0.45, 1e-4);
    finish(row, &glb);
}

static void z_up_is_turned_and_scaled_to_metres(void **state)
{
    tiles *row = tiles_open(*state, "newmtl a\nKd 1\n", 1);
    tiles_add_whole(row, 0, kiln_grey(1));
    row->scene->up = (kiln_vec3){0, 0, 1};
    row->job.scale = 0.25;
    row->job.light_only = true; /* which has normals */
    gltf_file glb = export_glb(row);
    const cJSON *primitive = json_at(glb.json, "meshes/0/primitives/0");
    for (int axis = 0; axis < 3; axis++) {
        assert_near(gltf_value(&glb, primitive, "POSITION", 2, axis),
                    ((double[]){0.25, 0, -0.25})[axis], 0);
        assert_near(gltf_value(&glb, primitive, "NORMAL", 2, axis), axis == 1, 0);
    }
    finish(row, &glb);
}

static void light_only_keeps_names_and_uvs_but_no_texture(void **state)
{
    write_png_row(*state, "t.png", 1, 3, (uint8_t[]){90, 20, 20});
    tiles *row = tiles_open(*state, "newmtl a\nKd 1\nmap_Kd t.png\n", 1);
    tiles_add_whole(row, 0, (kiln_rgb){900, 1, 0.001f});
    row->job.light_only = true;
    row->job.display = (kiln_display){1.0f / 1024, KILN_TONEMAP_CLIP};
    gltf_file glb = export_glb(row);
    const gltf_sight sight = gltf_look_at(&glb, 0.5, 0.3);
    const double factor = json_number(glb.json, "asset/extras/light_factor");
    assert_near(sight.color.r / factor, 900, 1e-3);
    assert_near(sight.color.b / factor, 0.001, 1e-9);
    assert_string_equal(json_text(sight.material, "name"), "a");
    assert_string_equal(json_text(glb.json, "nodes/0/name"), "object a");
    assert_near(gltf_value(&glb, json_at(glb.json, "meshes/0/primitives/0"), "TEXCOORD_0", 1, 0), 1,
                0);
    assert_null(json_at(glb.json, "images"));
    assert_valid_gltf(*state, "a.glb");
    finish(row, &glb);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_textured_surface_looks_like_its_flat_twin_in_any_light),
        workspace_test(a_pattern_keeps_its_contrast_in_the_shade_and_in_the_sun),
        workspace_test(each_colour_of_a_palette_looks_like_its_own_twin),
        workspace_test(maps_keep_their_scale_offset_and_clamp),
        workspace_test(cut_outs_become_alpha_masks),
        workspace_test(a_textured_lamp_shows_its_emission_and_what_it_reflects),
        workspace_test(veils_and_glass_blend_and_mirrors_are_not_black),
        workspace_test(z_up_is_turned_and_scaled_to_metres),
        workspace_test(light_only_keeps_names_and_uvs_but_no_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
