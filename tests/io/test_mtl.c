/* What materials mean, in each exporter's dialect. */
#include "tests/support/loading.h"

#include <stdio.h>

#define ONE_FACE "mtllib scene.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
#define BLENDER "# Blender 3.4.1 MTL File: 'None'\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const kiln_uv left = {0.25f, 0.5f}, right = {0.75f, 0.5f};

static kiln_scene *load_mtl(workspace *space, const char *text)
{
    workspace_write(space, "scene.mtl", text);
    return load_obj(space, ONE_FACE);
}

/* For a material with no maps; its name is gone. */
static kiln_material meaning(workspace *space, const char *text)
{
    kiln_scene *scene = load_mtl(space, text);
    const kiln_material material = scene->materials[0];
    kiln_scene_free(scene);
    return material;
}

static void exporters_plain_materials_are_opaque_and_diffuse(void **state)
{
    static const char *const texts[] = {
        "newmtl m\nKd 0.4\n",
        "\xef\xbb\xbf  NEWMTL  m \r\n\tkd .4 4e-1 0.4 1 # grey\r\n",
        (BLENDER "newmtl m\nNs 250\nKa 1 1 1\nKd 0.4 0.4 0.4\nKs 0.5 0.5 0.5\nNi 1.45\nillum 2\n"),
        (BLENDER "newmtl m\nKd 0.4 0.4 0.4\nPr 0\nPm 0\naniso 0\nTf 0.9 0.9 0.9\nillum 2\n"),
        "newmtl m\nKd 0.4\nd 1\nTr 0\nTf 1 1 1\nNi 1.5\nillum 2\n",
        "newmtl m\nillum 4\nKd 0.4\nTf 1 1 1\nNi 1\n",
        "newmtl m\nillum 4\nKd 0.4\nTf 0 0 0\n",
        "newmtl m\nillum 3\nKd 0.4\nKs 0 0 0\n",
        "newmtl m\nKa 0 0 0\nKd 0.4\nKs 0.33 0.33 0.33\n",
        "newmtl m\nKd 0.4\nKs 1 1 1\nNs 1000\nillum 2\n",
        "newmtl m\nKd 0.4\nTr 1\nd 1\n",
        "newmtl m\nKd 0.4\nd 1\nTr 1\n",
        "newmtl unused\nKe 5 5 5\nKd nan\nmap_Kd lost.png\nnewmtl m\nKd 0.4\n",
    };
    workspace *space = *state;
    for (size_t i = 0; i < COUNT(texts); i++) {
        const kiln_material material = meaning(space, texts[i]);
        assert_int_equal(material.kind, KILN_MATERIAL_DIFFUSE);
        assert_rgb(material.albedo, 0.4, 0.4, 0.4, 1e-7);
        assert_false(kiln_material_emits(&material) || kiln_material_has_alpha(&material));
        assert_int_equal(count_warnings(space->ctx), 0);
    }
}

static void coverage_comes_from_d_and_then_from_tr(void **state)
{
    workspace *space = *state;
    assert_near(meaning(space, "newmtl m\nd 0.25\nTr 0.25\n").opacity, 0.25, 0);
    assert_near(meaning(space, "newmtl m\nTr 0.25\n").opacity, 0.75, 0);
    assert_near(meaning(space, "newmtl m\nd -halo 0.5\n").opacity, 0.5, 0);
    assert_near(meaning(space, BLENDER "newmtl m\nd 0.5\nillum 9\n").opacity, 0.5, 0);
    assert_near(meaning(space, "newmtl m\nTr 1\n").opacity, 1, 0);
    assert_noted(space->ctx, "lone-tr", "scene.mtl:1: material \"m\"");
    assert_near(meaning(space, "newmtl m\nd 0\n").opacity, 0, 0);
    assert_noted(space->ctx, "invisible-material", "d 0");
}

