/* What a glTF scene leaves in saved solutions and exports. */
#include "kiln/kiln.h"
#include "tests/support/contents.h"
#include "tests/support/faults.h"
#include "tests/support/gltf.h"
#include "tests/support/gltf_text.h"
#include "tests/support/stills.h"

#include <stdlib.h>
#include <string.h>

static kiln_solution *solve(kiln_context *ctx, const kiln_scene *scene)
{
    const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT, .keep_mesh = true};
    kiln_solution *solution;
    assert_int_equal(kiln_bake(ctx, scene, &quick, &solution), KILN_OK);
    return solution;
}

static void write_out(workspace *space, const kiln_solution *solution, const char *name)
{
    const char *path = workspace_path(space, name);
    if (kiln_export(space->ctx, solution, &path, 1, NULL, NULL))
        fail_msg("%s", kiln_context_error(space->ctx));
}

static gltf_file open_export(workspace *space, const char *name)
{
    assert_valid_gltf(space, name);
    size_t size;
    char *bytes = workspace_read(space, name, &size);
    return gltf_open(bytes, size);
}

static kiln_image *still_of(kiln_context *ctx, const kiln_solution *solution)
{
    const kiln_render_options options = {
        .width = 48, .height = 32, .samples = 4, .quality = KILN_QUALITY_DRAFT};
    kiln_renderer *renderer;
    kiln_image *image;
    assert_int_equal(kiln_renderer_from_solution(ctx, solution, &renderer), KILN_OK);
    assert_int_equal(kiln_render(ctx, renderer, &options, &image), KILN_OK);
    kiln_renderer_free(renderer);
    return image;
}

static kiln_status reload(kiln_context *ctx, void *space)
{
    kiln_solution *solution;
    const kiln_status status = kiln_solution_load(ctx, workspace_path(space, "a.kiln"), &solution);
    kiln_solution_free(solution);
    return status;
}

static void a_saved_solution_holds_the_whole_scene(void **state)
{
    workspace *space = *state;
    kiln_scene *scene;
    assert_int_equal(kiln_scene_load(space->ctx, gltf_write_medley(space, "a.glb"), NULL, &scene),
                     KILN_OK);
    kiln_solution *solved = solve(space->ctx, scene), *loaded;
    write_out(space, solved, "a.kiln");
    assert_int_equal(kiln_solution_load(space->ctx, workspace_path(space, "a.kiln"), &loaded),
                     KILN_OK);
    write_out(space, loaded, "b.kiln");
    assert_same_file(space, "a.kiln", "b.kiln");
    write_out(space, solved, "solved.glb");
    write_out(space, loaded, "loaded.glb");
    assert_same_file(space, "solved.glb", "loaded.glb");
    assert_valid_gltf(space, "solved.glb");
    kiln_image *first = still_of(space->ctx, solved), *second = still_of(space->ctx, loaded);
    assert_true(image_mean(first).r > 0);
    for (int i = 0; i < 48 * 32; i++) {
        const kiln_rgb exact = image_at(first, i % 48, i / 48);
        assert_rgb(image_at(second, i % 48, i / 48), exact.r, exact.g, exact.b, 0);
    }
    assert_true(fail_each_allocation(reload, space) > 20);
    kiln_image_free(first);
    kiln_image_free(second);
    kiln_solution_free(loaded);
    kiln_solution_free(solved);
    kiln_scene_free(scene);
}

/* Under a sky of radiance 1, which a lone square shows as its base colour. */
static gltf_file export_square(workspace *space, const char *material, const char *sampler)
{
    kiln_scene *scene = gltf_load_material(
        space, material, sampler, &(kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}});
    kiln_solution *solution = solve(space->ctx, scene);
    const kiln_export_options plain = {
        .display = {.has_exposure = true, .tonemap = KILN_TONEMAP_CLIP}};
    const char *path = workspace_path(space, "out.glb");
    assert_int_equal(kiln_export(space->ctx, solution, &path, 1, &plain, NULL), KILN_OK);
    kiln_solution_free(solution);
    kiln_scene_free(scene);
    return open_export(space, "out.glb");
}

static void an_export_keeps_samplers_and_alpha_modes(void **state)
{
#define BASE "'pbrMetallicRoughness':{'metallicFactor':0,'baseColorTexture':{'index':0}}"
    write_png_row(*state, "0.png", 2, 4, (uint8_t[]){200, 0, 0, 51, 0, 200, 0, 255});
    gltf_file glb = export_square(*state, BASE ",'alphaMode':'MASK','alphaCutoff':0.125",
                                  "'magFilter':9728,'wrapS':33648,'wrapT':33071");
    const cJSON *sampler =
        json_at(glb.json, "samplers/%d", (int)json_number(glb.json, "textures/0/sampler"));
    assert_near(json_number(sampler, "magFilter"), 9728, 0);
    assert_near(json_number(sampler, "wrapS"), 33648, 0);
    assert_near(json_number(sampler, "wrapT"), 33071, 0);
    assert_string_equal(json_text(glb.json, "materials/0/alphaMode"), "MASK");
    assert_near(json_number(glb.json, "materials/0/alphaCutoff"), 0.125, 0);
    gltf_close(&glb);
    glb = export_square(*state, BASE ",'alphaMode':'BLEND'", "");
    assert_string_equal(json_text(glb.json, "materials/0/alphaMode"), "BLEND");
    assert_near(gltf_look_at(&glb, 0.25, 0.5).alpha, 0.2, 1e-6);
    gltf_close(&glb);
    glb = export_square(*state, BASE, "");
    assert_null(json_at(glb.json, "materials/0/alphaMode"));
    gltf_close(&glb);
}

/* A quarter turn takes u from v, which runs down the square. */
static void an_exported_metal_shows_its_turned_texture(void **state)
{
    write_png_row(*state, "0.png", 2, 3, (uint8_t[]){188, 0, 0, 0, 188, 0});
    gltf_file glb =
        export_square(*state,
                      "'pbrMetallicRoughness':{'baseColorTexture':{'index':0,'extensions':"
                      "{'KHR_texture_transform':{'rotation':1.5707963}}}}",
                      "");
    const float level = kiln_srgb_decode(188 / 255.0f);
    assert_rgb(gltf_look_at(&glb, 0.8, 0.75).color, level, 0, 0, 0.01);
    assert_rgb(gltf_look_at(&glb, 0.8, 0.25).color, 0, level, 0, 0.01);
    gltf_close(&glb);
}

static void the_light_in_an_export_is_not_taken_for_albedo(void **state)
{
    workspace *space = *state;
    gltf_file glb =
        export_square(space, "'pbrMetallicRoughness':{'baseColorFactor':[0.1,0.1,0.1,1]}", "");
    gltf_close(&glb);
    kiln_scene *scene;
    assert_int_equal(kiln_scene_load(space->ctx, workspace_path(space, "out.glb"), NULL, &scene),
                     KILN_OK);
    assert_near(kiln_face_albedo(scene, scene->materials, 0, (kiln_uv){0, 0}, 0).r, 0.6, 1e-7);
    assert_noted(space->ctx, "ignored", "Kiln's own light");
    kiln_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_saved_solution_holds_the_whole_scene),
        workspace_test(an_export_keeps_samplers_and_alpha_modes),
        workspace_test(an_exported_metal_shows_its_turned_texture),
        workspace_test(the_light_in_an_export_is_not_taken_for_albedo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
