/* How an OBJ file's libraries, materials and textures are found, and what happens if they are not.
 */
#include "tests/support/loading.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define VERTICES "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
#define FACE "f 1/1 2/1 3/1\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static void libraries_are_found_however_they_are_listed(void **state)
{
    static const char *const lists[] = {
        "a.mtl\nmtllib more paints.mtl\nmtllib a.mtl",
        "a.mtl more paints.mtl",
        "\"more paints.mtl\" \"a.mtl\"",
        "more\\ paints.mtl  ./a.mtl",
        "A.MTL\nmtllib D:\\old\\more_paints.mtl",
        "a.mtl ./a.mtl more paints.mtl",
    };
    workspace *space = *state;
    workspace_write(space, "a.mtl", "newmtl a\nKd 0.25\n");
    workspace_write(space, "more paints.mtl", "newmtl b\nKd 0.5\n");
    for (size_t i = 0; i < COUNT(lists); i++) {
        char text[256];
        snprintf(text, sizeof text, VERTICES "usemtl a\n" FACE "usemtl b\n" FACE "mtllib %s\n",
                 lists[i]);
        kiln_scene *scene = load_obj(space, text);
        assert_near(kiln_face_material(scene, 0)->albedo.r, 0.25, 0);
        assert_near(kiln_face_material(scene, 1)->albedo.r, 0.5, 0);
        assert_int_equal(scene->file_count, 3);
        assert_int_equal(count_warnings(space->ctx), 0);
        kiln_scene_free(scene);
    }
}

static void material_names_match_exactly_before_they_match_loosely(void **state)
{
    workspace *space = *state;
    workspace_write(space, "a.mtl",
                    "newmtl wall\nKd 0.1\nnewmtl Wall\nKd 0.2\nnewmtl wall paint\nKd 0.3\n"
                    "newmtl Material #1\nKd 0.4\nnewmtl Material #2 # second\nKd 0.5\n"
                    "newmtl che\xcc\x82ne #oiled\nKd 0.6\nnewmtl caf\xe9\nKd 0.7\n"
                    "newmtl wall\nKd 1\n");
    kiln_scene *scene = load_obj(space, "mtllib a.mtl\n" VERTICES "usemtl wall\n" FACE
                                        "usemtl Wall\n" FACE "usemtl wall paint\n" FACE
                                        "usemtl Material #1\n" FACE "usemtl Material #2\n" FACE
                                        "usemtl CH\xc3\x8aNE\n" FACE "usemtl caf\xe9\n" FACE);
    for (size_t i = 0; i < 7; i++)
        assert_near(kiln_face_material(scene, i)->albedo.r, 0.1 * (double)(i + 1), 1e-7);
    assert_noted(space->ctx, "respelled-material", "scene.obj:16:");
    assert_noted(space->ctx, "repeated-material", "a.mtl:15:");
    kiln_scene_free(scene);
}

static void what_is_missing_is_grey_and_warned_of_once(void **state)
{
    workspace *space = *state;
    kiln_scene *scene =
        load_obj(space, "mtllib lost.mtl\n" VERTICES FACE "usemtl a\n" FACE "usemtl unused\n"
                        "usemtl b\n" FACE "usemtl a\n" FACE "usemtl\n" FACE);
    assert_int_equal(scene->material_count, 3);
    for (size_t i = 0; i < 5; i++)
        assert_rgb(kiln_face_material(scene, i)->albedo, 0.6, 0.6, 0.6, 1e-7);
    assert_string_equal(kiln_face_material(scene, 4)->name, "default");
    assert_noted(space->ctx, "missing-library", "scene.obj:1: cannot read the material library");
    assert_noted(space->ctx, "missing-material", "scene.obj:7: material \"a\" is not defined");
    assert_int_equal(count_warnings(space->ctx), 2);
    kiln_scene_free(scene);
}

static void a_library_renamed_with_its_scene_is_found(void **state)
{
    workspace *space = *state;
    workspace_write(space, "scene.mtl", "newmtl a\nKd 0.25\n");
    kiln_scene *scene = load_obj(space, "mtllib untitled.mtl\n" VERTICES "usemtl a\n" FACE);
    assert_near(scene->materials[0].albedo.r, 0.25, 0);
    assert_noted(space->ctx, "namesake-library", "scene.mtl is used");
    kiln_scene_free(scene);
}

static kiln_scene *load_with_texture(workspace *space, const char *name)
{
    char text[1200];
    snprintf(text, sizeof text, "newmtl a\nKd 0 0 0\nmap_Kd %s\n", name);
    workspace_write(space, "lib/a.mtl", text);
    return load_obj(space, "mtllib lib\\a.mtl\n" VERTICES "usemtl a\n" FACE);
}