static void glass_is_illum_7_or_a_tinted_transparent_model(void **state)
{
    const kiln_material clear = meaning(*state, "newmtl m\nKd 0.5\nNi 1.33\nillum 7\n");
    assert_int_equal(clear.kind, KILN_MATERIAL_GLASS);
    assert_rgb(clear.tint, 1, 1, 1, 0);
    assert_rgb(clear.albedo, 0, 0, 0, 0);
    assert_near(clear.index, 1.33, 1e-7);
    for (int illum = 0; illum <= 10; illum++) {
        char text[64];
        snprintf(text, sizeof text, "newmtl m\nTf 0.25 0.5 1\nillum %d\n", illum);
        const kiln_material stained = meaning(*state, text);
        const bool is_glass = illum == 4 || illum == 6 || illum == 7 || illum == 9;
        assert_int_equal(stained.kind, is_glass ? KILN_MATERIAL_GLASS : KILN_MATERIAL_DIFFUSE);
        assert_rgb(stained.tint, 0.25 * is_glass, 0.5 * is_glass, is_glass, 0);
    }
}

static void a_filter_written_as_absorption_keeps_the_colour_of_kd(void **state)
{
    assert_rgb(meaning(*state, "newmtl m\nKd 0.2 0.4 1\nTf 0.9 0.8 0.5\nillum 4\n").tint, 0.6, 0.7,
               1, 1e-6);
    assert_rgb(meaning(*state, "newmtl m\nKd 0.2 0.4 1\nTf 0.2 0.4 1\nillum 4\n").tint, 0.2, 0.4, 1,
               1e-6);
}

static void a_mirror_has_the_colour_of_ks(void **state)
{
    const kiln_material mirror =
        meaning(*state, "newmtl m\nKd 0.2\nKs 0.9 0.5 0.1\nNs 1000\nillum 5\n");
    assert_int_equal(mirror.kind, KILN_MATERIAL_MIRROR);
    assert_rgb(mirror.tint, 0.9, 0.5, 0.1, 1e-7);
    assert_rgb(mirror.albedo, 0.1, 0.2, 0.2, 1e-7);
    assert_near(mirror.roughness, 0, 0);
    assert_near(meaning(*state, "newmtl m\nKs 1\nNs 30\nillum 3\n").roughness, 0.5, 1e-7);
}

static void blender_s_metal_has_the_colour_of_kd(void **state)
{
    static const char *const texts[] = {
        BLENDER "newmtl m\nNs 250\nKa 0.75 0.75 0.75\nKd 0.8 0.4 0\nKs 0.5\nillum 3\n",
        BLENDER "newmtl m\nNs 250\nKa 0.75 0.75 0.75\nKd 0.8 0.4 0\nd 0.5\nillum 6\n",
        BLENDER "newmtl m\nKd 0.8 0.4 0\nPr 0.5\nPm 0.75\nillum 3\n",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        const kiln_material metal = meaning(*state, texts[i]);
        assert_int_equal(metal.kind, KILN_MATERIAL_MIRROR);
        assert_rgb(metal.tint, 0.6, 0.3, 0, 1e-7);
        assert_rgb(metal.albedo, 0.2, 0.1, 0, 1e-7);
        assert_near(metal.roughness, 0.5, 1e-7);
    }
}

static void highlights_take_only_what_kd_leaves(void **state)
{
    const kiln_material glossy = meaning(*state, "newmtl m\nKd 0.9 0.5 0\nKs 0.7\nNs 30\n");
    assert_rgb(glossy.albedo, 0.9, 0.5, 0, 1e-7);
    assert_rgb(glossy.gloss, 0.1, 0.5, 0.7, 1e-7);
    assert_near(meaning(*state, BLENDER "newmtl m\nKs 0.5\nNs 250\n").gloss.g, 0.04, 1e-7);
    assert_near(meaning(*state, "newmtl m\nPr 0.3\n").gloss.g, 0.04, 1e-7);
    assert_near(meaning(*state, "newmtl m\nKd 0.3\nPm 1\n").gloss.g, 0.3, 1e-7);
    assert_near(meaning(*state, "newmtl m\nKs 0.5\nNs 9\nillum 1\n").gloss.g, 0, 0);
    assert_near(meaning(*state, "newmtl m\nKs 0.33\n").gloss.g, 0, 0);
}

