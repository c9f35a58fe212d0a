#include "io/obj/obj_reader.h"
#include "tests/support/loading.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRIANGLE "v 0 0 0\nv 2 0 0\nv 0 3 0\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static void assert_corner(const kiln_scene *scene, size_t face, int corner, kiln_vec3 exact)
{
    const kiln_model *model = &scene->model;
    const kiln_vec3 position = model->positions[model->faces[face].position[corner]];
    assert_near(kiln_distance(kiln_add(position, model->origin), exact), 0, 1e-9);
}

static void every_way_of_saving_a_triangle_reads_the_same(void **state)
{
    static const char *const texts[] = {
        TRIANGLE "f 1 2 3\n",
        TRIANGLE "f 1 2 3",
        TRIANGLE "f -3 -2 -1\nv 9 9 9\n",
        "f 1 2 3\n" TRIANGLE,
        "v 0 0 0\r\nv 2 0 0\r\nv 0 3 0\r\nf 1 2 3\r\n",
        "v 0 0 0\rv 2 0 0\rv 0 3 0\rf 1 2 3\r",
        "\xef\xbb\xbf" TRIANGLE "f 1 2 3\n\x1a",
        "v 0 0 0\n\xef\xbb\xbfv 2 0 0\n\xc2\xa0v 0 3 0\nf 1 2 3\n",
        "  v 0 0 0\n\tv\t2   0 0  \n\n \nV 0 3 0\n F 1 2 3 \n",
        "v .0 -0 +0.\nv .2e1 0 0e999\nv 1e-999 30E-001 0\nf +1 2 03\n",
        "v 0 0 \\\n0\nv 2 0\\\r\n 0\nv 0 3 0\nf 1 \\  \n2 \\\n3\n",
        "# saved in C:\\scenes \\\n" TRIANGLE "f 1 2 3 # a face\n",
        "v 0 0 0 1 0 0\nv 2 0 0 0.5\nv 0 3 0 0 0 1 1#colour\nf 1// 2/ 3//\n",
        "vp 1 2\nvertices follow\n" TRIANGLE "l 1 2\np 1\ncstype bezier\nfoo\nfo 1 2 3\n",
    };
    workspace *space = *state;
    for (size_t i = 0; i < COUNT(texts); i++) {
        kiln_scene *scene = load_obj(space, texts[i]);
        assert_int_equal(scene->model.face_count, 1);
        assert_corner(scene, 0, 0, (kiln_vec3){0, 0, 0});
        assert_corner(scene, 0, 1, (kiln_vec3){2, 0, 0});
        assert_corner(scene, 0, 2, (kiln_vec3){0, 3, 0});
        assert_int_equal(count_warnings(space->ctx), 0);
        kiln_scene_free(scene);
    }
}

