/* Lamps, exact shapes and instances, through every method. */
#include "base/sampler.h"
#include "kiln/kiln.h"
#include "kiln/saved.h"
#include "tests/support/baked.h"
#include "tests/support/stills.h"

#include <string.h>

#define FLOOR "plane { size = 8, material = { color = 0.5 } }"

static const kiln_method lit_methods[] = {KILN_METHOD_RADIOSITY, KILN_METHOD_PATH,
                                          KILN_METHOD_WHITTED};

static studio open_file(workspace *space, const char *text)
{
    return (studio){.space = space, .scene = load_lua(space, text, NULL)};
}

static kiln_rgb look(studio *set, kiln_method method, kiln_vec3 eye, kiln_vec3 target, int samples)
{
    return image_mean(
        studio_render(set, &(kiln_render_options){.method = method,
                                                  .camera = camera_at(eye, target, 0.001),
                                                  .width = 1,
                                                  .height = 1,
                                                  .samples = samples}));
}

static void assert_floor(studio *set, double x, double irradiance, double tolerance)
{
    for (size_t i = 0; i < 3; i++)
        assert_near(look(set, lit_methods[i], XYZ(x, 0.1, 0.1), XYZ(x, 0, 0), 1024).g,
                    0.5 * irradiance / KILN_PI, tolerance * irradiance + 1e-5);
}

/* E = I h / distance^3 */
static void point_and_spot_lamps_follow_the_inverse_square(void **state)
{
    studio set = open_file(*state, "scene = { objects = { " FLOOR " }, lights = {\n"
                                   "light { {0, 2, 0}, 8 },\n"
                                   "spot { {0, 1, 0}, {0, 0, 0}, 3, angle = 90, blend = 0.5 } } }");
    const double cosine = cos(KILN_PI / 6), x = tan(KILN_PI / 6);
    const double t = (cosine - cos(KILN_PI / 4)) / (cos(KILN_PI / 8) - cos(KILN_PI / 4));
    assert_floor(&set, 0, 2 + 3, 0.001);
    assert_floor(&set, x, 16 / pow(4 + x * x, 1.5) + 3 * t * t * (3 - 2 * t) * pow(cosine, 3),
                 0.001);
    assert_floor(&set, 1.5, 16 / pow(2.5, 3), 0.001);

    baked result = bake_scene(set.space->ctx,
                              load_lua(*state,
                                       "scene = { objects = { " FLOOR
                                       " }, lights = { light { {0, 2, 0}, 8 },\n"
                                       "spot { {2, 1, 0}, {2, 0, 0}, 3, angle = 40 } } }",
                                       NULL),
                              (kiln_bake_options){.max_triangles = 4000}, (kiln_sides){0});
    kiln_rgb radiance;
    assert_true(baked_find(&result, XYZ(2, 0, 0), XYZ(0, 1, 0), &radiance));
    assert_near(radiance.g / (0.5 * (3 + 16 / pow(8, 1.5)) / KILN_PI), 1, 0.05);
    assert_true(baked_find(&result, XYZ(-1.5, 0, 0), XYZ(0, 1, 0), &radiance));
    assert_near(radiance.g / (0.5 * 16 / pow(2.5, 3) / KILN_PI), 1, 0.02);
    baked_free(&result);
    studio_close(&set);
}

/* Under the middle of a square of side 2 at height 1, F = 4 atan(sqrt(1/2)) sqrt(1/2) / pi. */
static void a_rectangle_shines_toward_its_target_even_when_mirrored(void **state)
{
    studio set = open_file(
        *state, "scene = { objects = { plane { size = 1, material = { color = 0.5 } } },\n"
                "lights = { rectangle { {0, 1, 0}, {0, 0, 0}, 2, size = 2,\n"
                "                       scale = {-1, 1, 1} } } }");
    assert_floor(&set, 0, 2 * 4 * atan(sqrt(0.5)) * sqrt(0.5), 0.003);
    studio_close(&set);
}

/* In a sphere of albedo a with a lamp at its centre, L = a I / (pi r^2 (1 - a)). */
static void a_lamp_in_a_sphere_gives_every_bounce(void **state)
{
    studio set = open_file(
        *state, "scene = { objects = { sphere { {0,0,0}, 2, material = { color = 0.5 } } },\n"
                "lights = { light { {0, 0, 0}, 4 } } }");
    for (int i = 0; i < 2; i++)
        assert_near(look(&set, lit_methods[i], XYZ(0, 0, 1), XYZ(1, 2, 3), 4096).g * KILN_PI, 1,
                    0.02);
    studio_close(&set);
}

