/* A stranger's model cannot make an export carry the user's other pictures, and no export carries
 * what an image's file says besides its pixels. */
#include "kiln/kiln.h"
#include "tests/support/contents.h"
#include "tests/support/loading.h"
#include "tests/support/process.h"

#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FACE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl x\nf 1/1 2/2 3/3\n"
#define QUICK "--quality=draft", "--max-triangles=16"
#define PHOTO "home/Pictures/passport.png"

static void write_image(workspace *space, const char *name)
{
    write_png_row(space, name, 1, 3, (const uint8_t[]){255, 0, 0});
}

static void link_to(workspace *space, const char *name, const char *target)
{
    const char *path = workspace_write(space, name, "");
    assert_true(unlink(path) == 0 && symlink(target, path) == 0);
}

/* Loads home/work/model/m.obj, whose library names `image`, and returns whether that was read. */
static bool is_read(workspace *space, const char *library, const char *image, const char *allowed)
{
    char text[2048], folder[1024];
    snprintf(text, sizeof text, "home/work/model/%s", library);
    const char *path = workspace_write(space, text, "");
    FILE *file = fopen(path, "w");
    fprintf(file, "newmtl x\nmap_Kd %s\n", image);
    fclose(file);
    snprintf(folder, sizeof folder, "%s", workspace_path(space, allowed ? allowed : ""));
    const kiln_scene_options options = {.allowed_folders = (const char *[]){folder},
                                        .allowed_folder_count = allowed != NULL};
    snprintf(text, sizeof text, "mtllib %s\n" FACE, library);
    kiln_context_free(space->ctx);
    space->ctx = kiln_context_new(NULL);
    kiln_scene *scene;
    path = workspace_write(space, "home/work/model/m.obj", text);
    assert_int_equal(kiln_scene_load(space->ctx, path, &options, &scene), KILN_OK);
    const bool has_texture = scene->texture_count > 0;
    kiln_scene_free(scene);
    return has_texture;
}

static void no_spelling_reaches_a_picture_elsewhere(void **state)
{
    workspace *space = *state;
    char absolute[1024];
    write_image(space, PHOTO);
    snprintf(absolute, sizeof absolute, "%s", space->path);
    link_to(space, "home/work/model/link.png", "../../Pictures/passport.png");
    link_to(space, "home/work/model/up", "../..");
    link_to(space, "home/work/textures", "../Pictures");
    const char *const names[] = {"../../Pictures/passport.png",
                                 "..\\..\\PICTURES\\Passport.PNG",
                                 "//../../Pictures/passport.png",
                                 "C:\\gone\\..\\..\\Pictures\\passport.png",
                                 "link.png",
                                 "up/Pictures/passport.png",
                                 "../textures/passport.png",
                                 absolute};
    for (size_t i = 0; i < COUNT(names); i++) {
        assert_false(is_read(space, "m.mtl", names[i], NULL));
        assert_noted(space->ctx, "outside-texture", "/" PHOTO " lies outside");
        assert_noted(space->ctx, "outside-texture", "--allow");
        assert_int_equal(count_warnings(space->ctx), 1);
        assert_true(is_read(space, "m.mtl", names[i], i % 2 ? "home/Pictures/" : "home"));
    }
    workspace_write(space, "home/Pic/a", "");
    assert_false(is_read(space, "m.mtl", absolute, "home/Pic"));
    assert_false(is_read(space, "up/work/model/m.mtl", absolute, NULL));
    assert_false(is_read(space, "../../mailbox", "Pictures/passport.png", NULL));
    link_to(space, "home/work/model/box.mtl", "../../mailbox");
    assert_false(is_read(space, "box.mtl", absolute, NULL));

    write_image(space, "home/work/model/passport.png");
    assert_true(is_read(space, "m.mtl", absolute, NULL));
    assert_noted(space->ctx, "outside-texture", "model/passport.png");
}

