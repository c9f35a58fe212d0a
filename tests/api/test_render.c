#include "tests/support/contents.h"
#include "tests/support/faults.h"
#include "tests/support/stills.h"

#include <string.h>

static studio open_room(workspace *space)
{
    studio set = studio_open(space, "newmtl wall\nKd 0.5\nKs 0.2\nNs 50\nnewmtl lamp\nKe 20\n"
                                    "newmtl glass\nillum 7\nTf 1\nnewmtl veil\nKd 0.5\nd 0.5\n");
    studio_cube(&set, "wall", XYZ(0, 0, 0), -1, 1u << 2);
    studio_quad(&set, "lamp", XYZ(0, 0.9, 0), XYZ(0.2, 0, 0), XYZ(0, 0, 0.2));
    studio_quad(&set, "veil", XYZ(-0.5, 0, 0), XYZ(0.3, 0, 0), XYZ(0, 0, 0.3));
    studio_cube(&set, "glass", XYZ(0.4, -0.5, 0), 0.3, 0);
    studio_load(&set, &(kiln_scene_options){.daylight = true});
    return set;
}

static void one_thread_and_four_give_the_same_bytes_and_seeds_differ(void **state)
{
    studio set = open_room(*state);
    for (kiln_method method = KILN_METHOD_RADIOSITY; method <= KILN_METHOD_NORMALS; method++) {
        kiln_context *contexts[3];
        kiln_image *images[3];
        for (int i = 0; i < 3; i++) {
            contexts[i] = kiln_context_new(&(kiln_context_options){.threads = i == 0 ? 1 : 4});
            const kiln_render_options options = {.method = method,
                                                 .camera.aperture = 0.05,
                                                 .width = 80,
                                                 .height = 60,
                                                 .quality = KILN_QUALITY_DRAFT,
                                                 .seed = i == 2};
            assert_int_equal(
                kiln_render(contexts[i], studio_renderer(&set, method), &options, &images[i]),
                KILN_OK);
        }
        const size_t size = sizeof(float) * 3 * 80 * 60;
        assert_memory_equal(images[0]->pixels, images[1]->pixels, size);
        if (method != KILN_METHOD_RASTER) /* which draws nothing at random */
            assert_memory_not_equal(images[0]->pixels, images[2]->pixels, size);
        for (int i = 0; i < 3; i++) {
            kiln_image_free(images[i]);
            kiln_context_free(contexts[i]);
        }
    }
    studio_close(&set);
}

static void a_stride_picks_the_middle_pixels_of_the_whole_picture(void **state)
{
    studio set = open_room(*state);
    kiln_render_options options = {
        .method = KILN_METHOD_PATH, .width = 11, .height = 10, .samples = 3};
    const kiln_rgb inner = image_at(studio_render(&set, &options), 7, 2);
    const kiln_rgb edge = image_at(set.image, 10, 7);
    options.stride = 5;
    const kiln_image *image = studio_render(&set, &options);
    assert_true(image->width == 3 && image->height == 2);
    assert_rgb(image_at(image, 1, 0), inner.r, inner.g, inner.b, 1e-6);
    assert_rgb(image_at(image, 2, 1), edge.r, edge.g, edge.b, 1e-6);
    studio_close(&set);
}

static void impossible_options_are_refused_by_name(void **state)
{
    workspace *space = *state;
    studio set = open_room(space);
    const kiln_method path = KILN_METHOD_PATH;
    const struct {
        kiln_render_options options;
        const char *words;
    } cases[] = {
        {{.method = path, .width = 100}, "--size"},
        {{.method = path, .width = 20000, .height = 10}, "--size"},
        {{.method = path, .samples = -1}, "--samples"},
        {{.method = path, .stride = -1}, "--stride"},
        {{.method = path, .camera = camera_at(XYZ(1, 2, 3), XYZ(1, 2, 3), 40)}, "--look-at"},
        {{.method = path, .camera = camera_at(XYZ(NAN, 2, 3), XYZ(1, 2, 3), 40)}, "--eye"},
        {{.method = path, .camera.fov = 180}, "--fov"},
        {{.method = path, .camera.aperture = -1}, "--aperture"},
        {{.method = (kiln_method)9}, "method"},
        {{.method = KILN_METHOD_RADIOSITY}, "solution"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kiln_image *image;
        assert_int_equal(
            kiln_render(space->ctx, studio_renderer(&set, path), &cases[i].options, &image),
            KILN_ERR_ARGUMENT);
        assert_null(image);
        assert_contains(kiln_context_error(space->ctx), cases[i].words);
    }
    studio_close(&set);
}

static kiln_status render_and_write(kiln_context *ctx, void *user)
{
    studio *set = user;
    char png[1024], exr[1024];
    snprintf(png, sizeof png, "%s", workspace_path(set->space, "a.png"));
    snprintf(exr, sizeof exr, "%s", workspace_path(set->space, "a.exr"));
    kiln_renderer *renderer;
    kiln_image *image = NULL;
    kiln_status status = kiln_renderer_from_solution(ctx, set->solution, &renderer);
    if (status == KILN_OK)
        status = kiln_render(
            ctx, renderer,
            &(kiln_render_options){.width = 6, .height = 4, .quality = KILN_QUALITY_DRAFT}, &image);
    if (status == KILN_OK)
        status = kiln_image_write(ctx, image, (const char *[]){png, exr}, 2, NULL, NULL);
    assert_int_equal(workspace_count_files(set->space), status == KILN_OK ? 4 : 2);
    remove(png);
    remove(exr);
    kiln_image_free(image);
    kiln_renderer_free(renderer);
    return status;
}

static kiln_status prepare_scene(kiln_context *ctx, void *scene)
{
    kiln_renderer *renderer;
    const kiln_status status = kiln_renderer_from_scene(ctx, scene, &renderer);
    kiln_renderer_free(renderer);
    return status;
}

static void any_allocation_may_fail_and_any_step_be_cancelled(void **state)
{
    studio set = open_room(*state);
    studio_renderer(&set, KILN_METHOD_RADIOSITY);
    assert_true(fail_each_allocation(render_and_write, &set) > 20);
    assert_true(cancel_at_each_report(render_and_write, &set) > 5);
    assert_true(fail_each_allocation(prepare_scene, set.scene) > 10);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(one_thread_and_four_give_the_same_bytes_and_seeds_differ),
        workspace_test(a_stride_picks_the_middle_pixels_of_the_whole_picture),
        workspace_test(impossible_options_are_refused_by_name),
        workspace_test(any_allocation_may_fail_and_any_step_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
