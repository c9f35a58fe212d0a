/* Pictures of 4-D scenes, against theory and against a brute-force march. */
#include "kiln/kiln.h"
#include "tests/support/contents.h"
#include "tests/support/march.h"
#include "tests/support/stills.h"
#include "tracer/hyper/picture.h"
#include "tracer/wavefront/renderer.h"

/* An eye at w = 4, whose retina's point p looks along (p, -1). */
#define EYE "camera = camera { {0,0,0,4}, {0,0,0,0}, fov = 90 }"

typedef struct {
    kiln_scene *scene;
    kiln_renderer *renderer;
    kiln_image *image;
    kiln_gaze gaze;
} shot;

static shot shoot(workspace *space, const char *text, kiln_render_options options)
{
    shot self;
    kiln_context *ctx = space->ctx;
    if (kiln_scene_load(ctx, workspace_write(space, "a.scene", text),
                        &(kiln_scene_options){.allows_4d = true}, &self.scene) != KILN_OK)
        fail_msg("%s", kiln_context_error(ctx));
    assert_int_equal(kiln_renderer_from_scene(ctx, self.scene, &self.renderer), KILN_OK);
    assert_int_equal(kiln_render_frame(ctx, self.renderer, &options), KILN_OK);
    assert_int_equal(kiln_render(ctx, self.renderer, &options, &self.image), KILN_OK);
    assert_true(kiln_gaze_of(ctx, self.scene, self.renderer->space, &options, &self.gaze));
    return self;
}

static void discard(shot *self)
{
    kiln_image_free(self->image);
    kiln_renderer_free(self->renderer);
    kiln_scene_free(self->scene);
}

static float red_at(workspace *space, const char *text, kiln_vec3 point)
{
    shot self = shoot(space, text, (kiln_render_options){.width = 1, .height = 1});
    const float red = kiln_retina_color(&self.gaze, point).r;
    discard(&self);
    return red;
}

/* The cone that touches it has the half-angle asin(r / d), so the radius is r / sqrt(d^2 - r^2). */
static void a_ball_on_the_axis_projects_to_a_ball(void **state)
{
    static const kiln_vec3 sides[] = {{0, 0, 5}, {5, 0, 0}, {2, 3, -4}};
    for (int i = 0; i < 3; i++) {
        kiln_render_options options = {.width = 64, .height = 64, .samples = 8};
        options.retina = i == 0 ? KILN_RETINA_SLICE : KILN_RETINA_OPAQUE;
        options.camera = camera_at(sides[i], XYZ(0, 0, 0), 40);
        options.camera.view_height = 2;
        options.camera.orthographic = true;
        shot self = shoot(*state,
                          "scene = { objects = { sphere { {0,0,0,0}, 2, material = "
                          "{ color = 0, emission = 1 } } }, lights = { sky { 0 } }, " EYE " }",
                          options);
        const double covered = image_mean(self.image).r / image_at(self.image, 32, 32).r;
        assert_near(sqrt(4 * covered / KILN_PI), 2 / sqrt(12), 0.002);
        discard(&self);
    }
}

/* The cubes at w = 1 and -1 are 3 and 5 away. Each has four edges through the plane z = 0. */
static void a_tesseract_shows_a_cube_within_a_cube(void **state)
{
    const int side = 240;
    shot self =
        shoot(*state,
              "scene = { objects = { tesseract { 2, 0.1, material = { color = 0, emission "
              "= 1 } } }, lights = { sky { 0 } }, " EYE " }",
              (kiln_render_options){.width = side, .height = side, .retina = KILN_RETINA_SLICE});
    double weights[2] = {0}, sums[2] = {0};
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const double across = fabs(2 * (x + 0.5) / side - 1);
            const float red = image_at(self.image, x, y).r;
            weights[across > 0.26] += red;
            sums[across > 0.26] += red * across;
        }
    assert_near(sums[0] / weights[0], 1.0 / 5, 0.002);
    assert_near(sums[1] / weights[1], 1.0 / 3, 0.002);
    for (int i = 0; i < 8; i++) {
        const kiln_vec3 corner = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        for (int distance = 2; distance <= 7; distance++) /* an edge joins the cubes' corners */
            assert_near(kiln_retina_color(&self.gaze, kiln_scale(corner, 1.0 / distance)).r,
                        distance >= 3 && distance <= 5, 1e-6);
    }
    discard(&self);
}