static void textures_are_found_by_names_from_other_machines(void **state)
{
    static const char *const names[] = {
        "Maps/ch\xc3\xaane clair.png",
        "Maps\\ch\xc3\xaane clair.png",
        ".\\\\MAPS\\\\CH\xc3\x8aNE CLAIR.PNG",
        "Maps/che\xcc\x82ne_clair.png",
        "//Maps/ch\xc3\xaane clair.png",
        "../lib/Maps/ch\xc3\xaane clair.png",
        "lib/Maps/ch\xc3\xaane clair.png",
        "C:\\My Scenes\\maps\\ch\xc3\xaane clair.png",
        "../../gone/Maps/ch\xc3\xaane clair.png",
    };
    workspace *space = *state;
    write_png_row(space, "lib/Maps/ch\xc3\xaane clair.png", 1, 1, (uint8_t[]){255});
    char absolute[sizeof space->path];
    memcpy(absolute, space->path, sizeof absolute);
    for (size_t i = 0; i <= COUNT(names); i++) {
        kiln_scene *scene = load_with_texture(space, i < COUNT(names) ? names[i] : absolute);
        assert_non_null(scene->materials[0].albedo_map.texture);
        size_t count;
        assert_non_null(strstr(kiln_scene_files(scene, &count)[2], "Maps/ch\xc3\xaane clair.png"));
        assert_int_equal(count, 3);
        kiln_scene_free(scene);
    }
}

static void a_texture_that_cannot_be_used_leaves_grey_and_the_cause(void **state)
{
    static const char *const faults[][2] = {
        {"lost.png", "no such file"},
        {"TWIN.png", "several files match"},
        {"caf\xe9.png", "not UTF-8"},
        {"pipe.png", "a pipe or a device"},
        {"text.png", "not a PNG"},
        {"empty.png", "cut short"},
        {".", "folder"},
    };
    workspace *space = *state;
    write_png_row(space, "lib/twin.png", 1, 1, (uint8_t[]){0});
    write_png_row(space, "lib/Twin.png", 1, 1, (uint8_t[]){255});
    workspace_write(space, "lib/text.png", "This is a web page that says: not found.");
    workspace_write(space, "lib/empty.png", "");
    assert_int_equal(mkfifo(workspace_path(space, "lib/pipe.png"), 0600), 0);
    for (size_t i = 0; i < COUNT(faults); i++) {
        kiln_scene *scene = load_with_texture(space, faults[i][0]);
        assert_int_equal(scene->texture_count, 0);
        assert_rgb(scene->materials[0].albedo, 0.6, 0.6, 0.6, 1e-7);
        assert_noted(space->ctx, "missing-texture", faults[i][1]);
        kiln_scene_free(scene);
        kiln_context_free(space->ctx);
        space->ctx = kiln_context_new(NULL);
    }
}

static void a_library_that_is_a_pipe_does_not_block(void **state)
{
    workspace *space = *state;
    assert_int_equal(mkfifo(workspace_path(space, "pipe.mtl"), 0600), 0);
    kiln_scene_free(load_obj(space, "mtllib pipe.mtl\n" VERTICES FACE));
    assert_noted(space->ctx, "missing-library", "a pipe or a device");
}

static void a_texture_is_loaded_once_under_all_its_spellings(void **state)
{
    workspace *space = *state;
    write_png_row(space, "t.png", 1, 1, (uint8_t[]){255});
    workspace_write(space, "a.mtl", "newmtl a\nmap_Kd t.png\nnewmtl b\nmap_Kd .\\T.PNG\n");
    kiln_scene *scene =
        load_obj(space, "mtllib a.mtl\n" VERTICES "usemtl a\n" FACE "usemtl b\nf 1 2 3\n");
    assert_int_equal(scene->texture_count, 1);
    assert_ptr_equal(scene->materials[1].albedo_map.texture, scene->textures[0]);
    assert_noted(space->ctx, "unmapped-faces", "material \"b\" but no `vt`");
    kiln_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(libraries_are_found_however_they_are_listed),
        workspace_test(material_names_match_exactly_before_they_match_loosely),
        workspace_test(what_is_missing_is_grey_and_warned_of_once),
        workspace_test(a_library_renamed_with_its_scene_is_found),
        workspace_test(textures_are_found_by_names_from_other_machines),
        workspace_test(a_texture_that_cannot_be_used_leaves_grey_and_the_cause),
        workspace_test(a_library_that_is_a_pipe_does_not_block),
        workspace_test(a_texture_is_loaded_once_under_all_its_spellings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