static void assert_normal(studio *set, kiln_vec3 point, kiln_vec3 normal)
{
    const kiln_rgb found =
        look(set, KILN_METHOD_NORMALS, kiln_add_scaled(point, normal, 0.05), point, 1);
    assert_rgb(found, (normal.x + 1) / 2, (normal.y + 1) / 2, (normal.z + 1) / 2, 2e-5);
}

/* The faces lie up to 0.002 within the unit shapes, so they would miss the grazing rays. */
static void spheres_and_cylinders_are_exact(void **state)
{
    studio set =
        open_file(*state, "scene = { objects = { sphere { {0,0,0}, 1, scale = {-2, 1, 1} },\n"
                          "cylinder { {0,3,0}, {0,5,0}, 1 } }, lights = { sky { 1 } } }");
    uint64_t random = 3;
    for (int turn = 0; turn < 20; turn++) {
        const double angle = 2 * KILN_PI * kiln_random(&random),
                     y = 1.8 * kiln_random(&random) - 0.9;
        const kiln_vec3 out = {cos(angle), 0, sin(angle)}, along = {-out.z, 0, out.x};
        const kiln_vec3 p = kiln_add_scaled(XYZ(0, y, 0), out, sqrt(1 - y * y));
        assert_normal(&set, XYZ(2 * p.x, p.y, p.z), kiln_unit(XYZ(p.x / 2, p.y, p.z)));
        assert_normal(&set, kiln_add(out, XYZ(0, 4 + y, 0)), out);
        assert_normal(&set, kiln_add_scaled(XYZ(0, 5, 0), out, 0.9999), XYZ(0, 1, 0));
        for (int misses = 0; misses < 2; misses++) {
            const kiln_vec3 rim = kiln_add_scaled(XYZ(0, 4, 0), out, misses ? 1.0001 : 0.9999);
            assert_near(look(&set, KILN_METHOD_WHITTED, kiln_sub(rim, along), rim, 1).g,
                        misses ? 1 : 0.6, 1e-4);
        }
    }
    studio_close(&set);
}

/* A black ball of radius 1 hides the share h / distance^3 of a white sky from the ground, where h
 * is its centre's height above the tangent plane. */
static void a_ball_meets_a_ground_sphere_200_times_its_size(void **state)
{
    studio set =
        open_file(*state, "scene = { lights = { sky { 1 } }, objects = { rotate = {0, 0, 40},\n"
                          "sphere { {0, 1, 0}, 1, material = { color = 0 } },\n"
                          "sphere { {0, -200, 0}, 200, material = { color = 1 } } } }");
    const kiln_vec3 up = {-sin(2 * KILN_PI / 9), cos(2 * KILN_PI / 9), 0};
    for (int step = 1; step <= 6; step++) {
        const double angle = 0.002 * step;
        const kiln_vec3 normal = kiln_add_scaled(XYZ(0, 0, sin(angle)), up, cos(angle));
        const kiln_vec3 point = kiln_scale(kiln_sub(normal, up), 200), to = kiln_sub(up, point);
        const double exact = 1 - kiln_dot(to, normal) / pow(kiln_length(to), 3);
        const kiln_vec3 eye = kiln_add_scaled(point, normal, 0.05);
        assert_near(look(&set, KILN_METHOD_PATH, eye, point, 4096).g, exact, 0.01);
        assert_near(look(&set, KILN_METHOD_RADIOSITY, eye, point, 1).g, exact, 0.04);
    }
    kiln_render_options framed = {0};
    assert_int_equal(kiln_render_frame(set.space->ctx, set.plain, &framed), KILN_OK);
    assert_true(kiln_distance(kiln_vec3_from(framed.camera.eye), up) < 10);
    studio_close(&set);
}

static void write_dome(workspace *space)
{
    studio set = studio_open(space, "newmtl skin\nKd 0.8 0.4 0.2\nnewmtl veil\nKd 0.5\nd 0.5\n");
    studio_ball(&set, "skin", XYZ(0, 1, 0), 0.5);
    studio_quad(&set, "veil", XYZ(0, 1.8, 0), XYZ(0.5, 0, 0), XYZ(0, 0, -0.5));
    fclose(set.obj);
}