/* Separate pieces of every kind, of which one reaches behind the eye. */
static void the_fast_path_matches_a_march(void **state)
{
    const int side = 40;
    shot self =
        shoot(*state,
              "scene = { objects = { sphere { {-2,1,0,0}, 0.8, material = { mirror = 0.5 } },"
              "  sphere { {0,2.5,0,0}, 0.5, material = { glass = true } },"
              "  box { {1,0,0,0}, {2,1,1,1}, axes = givens(1, 4, 20, 2, 3, 30) },"
              "  cylinder { {0,0,-1,-2}, {-0.5,0,2,6}, 0.3, material = { color = {1,0,0} } },"
              "  plane { {0,-2,0,0} } }, " EYE " }",
              (kiln_render_options){
                  .width = side, .height = side, .samples = 1, .quality = KILN_QUALITY_FINAL});
    double total = 0, difference = 0;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const float slow = march_pixel(&self.gaze, x + 0.5, y + 0.5, 0.001).r;
            assert_near(image_at(self.image, x, y).r, slow, 0.03);
            difference += fabsf(image_at(self.image, x, y).r - slow);
            total += slow;
        }
    assert_true(total > 2 * side * side * self.gaze.space->backdrop.r);
    assert_true(difference < 0.005 * total);
    discard(&self);
}

/* A wall at w = 0 has a lamp at a distance of 5 and a cosine of 0.8. A fifth of the lamp's light
 * also comes from all around. */
static void lamps_obey_the_cosine_law_and_cast_shadows(void **state)
{
#define WALL "plane { {0,0,0,0}, {0,0,0,1}, size = 2, material = { color = 0.5 } }"
#define LAMP "lights = { light { {0,0,3,4}, 2 } }, " EYE
    const kiln_vec3 middle = {0, 0, 0};
    assert_near(red_at(*state, "scene = { objects = { " WALL " }, " LAMP " }", middle),
                0.5 * 2 * (0.8 + 0.2), 1e-6);
    assert_near(
        red_at(*state, "scene = { objects = { " WALL " }, falloff = true, " LAMP " }", middle),
        0.5 * 2 * (0.8 + 0.2) / 125, 1e-8);
    assert_near(red_at(*state,
                       "scene = { objects = { " WALL ", sphere { {0,0,1.5,2}, 0.2 } }, " LAMP " }",
                       middle),
                0.5 * 2 * 0.2, 1e-6);
    assert_near(red_at(*state,
                       "scene = { objects = { " WALL ", sphere { {0,0,6,8}, 0.2 } }, " LAMP " }",
                       middle),
                0.5 * 2 * (0.8 + 0.2), 1e-6);
}

#define DARK "lights = { light { {9,9,9,9}, 0 } }, " EYE
#define GLOWING "material = { color = 0, emission = 1 }"

static void mirrors_and_glass_obey_fresnel_and_snell(void **state)
{
    assert_near(red_at(*state,
                       "scene = { objects = { sphere { {0,0,0,0}, 1, material = { mirror = 0.7 } },"
                       "sphere { {0,0,0,9}, 1, " GLOWING " } }, " DARK " }",
                       XYZ(0, 0, 0)),
                0.7, 1e-6);
    /* Each side of a slab reflects ((n - 1) / (n + 1))^2 head on. */
    assert_near(
        red_at(*state,
               "scene = { objects = { box { {-9,-9,-9,1}, {9,9,9,3}, material = { glass = 1.5 } },"
               "sphere { {0,0,0,0}, 0.05, " GLOWING " } }, " DARK " }",
               XYZ(0, 0, 0)),
        0.96 * 0.96, 0.002);
    /* At 45 degrees it reflects 0.0502, and the tangent within is 1 / sqrt(3.5). */
    assert_near(
        red_at(*state,
               "scene = { objects = { box { {-9,-9,-9,1}, {9,9,9,3}, material = { glass = 1.5 } },"
               "sphere { {0,0,2 + 2 / math.sqrt(3.5),0}, 0.01, " GLOWING " } }, " DARK " }",
               XYZ(0, 0, 1)),
        0.9498 * 0.9498, 0.001);
}

static void calls_that_need_faces_refuse(void **state)
{
    workspace *space = *state;
    shot self = shoot(space, "scene = { objects = { tesseract {} } }",
                      (kiln_render_options){.width = 1, .height = 1});
    kiln_solution *solution;
    kiln_view_factors *factors;
    kiln_image *image;
    assert_int_equal(kiln_bake(space->ctx, self.scene, NULL, &solution), KILN_ERR_INPUT);
    assert_contains(kiln_context_error(space->ctx), "4-D scene");
    assert_int_equal(kiln_view_factors_of_scene(space->ctx, self.scene, NULL, &factors),
                     KILN_ERR_INPUT);
    assert_int_equal(kiln_render(space->ctx, self.renderer,
                                 &(kiln_render_options){.method = KILN_METHOD_PATH}, &image),
                     KILN_ERR_INPUT);
    discard(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_ball_on_the_axis_projects_to_a_ball),
        workspace_test(a_tesseract_shows_a_cube_within_a_cube),
        workspace_test(the_fast_path_matches_a_march),
        workspace_test(lamps_obey_the_cosine_law_and_cast_shadows),
        workspace_test(mirrors_and_glass_obey_fresnel_and_snell),
        workspace_test(calls_that_need_faces_refuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
