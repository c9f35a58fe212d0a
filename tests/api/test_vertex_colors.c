/* An OBJ file's vertex colours, from the reader to each output. */
#include "tests/support/gltf.h"
#include "tests/support/stills.h"

#include "kiln/kiln.h"

#include <stdlib.h>

#define MIDDLE 0.21404 /* sRGB 0.5, in linear light */
#define TRIANGLE(color) "v 0 0 0 " color "\nv 1 0 0 " color "\nv 0 1 0 " color "\n"
#define FACE "f -3 -2 -1\n"

/* A red square and a blue one, side by side in the plane z = 0. */
#define TILES                                                                                      \
    "v -1 0 0 1 0 0\nv 0 0 0 1 0 0\nv 0 1 0 1 0 0\nv -1 1 0 1 0 0\nf 1 2 3 4\n"                    \
    "v 0 0 0 0 0 1\nv 1 0 0 0 0 1\nv 1 1 0 0 0 1\nv 0 1 0 0 0 1\nf 5 6 7 8\n"

static const kiln_scene_options white_sky = {.has_sky = true, .sky = {1, 1, 1}};

static kiln_rgb albedo_of(const kiln_scene *scene, size_t face)
{
    return kiln_face_albedo(scene, kiln_face_material(scene, face), face, (kiln_uv){0.5f, 0.25f},
                            0);
}

static kiln_rgb read_albedo(workspace *space, const char *text)
{
    kiln_scene *scene = load_obj(space, text);
    const kiln_rgb albedo = albedo_of(scene, 0);
    kiln_scene_free(scene);
    return albedo;
}

static void every_way_of_writing_a_colour_is_srgb(void **state)
{
    static const char *const texts[] = {
        TRIANGLE("1 0.5 0") FACE,
        TRIANGLE("255 127.5 0 # orange") FACE,
        TRIANGLE("1 0.5 0 1") FACE,
        TRIANGLE("1 1 0.5 0") FACE,
        TRIANGLE("") "#MRGB ffff8000ffff8000\n#MRGB 00FF8000\n" FACE,
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_rgb(read_albedo(*state, texts[i]), 1, MIDDLE, 0, 0.002);
    assert_rgb(read_albedo(*state, "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\n" FACE), 0.25, 0.5,
               0.25, 1e-6);
    assert_int_equal(count_warnings(((workspace *)*state)->ctx), 0);
}

static void numbers_that_are_no_albedo_leave_the_face_grey(void **state)
{
    static const char *const texts[][2] = {
        {"# Baked by Kiln 0.1.0\n# exposure 1\n" TRIANGLE("1 0 0") FACE, "hold light"},
        {TRIANGLE("0 0 -1") FACE, "normals"},
        {TRIANGLE("0 0 0") FACE, "black"},
        {"v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0 1\n" FACE, "all its corners"},
    };
    workspace *space = *state;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_rgb(read_albedo(space, texts[i][0]), 0.6, 0.6, 0.6, 1e-6);
        assert_noted(space->ctx, "unused-vertex-colors", texts[i][1]);
        kiln_context_free(space->ctx);
        space->ctx = kiln_context_new(NULL);
    }
}

static void colours_multiply_kd_and_give_way_to_textures_and_scene_files(void **state)
{
    workspace *space = *state;
    write_png_row(space, "t.png", 1, 3, (uint8_t[]){0, 255, 0});
    workspace_write(space, "a.mtl", "newmtl half\nKd 0.5\nnewmtl mapped\nmap_Kd t.png\n");
    kiln_scene *scene = load_obj(space, "mtllib a.mtl\n" TRIANGLE("") FACE TRIANGLE("1 0 0") FACE
                                 "usemtl half\n" FACE "usemtl mapped\n" FACE);
    assert_rgb(albedo_of(scene, 0), 0.6, 0.6, 0.6, 1e-6);
    assert_rgb(albedo_of(scene, 1), 1, 0, 0, 1e-6);
    assert_rgb(albedo_of(scene, 2), 0.5, 0, 0, 1e-6);
    assert_rgb(albedo_of(scene, 3), 0, 1, 0, 1e-6);
    kiln_scene_free(scene);
    scene = load_lua(
        space,
        "scene = { objects = { mesh { 'scene.obj', materials = { default = { color = 0.25 } } },"
        " mesh { 'scene.obj' } } }",
        NULL);
    assert_rgb(albedo_of(scene, 0), 0.25, 0.25, 0.25, 1e-6);
    assert_rgb(albedo_of(scene, 1), 0.25, 0.25, 0.25, 1e-6);
    assert_rgb(albedo_of(scene, 5), 1, 0, 0, 1e-6);
    kiln_scene_free(scene);
}