/* The hidden ones only make the scene large enough to be shared. */
static void instances_look_like_the_meshes_that_they_stand_for(void **state)
{
    write_dome(*state);
    const char *text =
        "m = mesh { 'set.obj' } scene = { objects = { " FLOOR " },\n"
        "  lights = { light { {4, 4, 3}, 40 } }, camera = { {0, 3, 6}, {0, 1, 0} } }\n"
        "for i = 1, 6 do scene.objects[i + 1] = group { m, translate = {i - 3.5, 0, i % 2},\n"
        "  scale = {i % 3 == 0 and -0.8 or 0.6, 0.4 + i / 9, 1}, rotate = {9 * i, 50 * i, 0},\n"
        "  material = i > 3 and { color = i / 8 } or nil } end\n"
        "for i = 1, t do scene.objects[i + 7] = group { m, material = { hidden = true } } end";
    studio flat = open_file(*state, text);
    studio shared = {
        *state,
        .scene = load_lua(*state, text, &(kiln_scene_options){.time = 1200, .share_meshes = true})};
    assert_true(flat.scene->instance_count == 0 && shared.scene->instance_count > 1200);
    const kiln_method methods[] = {KILN_METHOD_PATH, KILN_METHOD_WHITTED, KILN_METHOD_NORMALS};
    for (size_t turn = 0; turn < 3; turn++) {
        const kiln_render_options options = {methods[turn], .width = 24, .height = 12,
                                             .samples = 128};
        const kiln_image *a = studio_render(&flat, &options), *b = studio_render(&shared, &options);
        double difference = 0;
        for (size_t i = 0; i < 3 * 24 * 12; i++)
            difference += fabsf(a->pixels[i] - b->pixels[i]) / (3 * 24 * 12);
        assert_near(difference / kiln_rgb_mean(image_mean(a)), 0, 0.01);
    }
    kiln_solution *solution;
    assert_int_equal(kiln_bake(flat.space->ctx, shared.scene, NULL, &solution), KILN_ERR_ARGUMENT);
    kiln_stages *stages;
    assert_int_equal(kiln_stages_subdivide(flat.space->ctx, shared.scene, NULL, &stages),
                     KILN_ERR_ARGUMENT);
    assert_null(stages);
    assert_non_null(strstr(kiln_context_error(flat.space->ctx), "share_meshes"));
    kiln_view_factors *factors;
    assert_int_equal(kiln_view_factors_of_scene(flat.space->ctx, shared.scene, NULL, &factors),
                     KILN_ERR_ARGUMENT);
    assert_non_null(strstr(kiln_context_error(flat.space->ctx), "share_meshes"));
    studio_close(&flat);
    studio_close(&shared);

    /* Few copies of a large mesh, since a scene file may run for only two seconds. */
    workspace *space = *state;
    FILE *file = fopen(workspace_path(space, "strip.obj"), "w");
    assert_non_null(file);
    for (int i = 0; i < 3616; i++)
        fprintf(file, "v %d 0 0\nv %d 1 0\nv %d 0 1\nf -3 -2 -1\n", i, i, i);
    assert_int_equal(fclose(file), 0);
    assert_refused(space->ctx,
                   workspace_write(space, "many.scene",
                                   "g = mesh { 'strip.obj' } for i = 1, 14 do g = { g, g } end\n"
                                   "scene = { objects = g }"),
                   "many.scene", "59244544 triangles");
}

static void a_saved_solution_keeps_lamps_shapes_and_cameras(void **state)
{
    studio set = open_file(
        *state, "scene = { objects = { " FLOOR ", cylinder { {0,0,0}, {0,1,0}, 1 } },\n"
                "lights = { spot { {2, 3, 0}, {0, 0, 0}, 9 }, light { {0, 3, 2}, 5 } },\n"
                "cameras = { a = { {9, 9, 9} }, b = { {0, 3, 5}, {0, 0, 0}, roll = 9 } } }");
    const kiln_render_options options = {
        .camera.name = "b", .width = 16, .height = 12, .samples = 2};
    const kiln_image *before = studio_render(&set, &options);
    kiln_context *ctx = set.space->ctx;
    const char *path = workspace_path(set.space, "a.kiln");
    studio loaded = {set.space, .scene = NULL};
    assert_int_equal(kiln_solution_save(ctx, set.solution, path, NULL), KILN_OK);
    assert_int_equal(kiln_solution_load(ctx, path, &loaded.solution), KILN_OK);
    assert_int_equal(kiln_renderer_from_solution(ctx, loaded.solution, &loaded.solved), KILN_OK);
    assert_memory_equal(studio_render(&loaded, &options)->pixels, before->pixels,
                        sizeof(float[16 * 12 * 3]));
    assert_string_equal(kiln_solution_scene(loaded.solution)->point_lamps[0].name, "spot");
    studio_close(&loaded);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(point_and_spot_lamps_follow_the_inverse_square),
        workspace_test(a_rectangle_shines_toward_its_target_even_when_mirrored),
        workspace_test(a_lamp_in_a_sphere_gives_every_bounce),
        workspace_test(spheres_and_cylinders_are_exact),
        workspace_test(a_ball_meets_a_ground_sphere_200_times_its_size),
        workspace_test(instances_look_like_the_meshes_that_they_stand_for),
        workspace_test(a_saved_solution_keeps_lamps_shapes_and_cameras),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