static void reflectance_is_capped_at_one_but_emission_is_not(void **state)
{
    workspace *space = *state;
    const kiln_material material = meaning(space, "newmtl m\nKd 1 2 0.5\nKs 3\nKe 17 12 4\n");
    assert_rgb(material.albedo, 1, 1, 0.5, 0);
    assert_rgb(material.emission, 17, 12, 4, 0);
    assert_noted(space->ctx, "capped-reflectance", "scene.mtl:2: material \"m\" has Kd 2");
    assert_rgb(meaning(space, "newmtl m\nKe xyz 0.9505 1 1.089\n").emission, 1, 1, 1, 1e-3);
}

static void a_bad_value_is_an_error_only_if_it_shapes_the_light(void **state)
{
    static const char *const faults[][2] = {
        {"newmtl m\nKd 0,5 0,5 0,5\n", "decimal comma"}, {"newmtl m\nd 0,5\n", "decimal comma"},
        {"newmtl m\nKd 1 -0.2 1\n", "between 0 and 1"},  {"newmtl m\nKd 0.5 0.5", "cut short"},
        {"newmtl m\nKe inf\n", "not a finite number"},   {"newmtl m\nKe 1e39\n", "out of range"},
    };
    workspace *space = *state;
    assert_near(meaning(space, "newmtl m\nKd 0.5\nNs -1.#IND\nKs\n").albedo.r, 0.5, 0);
    assert_noted(space->ctx, "skipped-value", "scene.mtl:3: Ns");
    for (size_t i = 0; i < COUNT(faults); i++) {
        workspace_write(space, "scene.mtl", faults[i][0]);
        assert_refused(space->ctx, workspace_path(space, "scene.obj"),
                       "scene.mtl:2:", faults[i][1]);
    }
}

static void a_map_multiplies_its_colour_unless_that_is_black(void **state)
{
    workspace *space = *state;
    write_png_row(space, "t.png", 2, 3, (uint8_t[]){255, 0, 188, 0, 255, 0});
    kiln_scene *scene = load_mtl(space, "newmtl m\nKd 0 0 0\nmap_Kd t.png\nKe 4\nmap_Ke t.png\n");
    assert_int_equal(scene->texture_count, 1);
    assert_rgb(kiln_material_albedo(scene->materials, left, 0), 1, 0, 0.5029, 1e-4);
    assert_rgb(kiln_material_emission(scene->materials, right, 0), 0, 4, 0, 1e-6);
    assert_false(kiln_material_has_alpha(scene->materials));
    kiln_scene_free(scene);
    scene = load_mtl(space, "newmtl m\nKd 0.5\nmap_Kd t.png\nmap_Ke t.png\n");
    assert_rgb(kiln_material_albedo(scene->materials, right, 0), 0, 0.5, 0, 1e-6);
    assert_rgb(kiln_material_emission(scene->materials, right, 0), 0, 1, 0, 1e-6);
    kiln_scene_free(scene);
}

static void a_black_emission_map_makes_no_lamp(void **state)
{
    write_png_row(*state, "t.png", 1, 3, (uint8_t[]){0, 0, 0});
    kiln_scene *scene = load_mtl(*state, "newmtl m\nKe 1 1 1\nmap_Ke t.png\n");
    assert_true(scene->sky.is_default);
    kiln_scene_free(scene);
}