static void malformed_files_are_refused_with_line_and_cause(void **state)
{
    static const struct {
        const char *text, *place, *cause;
    } files[] = {
        {TRIANGLE "f 1 2 4\n", "obj:4:", "out of range"},
        {TRIANGLE "f 0 1 2\n", "obj:4:", "out of range"},
        {TRIANGLE "f -1 -2 -4\nv 1 1 1\n", "obj:4:", "out of range"},
        {TRIANGLE "f 1 2 4294967299\n", "obj:4:", "out of range"},
        {TRIANGLE "f 1 2 18446744073709551619\n", "obj:4:", "out of range"},
        {TRIANGLE "f 1 2 3.0\n", "obj:4:", "\"3.0\" is not a corner"},
        {TRIANGLE "f 1 2 /3\n", "obj:4:", "not a corner"},
        {TRIANGLE "\r\n\rf 1 2\n", "obj:6:", "2 corners"},
        {TRIANGLE "f 1 \\\n2 3\nf 1 2", "obj:6:", "cut short"},
        {"v 0 0 0\nv 1,5 0 0\nv 0 1 0\nf 1 2 3\n", "obj:2:", "decimal comma"},
        {"v nan 0 0\n" TRIANGLE "f 1 2 3\n", "obj:1:", "\"nan\" is not a finite number"},
        {"v 0 1e999 0\n" TRIANGLE "f 1 2 3\n", "obj:1:", "\"1e999\" is not a finite number"},
        {"v 0 0 -1.#IND\n" TRIANGLE "f 1 2 3\n", "obj:1:", "not a finite number"},
        {"v 0 0 0x10\n" TRIANGLE "f 1 2 3\n", "obj:1:", "not a finite number"},
        {"v 0 0\n" TRIANGLE "f 1 2 3\n", "obj:1:", "a number is missing"},
        {"v;0;0;1\n" TRIANGLE "f 1 2 3\n", "obj:1:", "not a finite number"},
        {"v 0 0 1e13\n" TRIANGLE "f 1 2 3\n", "obj:1:", "the limit is 1e+12"},
        {"v 0 0 0\nv 1e-20 0 0\nv 0 1e-20 0\nf 1 2 3\n", "obj:", "at least 1e-09"},
        {TRIANGLE, "obj:3:", "no faces"},
        {"", "obj:1:", "no faces"},
    };
    workspace *space = *state;
    for (size_t i = 0; i < COUNT(files); i++)
        assert_refused(space->ctx, workspace_write(space, "scene.obj", files[i].text),
                       files[i].place, files[i].cause);
}

static void zero_bytes_are_refused_unless_they_end_the_text(void **state)
{
    workspace *space = *state;
    static const char wide[] = "\xff\xfev\0 \0001\0\n\0", padded[] = TRIANGLE "f 1 2 3\n\0\0\0\0";
    assert_refused(space->ctx, workspace_write_bytes(space, "a.obj", wide, sizeof wide),
                   "a.obj:1:", "UTF-16");
    assert_refused(space->ctx, workspace_write_bytes(space, "a.obj", padded, sizeof padded),
                   "a.obj:5:", "damaged");
    static const char zbrush[] = TRIANGLE "f 1 2 3\n\0\n";
    kiln_scene *scene;
    const char *path = workspace_write_bytes(space, "a.obj", zbrush, sizeof zbrush);
    assert_int_equal(kiln_scene_load(space->ctx, path, NULL, &scene), KILN_OK);
    kiln_scene_free(scene);
}

static void only_regular_files_are_read(void **state)
{
    workspace *space = *state;
    assert_refused(space->ctx, workspace_path(space, "lost.obj"), "lost.obj: ", "No such file");
    assert_refused(space->ctx, space->folder, space->folder, "folder");
    assert_int_equal(mkfifo(workspace_path(space, "pipe.obj"), 0600), 0);
    assert_refused(space->ctx, space->path, "pipe.obj: ", "pipe");
}

/* Writes `head`, then `piece` many times, then `tail`. */
static const char *write_repeats(workspace *space, const char *head, const char *piece,
                                 size_t count, const char *tail)
{
    FILE *file = fopen(workspace_write(space, "scene.obj", head), "a");
    assert_non_null(file);
    for (size_t i = 0; i < count; i++)
        fputs(piece, file);
    fputs(tail, file);
    assert_int_equal(fclose(file), 0);
    return space->path;
}

static void files_past_a_limit_are_refused(void **state)
{
    workspace *space = *state;
    kiln_context *ctx = space->ctx;
    assert_refused(ctx, write_repeats(space, TRIANGLE "f 1", " 2 3", KILN_MAX_CORNERS / 2, "\n"),
                   "obj:4:", "1000001 corners; the limit is 1000000");
    assert_refused(ctx, write_repeats(space, TRIANGLE "f 1 2 3\nmtllib", " a.mtl", 10001, "\n"),
                   "obj:5:", "too many material libraries");
    char blanks[1025] = {0};
    memset(blanks, ' ', 1024);
    assert_refused(ctx, write_repeats(space, "\n#", blanks, KILN_MAX_LINE_BYTES / 1024, "\n"),
                   "obj:2:", "the limit is 32 MiB");
    assert_int_equal(truncate(space->path, KILN_MAX_OBJ_BYTES + 1), 0);
    assert_refused(ctx, space->path, "scene.obj: ", "too large");
}