static void folders_for_textures_are_open_unless_they_are_in_the_home_folder(void **state)
{
    static const struct {
        const char *name;
        bool is_open;
    } images[] = {{"deep/down/a.png", true},     {"../Textures/wood/b.png", true},
                  {"../tex/c.png", true},        {"../SourceImages/d.png", true},
                  {"../textures2/e.png", false}, {"../model2/f.png", false},
                  {"../g.png", false},           {"../../images/h.png", false}};
    workspace *space = *state;
    for (size_t i = 0; i < COUNT(images); i++) {
        char name[256];
        snprintf(name, sizeof name, "home/work/model/%s", images[i].name);
        write_image(space, name);
        assert_int_equal(is_read(space, "m.mtl", images[i].name, NULL), images[i].is_open);
    }
    assert_true(is_read(space, "../model2/shared.mtl", "f.png", NULL));
    assert_noted(space->ctx, "library-textures", "model2/f.png");
    setenv("HOME", workspace_path(space, "home/work/"), 1);
    assert_false(is_read(space, "m.mtl", "../tex/c.png", NULL));
    assert_true(is_read(space, "m.mtl", "deep/down/a.png", NULL));
}

static void a_scene_file_is_confined_too_and_every_command_takes_the_option(void **state)
{
    workspace *space = *state;
    write_image(space, PHOTO);
    stbi_write_hdr(workspace_path(space, "home/Pictures/sky.hdr"), 2, 1, 1, (float[]){1, 1});
    workspace_write(space, "home/a/a.scene",
                    "scene = { objects = { plane { size = 1, material = { texture = "
                    "'../Pictures/passport.png' } } } }");
    workspace_write(
        space, "home/a/b.scene",
        "scene = { objects = { plane { size = 1 } }, lights = { sky { '../Pictures/sky.hdr' } } }");
    assert_ended(run_kiln(space, "bake", "home/a/a.scene", QUICK, "-o", "a.glb", "-o", "a.kiln"), 0,
                 PHOTO " lies outside");
    assert_false(file_contains(space, "a.glb", "PNG") || file_contains(space, "a.kiln", "PNG"));
    assert_contains(
        run_kiln(space, "check", "home/a/a.scene", "--allow", "home/a", "--allow", "home")->out,
        "passport.png");
    assert_ended(run_kiln(space, "check", "home/a/b.scene"), 1, "Pictures/sky.hdr lies outside");
    assert_ended(run_kiln(space, "check", "home/a/b.scene", "--allow", "home/Pictures"), 0, "");
    assert_ended(run_kiln(space, "check", "home/a/b.scene", "--sky", "home/Pictures/sky.hdr"), 0,
                 "");
    assert_ended(run_kiln(space, "check", "home/a/b.scene", "--allow", PHOTO), 2, "name a folder");
    static const char *const commands[] = {"bake", "render", "animate", "probe", "view-factors"};
    for (size_t i = 0; i < COUNT(commands); i++)
        assert_contains(run_kiln(space, commands[i], "--help")->out, "--allow DIR");
}

#define SPLICE(at, text) at, sizeof(text) - 1, text

/* Each has its secret where the format has room for one, and again after its end. */
static const struct {
    const char *name;
    size_t at, length;
    const char *bytes;
} marked[] = {
    {"alpha.png", SPLICE(33, "\0\0\0\x08tEXta\0SECRET....\0\0\0\6"
                             "eXIfSECRET....")},
    {"baseline.jpg", SPLICE(2, "\xff\xe1\0\16"
                               "Exif\0\0SECRET\xff\xfe\0\x08SECRET")},
    {"progressive.jpg", SPLICE(2, "\xff\xe0\0\26JFIF\0\1\1\0\0\1\0\1\2\1SECRET")},
    {"plain.tga", SPLICE(0, "")},
    {"plain.bmp", SPLICE(0, "")},
    {"lossless.webp", SPLICE(0, "")},
};

static size_t mark(size_t index, uint8_t *file)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/tests/fuzz/seeds/image/%s", KILN_SOURCE_DIR,
             marked[index].name);
    FILE *sample = fopen(path, "rb");
    size_t size = fread(file, 1, marked[index].at, sample);
    memcpy(file + size, marked[index].bytes, marked[index].length);
    size += marked[index].length;
    size += fread(file + size, 1, 4096, sample);
    fclose(sample);
    memcpy(file + size, "SECRET", sizeof "SECRET");
    return size + sizeof "SECRET";
}