static void map_options_are_read_on_either_side_of_the_name(void **state)
{
    static const char *const texts[] = {
        "newmtl m\nmap_Kd -s 2 3 -o 0.5 -clamp on 1 t.png\n",
        "newmtl m\nMAP_KD -blendu off -mm 0 1 -O .5 0 0 -s 2 3 1 -clamp on -t 0 \"1 t.png\"\n",
        "newmtl m\nmap_Kd -o 0.5 0 0 1 t.png -s 2 3 -clamp on # last\n",
    };
    write_png_row(*state, "1 t.png", 1, 1, (uint8_t[]){255});
    for (size_t i = 0; i < COUNT(texts); i++) {
        kiln_scene *scene = load_mtl(*state, texts[i]);
        const kiln_map *map = &scene->materials[0].albedo_map;
        assert_true(map->texture && map->clamp);
        assert_near(kiln_map_uv(map, (kiln_uv){1, 1}).u, 2.5, 0);
        assert_near(kiln_map_uv(map, (kiln_uv){1, 1}).v, 3, 0);
        kiln_scene_free(scene);
    }
}

static void cut_outs_come_from_alpha_or_from_grey(void **state)
{
    static const struct {
        const char *text;
        double left, right;
    } cases[] = {
        {"newmtl m\nmap_Kd alpha.png\n", 1, 0},
        {"newmtl m\nmap_d alpha.png\nd 0.5\n", 0.5, 0},
        {"newmtl m\nmap_d -imfchan r alpha.png\n", 0, 1},
        {"newmtl m\nmap_Kd alpha.png\nmap_d grey.png\n", 0.2, 1},
        {"newmtl m\nd 0\nmap_d grey.png\n", 0.2, 1},
        {"newmtl m\nmap_Kd grey.png\nmap_d grey.png\n", 1, 1},
    };
    write_png_row(*state, "alpha.png", 2, 2, (uint8_t[]){0, 255, 255, 0});
    write_png_row(*state, "grey.png", 2, 1, (uint8_t[]){51, 255});
    for (size_t i = 0; i < COUNT(cases); i++) {
        kiln_scene *scene = load_mtl(*state, cases[i].text);
        assert_near(kiln_material_opacity(scene->materials, left), cases[i].left, 1e-7);
        assert_near(kiln_material_opacity(scene->materials, right), cases[i].right, 1e-7);
        kiln_scene_free(scene);
    }
}

static void a_bump_map_holds_heights_and_not_normals(void **state)
{
    workspace *space = *state;
    write_png_row(space, "heights.png", 2, 1, (uint8_t[]){0, 255});
    write_png_row(space, "normals.png", 1, 3, (uint8_t[]){128, 128, 255});
    kiln_scene *scene = load_mtl(space, "newmtl m\nbump -bm 0.25 heights.png\n");
    assert_non_null(scene->materials[0].bump_map.texture);
    assert_near(scene->materials[0].bump_scale, 0.25, 0);
    kiln_scene_free(scene);
    assert_null(meaning(space, "newmtl m\nmap_Bump normals.png\n").bump_map.texture);
    assert_noted(space->ctx, "normal-map", "normals.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(exporters_plain_materials_are_opaque_and_diffuse),
        workspace_test(coverage_comes_from_d_and_then_from_tr),
        workspace_test(glass_is_illum_7_or_a_tinted_transparent_model),
        workspace_test(a_filter_written_as_absorption_keeps_the_colour_of_kd),
        workspace_test(a_mirror_has_the_colour_of_ks),
        workspace_test(blender_s_metal_has_the_colour_of_kd),
        workspace_test(highlights_take_only_what_kd_leaves),
        workspace_test(reflectance_is_capped_at_one_but_emission_is_not),
        workspace_test(a_bad_value_is_an_error_only_if_it_shapes_the_light),
        workspace_test(a_map_multiplies_its_colour_unless_that_is_black),
        workspace_test(a_black_emission_map_makes_no_lamp),
        workspace_test(map_options_are_read_on_either_side_of_the_name),
        workspace_test(cut_outs_come_from_alpha_or_from_grey),
        workspace_test(a_bump_map_holds_heights_and_not_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