static void stills_and_previews_show_them(void **state)
{
    studio set = studio_open(*state, "");
    fputs(TILES, set.obj);
    studio_load(&set, &white_sky);
    kiln_render_options options = {.width = 8,
                                   .height = 4,
                                   .samples = 16,
                                   .camera = camera_at(XYZ(0, 0.5, 2), XYZ(0, 0.5, 0), 20)};
    for (; options.method <= KILN_METHOD_RASTER; options.method++) {
        const kiln_image *image = studio_render(&set, &options);
        const kiln_rgb red = image_at(image, 1, 2), blue = image_at(image, 6, 2);
        assert_true(red.r > 0.05 && red.g == 0 && red.b == 0);
        assert_rgb(blue, 0, 0, red.r, 0.1);
    }
    studio_close(&set);
}

/* In a closed room whose walls all emit 1 and reflect a, the radiance is 1 / (1 - a). */
static void they_colour_every_bounce(void **state)
{
    workspace *space = *state;
    workspace_write(space, "a.mtl", "newmtl wall\nKe 1\n");
    kiln_scene *scene = load_obj(
        space, "mtllib a.mtl\nusemtl wall\n" TRIANGLE(
                   "0.73536 0.5 0") "v 0 0 1 0.73536 0.5 0\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n");
    kiln_solution *solution;
    kiln_lit_mesh *mesh;
    const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 100};
    assert_int_equal(kiln_bake(space->ctx, scene, &quick, &solution), KILN_OK);
    assert_int_equal(kiln_solution_mesh(space->ctx, solution, KILN_SIDES_ONE, &mesh), KILN_OK);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        assert_rgb(kiln_rgb_of(mesh->vertices[v].radiance), 2, 1 / (1 - MIDDLE), 1, 0.03);
    kiln_lit_mesh_free(mesh);
    kiln_solution_free(solution);
    kiln_scene_free(scene);
}

static void assert_tiles(workspace *space, double brightness)
{
    size_t size;
    char *bytes = workspace_read(space, "out.glb", &size);
    gltf_file glb = gltf_open(bytes, size);
    assert_rgb(gltf_look_at(&glb, -0.1, 0.47).color, brightness, 0, 0, 0.02);
    assert_rgb(gltf_look_at(&glb, 0.1, 0.47).color, 0, 0, brightness, 0.02);
    gltf_close(&glb);
}

static void saved_solutions_and_exports_keep_them(void **state)
{
    workspace *space = *state;
    kiln_context *ctx = space->ctx;
    kiln_scene *scene;
    kiln_solution *baked, *solution;
    const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 100};
    assert_int_equal(
        kiln_scene_load(ctx, workspace_write(space, "a.obj", TILES), &white_sky, &scene), KILN_OK);
    assert_int_equal(kiln_bake(ctx, scene, &quick, &baked), KILN_OK);
    const char *path = workspace_path(space, "a.kiln");
    assert_int_equal(kiln_solution_save(ctx, baked, path, NULL), KILN_OK);
    assert_int_equal(kiln_solution_load(ctx, path, &solution), KILN_OK);
    char *saved = workspace_read(space, "a.kiln", NULL);
    assert_int_equal(saved[8], 2);
    free(saved);

    kiln_export_options options = {.display = {.has_exposure = true, .exposure = -1}};
    path = workspace_path(space, "out.glb");
    assert_int_equal(kiln_export(ctx, solution, &path, 1, &options, NULL), KILN_OK);
    assert_tiles(space, 0.5);
    kiln_lightmap *lightmap;
    assert_int_equal(
        kiln_lightmap_make(ctx, solution, &(kiln_lightmap_options){.size = 64}, &lightmap),
        KILN_OK);
    for (int bare = 0; bare < 2; bare++) {
        options.light_only = bare;
        assert_int_equal(kiln_lightmap_export(ctx, lightmap, &path, 1, &options, NULL), KILN_OK);
        assert_tiles(space, bare ? 1 : 0.5);
    }
    kiln_lightmap_free(lightmap);

    path = workspace_path(space, "out.obj");
    assert_int_equal(kiln_export(ctx, solution, &path, 1, NULL, NULL), KILN_OK);
    char *text = workspace_read(space, "out.obj", NULL);
    assert_rgb(read_albedo(space, text), 0.6, 0.6, 0.6, 1e-6);
    free(text);
    kiln_solution_free(solution);
    kiln_solution_free(baked);
    kiln_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(every_way_of_writing_a_colour_is_srgb),
        workspace_test(numbers_that_are_no_albedo_leave_the_face_grey),
        workspace_test(colours_multiply_kd_and_give_way_to_textures_and_scene_files),
        workspace_test(stills_and_previews_show_them),
        workspace_test(they_colour_every_bounce),
        workspace_test(saved_solutions_and_exports_keep_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