static void no_output_holds_metadata_and_the_pixels_stay(void **state)
{
    workspace *space = *state;
    workspace_write(space, "m.obj", "mtllib m.mtl\n" FACE);
    workspace_write(space, "m.mtl", "newmtl x\nmap_Kd image\n");
    for (size_t i = 0; i < COUNT(marked); i++) {
        uint8_t file[5000];
        workspace_write_bytes(space, "image", file, mark(i, file));
        assert_ended(
            run_kiln(space, "bake", "m.obj", QUICK, "--exposure=-4", "-o", "a.glb", "-o", "a.kiln"),
            0, "");
        assert_true(file_contains(space, "a.glb", "image/"));
        assert_false(file_contains(space, "a.glb", "SECRET") ||
                     file_contains(space, "a.kiln", "SECRET"));
        kiln_scene *scene;
        kiln_solution *saved;
        assert_int_equal(kiln_scene_load(space->ctx, workspace_path(space, "m.obj"), NULL, &scene),
                         KILN_OK);
        assert_int_equal(kiln_solution_load(space->ctx, workspace_path(space, "a.kiln"), &saved),
                         KILN_OK);
        assert_memory_equal(kiln_solution_scene(saved)->textures[0]->levels->rgba,
                            scene->textures[0]->levels->rgba, 4 * 18 * 10);
        kiln_solution_free(saved);
        kiln_scene_free(scene);
    }
}

static void metadata_in_an_old_saved_solution_goes_no_further(void **state)
{
    workspace *space = *state;
    assert_ended(run_process(space, "cp", KILN_SOURCE_DIR "/tests/data/saved/metadata.kiln", "."),
                 0, "");
    assert_true(file_contains(space, "metadata.kiln", "SECRET"));
    assert_ended(
        run_kiln(space, "bake", "metadata.kiln", "--exposure=-4", "-o", "a.glb", "-o", "a.kiln"), 0,
        "");
    assert_true(file_contains(space, "a.glb", "image/jpeg"));
    assert_false(file_contains(space, "a.glb", "SECRET") ||
                 file_contains(space, "a.kiln", "SECRET"));
}

static void an_image_that_no_surface_shows_is_not_embedded(void **state)
{
    workspace *space = *state;
    write_image(space, "a.png");
    write_png_row(space, "normals.png", 1, 3, (const uint8_t[]){128, 128, 255});
    workspace_write(space, "m.mtl",
                    "newmtl x\nbump normals.png\nnewmtl flat\nmap_Kd a.png\nbump a.png\n"
                    "newmtl unseen\nd 0\nmap_Kd a.png\nnewmtl hidden\nmap_Ke a.png\n"
                    "newmtl glass\nillum 7\nNi 1.5\nmap_Kd a.png\n");
    workspace_write(space, "m.obj",
                    "mtllib m.mtl\n" FACE "usemtl flat\nf 1/1 2/2 2/3\n"
                    "v 0 0 1\nusemtl unseen\nf 1/1 2/2 4/3\nusemtl hidden\nf 1/1 3/2 4/3\n"
                    "usemtl glass\nf 2/1 3/2 4/3\n");
    assert_ended(run_kiln(space, "bake", "m.obj", QUICK, "--material", "hidden=hidden", "-o",
                          "a.glb", "-o", "a.kiln", "-o", "a.html"),
                 0, "");
    assert_false(file_contains(space, "a.glb", "image/") || file_contains(space, "a.kiln", "PNG"));
    cJSON *page = read_page_header(space, "a.html");
    assert_non_null(json_at(page, "materials/1"));
    assert_null(json_at(page, "images/0"));
    cJSON_Delete(page);
    assert_ended(run_kiln(space, "check", "a.kiln"), 0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(no_spelling_reaches_a_picture_elsewhere),
        workspace_test(folders_for_textures_are_open_unless_they_are_in_the_home_folder),
        workspace_test(a_scene_file_is_confined_too_and_every_command_takes_the_option),
        workspace_test(no_output_holds_metadata_and_the_pixels_stay),
        workspace_test(metadata_in_an_old_saved_solution_goes_no_further),
        workspace_test(an_image_that_no_surface_shows_is_not_embedded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
