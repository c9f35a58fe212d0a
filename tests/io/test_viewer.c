/* What the viewer's page holds. tests/browser looks at what it shows. */
#include "kiln/kiln.h"
#include "tests/support/contents.h"
#include "tests/support/faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    kiln_scene *scene;
    kiln_solution *solution;
    char path[1024];
} subject;

static const kiln_export_options near_view = {
    .display = {.has_exposure = true},
    .camera = {.has_eye = true, .has_look_at = true, .eye = {0, 0, 9}}};

static subject bake_objects(workspace *space, const char *objects, size_t max_triangles)
{
    char text[1024];
    snprintf(text, sizeof text,
             "local shape = mesh { 't.obj' }\n"
             "scene = { objects = { %s }, lights = { sun { {0, 0, 1} }, sky { 0.1 } } }",
             objects);
    workspace_write(space, "t.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
    subject made;
    const kiln_bake_options options = {.quality = KILN_QUALITY_DRAFT,
                                       .max_triangles = max_triangles};
    const char *path = workspace_write(space, "a.scene", text);
    assert_int_equal(kiln_scene_load(space->ctx, path, NULL, &made.scene), KILN_OK);
    assert_int_equal(kiln_bake(space->ctx, made.scene, &options, &made.solution), KILN_OK);
    snprintf(made.path, sizeof made.path, "%s", workspace_path(space, "a.html"));
    return made;
}

static void subject_free(subject *made)
{
    kiln_solution_free(made->solution);
    kiln_scene_free(made->scene);
}

static kiln_status export_page(kiln_context *ctx, void *user)
{
    const subject *made = user;
    return kiln_export(ctx, made->solution, (const char *[]){made->path}, 1, &near_view, NULL);
}

static cJSON *page_of(workspace *space, const char *objects)
{
    subject made = bake_objects(space, objects, 600);
    assert_int_equal(export_page(space->ctx, &made), KILN_OK);
    subject_free(&made);
    return read_page_header(space, "a.html");
}

static bool has_note(const kiln_context *ctx, const char *code)
{
    for (size_t i = 0; i < ctx->note_count; i++)
        if (strcmp(ctx->notes[i].code, code) == 0)
            return true;
    return false;
}

#define PAIR "group { shape, translate = {-2, t, 0} }, group { shape, translate = {2, -t, 0} }"

static void moving_instances_share_their_positions_and_keep_their_light(void **state)
{
    cJSON *header = page_of(*state, PAIR);
    assert_near(json_number(header, "trackCount"), 2, 0);
    assert_near(json_number(header, "spotCount"), 2 * json_number(header, "vertexCount"), 0);
    assert_near(json_number(header, "parts/1/firstVertex"), 0, 0);
    assert_near(json_number(header, "parts/1/firstSpot"), json_number(header, "vertexCount"), 0);
    cJSON_Delete(header);
}

static void instances_with_different_shadows_keep_their_own_meshes(void **state)
{
    cJSON *header = page_of(*state, PAIR ", box { {-3, -1, 0.1}, {-2.1, 1, 0.2} },"
                                         "box { {1, -0.7, 0.1}, {3, -0.3, 0.2} }");
    assert_near(json_number(header, "trackCount"), 2, 0);
    assert_near(json_number(header, "spotCount"), json_number(header, "vertexCount"), 0);
    cJSON_Delete(header);
}

static void motion_that_cannot_be_played_is_reported(void **state)
{
    const workspace *space = *state;
    cJSON *header = page_of(*state, "shape, t > 0.5 and sphere { {3, 0, 0}, 1 } or nil");
    assert_near(json_number(header, "frameCount"), 0, 0);
    assert_true(has_note(space->ctx, "changing-objects"));
    cJSON_Delete(header);
    header = page_of(*state, "shape, group { shape, scale = t }");
    assert_near(json_number(header, "frameCount"), 0, 0);
    assert_true(has_note(space->ctx, "collapsed-mover"));
    cJSON_Delete(header);
}

static void names_stay_out_of_the_markup_and_folders_out_of_the_page(void **state)
{
    const workspace *space = *state;
    cJSON *header = page_of(*state, "group { shape, name = '</script><!--mark' }");
    assert_string_equal(json_text(header, "labels/0/object"), "</script><!--mark");
    char *page = workspace_read(*state, "a.html", NULL), *data = cJSON_PrintUnformatted(header);
    assert_null(strstr(page, "<!--mark"));
    assert_null(strstr(data, space->folder));
    cJSON_free(data);
    free(page);
    cJSON_Delete(header);
}

static void a_failure_at_any_point_keeps_the_old_page(void **state)
{
    subject made = bake_objects(*state, "shape", 20);
    assert_true(fail_each_allocation(export_page, &made) > 10);
    assert_true(cancel_at_each_report(export_page, &made) > 0);
    subject_free(&made);

    made = bake_objects(*state, "shape, t > 0.5 and error('too late') or nil", 20);
    workspace_write(*state, "a.html", "kept");
    kiln_context *ctx = ((workspace *)*state)->ctx;
    assert_int_equal(export_page(ctx, &made), KILN_ERR_INPUT);
    assert_contains(kiln_context_error(ctx), "a.scene:2");
    assert_file_holds(*state, "a.html", "kept");
    subject_free(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(moving_instances_share_their_positions_and_keep_their_light),
        workspace_test(instances_with_different_shadows_keep_their_own_meshes),
        workspace_test(motion_that_cannot_be_played_is_reported),
        workspace_test(names_stay_out_of_the_markup_and_folders_out_of_the_page),
        workspace_test(a_failure_at_any_point_keeps_the_old_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