static void a_scene_that_cannot_fit_is_refused_with_the_figure(void **state)
{
    workspace *space = *state;
    space->ctx->options.memory = 1 << 20;
    kiln_scene *scene;
    const char *path = write_repeats(space, TRIANGLE, "f 1 2 3\n", 100000, "");
    assert_int_equal(kiln_scene_load(space->ctx, path, NULL, &scene), KILN_ERR_MEMORY);
    assert_non_null(strstr(kiln_context_error(space->ctx), "reading the scene needs about"));
}

static void lines_are_counted_right_across_the_reader_s_chunks(void **state)
{
    workspace *space = *state;
    static const char *const heads[] = {"", " ", "  ", "   ", "    "};
    for (size_t i = 0; i < COUNT(heads); i++)
        assert_refused(space->ctx, write_repeats(space, heads[i], "\\\r\n\r\n", 60000, "f 1\r\n"),
                       "obj:120001:", "1 corner;");
}

static void small_faces_far_from_the_origin_keep_their_shape(void **state)
{
    kiln_scene *scene =
        load_obj(*state, "v 5000000 0 5000000\nv 5000000.1 0 5000000\nv 5000000 0.1 5000000\n"
                         "v -1e9 0 0\nf 1 2 3\n");
    assert_near(area_of_faces(&scene->model), 0.005, 1e-9);
    assert_near(scene->model.origin.x, 5000000.05, 1e-8);
    assert_near(scene->model.bounds.high.x, 0.05, 1e-8);
    kiln_scene_free(scene);
}

static void malformed_vertices_that_no_face_uses_keep_their_index(void **state)
{
    workspace *space = *state;
    kiln_scene *scene = load_obj(space, "v 3.1+e2 0 0\n" TRIANGLE "f 2 3 4\nv 1 2");
    assert_near(area_of_faces(&scene->model), 3, 1e-12);
    assert_noted(space->ctx, "malformed-vertex", "obj:1: a vertex is malformed or cut short (2 in");
    kiln_scene_free(scene);
}

static void a_last_face_that_looks_cut_gets_a_warning(void **state)
{
    workspace *space = *state;
    kiln_scene_free(load_obj(space, TRIANGLE "v 2 3 0\nf 1 2 4 3\nf 1 2 4"));
    assert_noted(space->ctx, "cut-short", "obj:6:");
}

static void lost_normals_and_uvs_are_warned_of_once(void **state)
{
    workspace *space = *state;
    kiln_scene *scene = load_obj(
        space, TRIANGLE "vt 0.25 0.5\nvt 1\nvn 0 0 -2\nvn 0 0 0\n"
                        "f 1/1/1 2/2/1 3/-1/-2\nf 1/1/1 2/3/1 3/0/1\nf 1/1/2 2/1/9 3/1/1\n");
    const kiln_model *model = &scene->model;
    assert_near(kiln_face_uv(model, 0, (kiln_uv){0, 0}).v, 0.5, 0);
    assert_near(kiln_face_uv(model, 0, (kiln_uv){0, 1}).u, 1, 0);
    assert_near(model->normals[model->faces[0].normal[0]].z, -1, 0);
    assert_true(model->faces[1].uv[0] == KILN_NONE && model->faces[1].normal[0] == 0);
    assert_true(model->faces[2].uv[0] == 0 && model->faces[2].normal[0] == KILN_NONE);
    assert_noted(space->ctx, "missing-uv", "obj:9: vt 3 does not exist");
    assert_noted(space->ctx, "missing-normal", "and 1 more");
    kiln_scene_free(scene);
}

