/* Reading must end cleanly wherever memory runs out, the user cancels, or a file is cut. */
#include "base/memory.h"
#include "io/files/input.h"
#include "tests/support/faults.h"
#include "tests/support/loading.h"

#include <string.h>

static const char obj[] = "mtllib lost.mtl SCENE.mtl\no room\n"
                          "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 2 1 0\nv 0 4 0\nv 2 -4 1\n"
                          "vt 0 0\nvn 0 0 1\ng wall\nusemtl paper\ns 1\n"
                          "f 1/1 2/1 3/1 \\\n4/1 5/1\nf 2 1 6\n"
                          "usemtl lamp\nf -1//1 -2//1 -3//1 -4//1\nusemtl lost\nf 1 2 3\n";
static const char mtl[] = "newmtl paper\nKd 0.5 0.5 0.5\nmap_Kd -s 2 2 MAPS\\a.png\nmap_d b.jpg\n"
                          "bump lost.png\nnewmtl Lamp\nKe 1 2 3\nmap_Ke c.tga\n";

static void copy_image(workspace *space, const char *sample, const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/tests/fuzz/seeds/image/%s", KILN_SOURCE_DIR, sample);
    kiln_bytes file;
    assert_true(kiln_input_read(space->ctx, path, 1 << 20, &file));
    workspace_write_bytes(space, name, file.data, file.size);
    kiln_free(file.data);
}

static workspace *with_scene(workspace *space)
{
    copy_image(space, "palette.png", "maps/a.png");
    copy_image(space, "progressive.jpg", "b.jpg");
    copy_image(space, "palette.tga", "c.tga");
    workspace_write(space, "scene.mtl", mtl);
    workspace_write(space, "scene.obj", obj);
    return space;
}

static kiln_status load(kiln_context *ctx, void *space)
{
    kiln_scene *scene;
    const kiln_status status =
        kiln_scene_load(ctx, workspace_path(space, "scene.obj"), NULL, &scene);
    if (status == KILN_OK)
        assert_sound_scene(scene);
    else
        assert_null(scene);
    kiln_scene_free(scene);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    assert_true(fail_each_allocation(load, with_scene(*state)) > 100);
}

static void any_report_of_progress_may_cancel(void **state)
{
    assert_true(cancel_at_each_report(load, with_scene(*state)) > 10);
}

static void cut_at_every_byte(workspace *space, const char *name, const char *text)
{
    size_t refused = 0;
    for (size_t size = 0; size <= strlen(text); size++) {
        workspace_write_bytes(space, name, text, size);
        const kiln_status status = load(space->ctx, space);
        if (status == KILN_OK)
            continue;
        refused++;
        assert_int_equal(status, KILN_ERR_INPUT);
        const char *place = strstr(kiln_context_error(space->ctx), name);
        assert_true(place && strspn(place + strlen(name), ":0123456789") >= 3);
    }
    assert_true(refused > 0 && refused < strlen(text));
}

static void a_cut_file_loads_or_is_refused_at_a_line(void **state)
{
    cut_at_every_byte(with_scene(*state), "scene.obj", obj);
    cut_at_every_byte(*state, "scene.mtl", mtl);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(any_allocation_may_fail),
        workspace_test(any_report_of_progress_may_cancel),
        workspace_test(a_cut_file_loads_or_is_refused_at_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