static void faces_are_named_by_object_and_group(void **state)
{
    kiln_scene *scene = load_obj(*state, TRIANGLE "f 1 2 3\n"
                                                  "g left wall\nf 1 2 3\n"
                                                  "o Box #1 # a comment\nf 1 2 3\n"
                                                  "g unused\ng lid\nf 1 2 3 1\n"
                                                  "g leg\no table\nf 1 2 3\n"
                                                  "g\nf 1 2 3\n");
    static const char *const names[][2] = {
        {"default", "default"}, {"left wall", "left wall"}, {"Box #1", "Box #1"}, {"Box #1", "lid"},
        {"Box #1", "lid"},      {"table", "leg"},           {"table", "table"}};
    const kiln_model *model = &scene->model;
    assert_int_equal(model->face_count, COUNT(names));
    assert_int_equal(model->name_count, 6);
    for (size_t i = 0; i < COUNT(names); i++) {
        assert_string_equal(model->names[model->faces[i].object], names[i][0]);
        assert_string_equal(model->names[model->faces[i].group], names[i][1]);
        assert_int_equal(model->faces[i].polygon, i - (i > 3));
    }
    kiln_scene_free(scene);
}

static void awkward_faces_are_reported_once_with_an_object(void **state)
{
    workspace *space = *state;
    kiln_scene_free(load_obj(space, "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 1 1 0\nv 0 4 1\n"
                                    "o plain\nf 1 2 3 4\no dart\nf 1 2 5 4\no more\nf 5 4 1 2\n"
                                    "o bent\nf 1 2 3 6\no bow\nf 1 3 2 4\n"));
    assert_noted(space->ctx, "concave-faces",
                 "2 concave faces into triangles, the first in \"dart");
    assert_noted(space->ctx, "non-planar-faces", "1 non-planar face into triangles, in \"bent\"");
    assert_noted(space->ctx, "tangled-faces", "\"bow\"");
}

static void smoothing_fills_in_only_the_normals_that_are_missing(void **state)
{
    kiln_scene *scene = load_obj(*state, "v 0 0 0\nv 0 1 0\nv -4 0 -1\nv 4 0 -1\nvn 1 0 0\n"
                                         "s 1\nf 1 2 3\nf 2 1 4\nf 1//1 2//1 3//1\n"
                                         "s off\nf 2 1 4\n");
    const kiln_model *model = &scene->model;
    assert_near(model->normals[model->faces[0].normal[0]].z, 1, 1e-12);
    assert_int_equal(model->faces[2].normal[0], 0);
    assert_int_equal(model->faces[3].normal[0], KILN_NONE);
    kiln_scene_free(scene);
}

static void a_far_vertex_is_named(void **state)
{
    workspace *space = *state;
    kiln_scene_free(load_obj(space, "v 0 0 0\nv 4 0 0\nv 4 3 0\nv 0 3 0\nf 1 2 3 4\n"
                                    "o shed\nv 1e9 0.1 0\nf 2 3 5\n"));
    assert_noted(space->ctx, "far-vertex", "a vertex of \"shed\" lies at 1e+09, 0.1, 0,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(every_way_of_saving_a_triangle_reads_the_same),
        workspace_test(malformed_files_are_refused_with_line_and_cause),
        workspace_test(zero_bytes_are_refused_unless_they_end_the_text),
        workspace_test(only_regular_files_are_read),
        workspace_test(files_past_a_limit_are_refused),
        workspace_test(a_scene_that_cannot_fit_is_refused_with_the_figure),
        workspace_test(lines_are_counted_right_across_the_reader_s_chunks),
        workspace_test(small_faces_far_from_the_origin_keep_their_shape),
        workspace_test(malformed_vertices_that_no_face_uses_keep_their_index),
        workspace_test(a_last_face_that_looks_cut_gets_a_warning),
        workspace_test(lost_normals_and_uvs_are_warned_of_once),
        workspace_test(faces_are_named_by_object_and_group),
        workspace_test(awkward_faces_are_reported_once_with_an_object),
        workspace_test(smoothing_fills_in_only_the_normals_that_are_missing),
        workspace_test(a_far_vertex_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
