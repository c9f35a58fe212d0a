/* Stills and lightmaps show detail that the solution's triangles are far too wide to hold. */
#include "kiln/kiln.h"
#include "tests/support/lightmaps.h"
#include "tests/support/props.h"
#include "tests/support/stills.h"

#define RAIL 0.03 /* its height */
#define SUN "sun { {1, 1, 0}, 1.4142136, angle = 0 }"

enum { SIDE = 128, PAGE = 512 };

/* A thin black rail along Z, on a grey floor from -1 to 1. */
static props rail_under(workspace *space, const char *lights)
{
    props p = props_open(space);
    props_level(&p, "grey", 0, 1);
    props_box(&p, "black", V(-0.002, 0, -1), V(0, RAIL, 1));
    assert_int_equal(fclose(p.file), 0);
    char text[256];
    snprintf(text, sizeof text, "scene = { objects = { mesh { 'props.obj' } }, lights = { %s } }",
             lights);
    p.scene = load_lua(space, text, NULL);
    props_bake(&p, &(kiln_bake_options){.max_triangles = 600, .light_groups = true});
    return p;
}

/* The form factor from the floor to the sky, beside an endless rail. */
static double open_share(double distance)
{
    return (1 + distance / hypot(distance, RAIL)) / 2;
}

/* From above, of the floor from x = 0 to 0.128, at a millimetre to the pixel. */
static kiln_image *plan_of(const props *p, const kiln_solution *solution, kiln_quality quality)
{
    kiln_render_options options = {.camera = camera_at(V(0.064, 1, 0), V(0.064, 0, 0), 40),
                                   .width = SIDE,
                                   .height = SIDE,
                                   .quality = quality};
    options.camera.orthographic = true;
    options.camera.view_height = 0.128;
    kiln_renderer *renderer;
    kiln_image *image;
    assert_int_equal(kiln_renderer_from_solution(p->space->ctx, solution, &renderer), KILN_OK);
    assert_int_equal(kiln_render(p->space->ctx, renderer, &options, &image), KILN_OK);
    kiln_renderer_free(renderer);
    return image;
}

/* Over the 3 cm beside the rail. */
static double mean_error_of(const kiln_image *image)
{
    double sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 1; x <= 30; x++)
            sum += fabs(image_at(image, x, y).g / (0.5 * open_share((x + 0.5) / 1000)) - 1);
    return sum / (30 * SIDE);
}

static void a_still_has_the_contact_shadow_that_its_solution_lacks(void **state)
{
    props p = rail_under(*state, "sky { 1 }");
    kiln_image *stored = plan_of(&p, p.solution, KILN_QUALITY_DRAFT);
    kiln_image *gathered = plan_of(&p, p.solution, KILN_QUALITY_NORMAL);
    assert_true(mean_error_of(stored) > 0.05);
    assert_near(mean_error_of(gathered), 0, 0.01);

    kiln_solution *loaded;
    const char *path = workspace_path(p.space, "rail.kiln");
    assert_int_equal(kiln_solution_save(p.space->ctx, p.solution, path, NULL), KILN_OK);
    assert_int_equal(kiln_solution_load(p.space->ctx, path, &loaded), KILN_OK);
    kiln_image *again = plan_of(&p, loaded, KILN_QUALITY_NORMAL);
    assert_memory_equal(again->pixels, gathered->pixels, sizeof(float) * 3 * SIDE * SIDE);
    kiln_image_free(again);
    kiln_solution_free(loaded);
    kiln_image_free(gathered);
    kiln_image_free(stored);
    props_close(&p);
}

/* A ceiling is lit through a window that few rays find. Its light is smooth. */
static void a_still_has_no_specks(void **state)
{
    props p = props_open(*state);
    props_square(&p, "white", V(-2, 2, -2), V(4, 0, 0), V(0, 0, 4));
    props_square(&p, "grey", V(-2, 0, 2), V(4, 0, 0), V(0, 0, -4));
    props_square(&p, "grey", V(-2, 0, -2), V(4, 0, 0), V(0, 2, 0));
    props_square(&p, "grey", V(2, 0, 2), V(-4, 0, 0), V(0, 2, 0));
    props_square(&p, "grey", V(-2, 0, 2), V(0, 0, -4), V(0, 2, 0));
    props_square(&p, "grey", V(2, 0.3, -2), V(0, 0, 4), V(0, 1.7, 0));
    assert_int_equal(fclose(p.file), 0);
    p.scene = load_lua(
        *state, "scene = { objects = { mesh { 'props.obj' } }, lights = { sky { 1 } } }", NULL);
    props_bake(&p, NULL);
    const kiln_render_options options = {
        .camera = camera_at(V(0.5, 0.5, 0), V(-0.2, 2, 0.1), 40), .width = 400, .height = 400};
    kiln_renderer *renderer;
    kiln_image *image;
    assert_int_equal(kiln_renderer_from_solution(p.space->ctx, p.solution, &renderer), KILN_OK);
    assert_int_equal(kiln_render(p.space->ctx, renderer, &options, &image), KILN_OK);
    int specks = 0;
    for (int y = 1; y + 1 < image->height; y++)
        for (int x = 1; x + 1 < image->width; x++) {
            const double around = image_at(image, x - 1, y).g + image_at(image, x + 1, y).g +
                                  image_at(image, x, y - 1).g + image_at(image, x, y + 1).g;
            specks += fabs(4 * image_at(image, x, y).g / around - 1) > 0.02;
        }
    assert_in_range(specks, 0, 10);
    kiln_image_free(image);
    kiln_renderer_free(renderer);
    props_close(&p);
}

static kiln_lightmap *lightmap_of(const props *p, const kiln_solution *solution, int size)
{
    kiln_lightmap *lightmap;
    assert_int_equal(kiln_lightmap_make(p->space->ctx, solution,
                                        &(kiln_lightmap_options){.size = size}, &lightmap),
                     KILN_OK);
    return lightmap;
}

static double floor_irradiance(const kiln_lightmap *lightmap, double x, double z)
{
    return KILN_PI * read_floor(lightmap, x, z);
}

static void a_lightmap_has_it_too(void **state)
{
    props p = rail_under(*state, "sky { 1 }");
    kiln_lightmap *lightmap = lightmap_of(&p, p.solution, PAGE);
    double sum = 0;
    for (int i = 0; i < 600; i++) {
        const double x = 0.005 * (1 + i % 6);
        sum += fabs(floor_irradiance(lightmap, x, i / 600.0 - 0.5) / (KILN_PI * open_share(x)) - 1);
    }
    assert_near(sum / 600, 0, 0.02);
    kiln_lightmap_free(lightmap);
    props_close(&p);
}

/* At 45 degrees the shadow is as wide as the rail is high. Two texels are about a centimetre. */
static void the_edge_of_a_shadow_is_straight_to_within_two_texels(void **state)
{
    props p = rail_under(*state, SUN);
    kiln_lightmap *lightmap = lightmap_of(&p, p.solution, PAGE);
    const double edge = -0.002 - RAIL;
    const double margin = 2 / kiln_lightmap_contents(lightmap)->texels_per_unit;
    for (int i = 0; i < 300; i++) {
        assert_near(floor_irradiance(lightmap, edge + margin, i / 300.0 - 0.5), 0, 0.03);
        assert_near(floor_irradiance(lightmap, edge - margin, i / 300.0 - 0.5), 1, 0.03);
    }
    kiln_lightmap_free(lightmap);
    props_close(&p);
}

/* The sun lights the floor, and the steep bevel along its edge faces away. */
static void a_bevel_narrower_than_a_texel_keeps_its_own_light(void **state)
{
    const kiln_vec3 bevel = {0.009, -0.022, 0};
    props p = props_open(*state);
    props_level(&p, "grey", 0, 1);
    props_square(&p, "grey", V(1, 0, -1), V(0, 0, 2), bevel);
    assert_int_equal(fclose(p.file), 0);
    p.scene = load_lua(*state,
                       "scene = { objects = { mesh { 'props.obj' } }, lights = { sky { 0.01 }, "
                       "sun { {-1, 1, 0}, 1.4142136, angle = 0 } } }",
                       NULL);
    props_bake(&p, &(kiln_bake_options){.max_triangles = 600});
    kiln_lightmap *lightmap = lightmap_of(&p, p.solution, SIDE);
    assert_near(kiln_length(bevel) * kiln_lightmap_contents(lightmap)->texels_per_unit, 0.7, 0.3);
    assert_int_equal(lightmap->mesh.element_count, 4);
    for (size_t i = 0; i < 4; i++) {
        const bool is_floor = kiln_side_normal(&lightmap->mesh, 2 * i).y > 0.9;
        const double exact = is_floor + 0.01 * KILN_PI;
        assert_near(KILN_PI * read_side(lightmap, 2 * i, (kiln_uv){0.3f, 0.3f}), exact, 0.02);
    }
    kiln_lightmap_free(lightmap);
    props_close(&p);
}

static void the_lightmaps_of_mixes_and_passes_add_up(void **state)
{
    props p = rail_under(*state, SUN ", sky { 0.2 }");
    const kiln_dimmer no_sun = {"sun", {0, 0, 0}}, no_sky = {"sky", {0, 0, 0}};
    const kiln_mix_options parts[] = {{&no_sun, 1, .pass = KILN_PASS_COMBINED},
                                      {&no_sky, 1, .pass = KILN_PASS_DIRECT},
                                      {&no_sky, 1, .pass = KILN_PASS_INDIRECT}};
    kiln_lightmap *whole = lightmap_of(&p, p.solution, SIDE);
    double left[100];
    for (int i = 0; i < 100; i++)
        left[i] = floor_irradiance(whole, 0.004 * i - 0.199, 0.1);
    for (const kiln_mix_options *options = parts; options < parts + 3; options++) {
        kiln_solution *mix;
        assert_int_equal(kiln_solution_mix(p.space->ctx, p.solution, options, &mix), KILN_OK);
        kiln_lightmap *part = lightmap_of(&p, mix, SIDE);
        for (int i = 0; i < 100; i++)
            left[i] -= floor_irradiance(part, 0.004 * i - 0.199, 0.1);
        kiln_lightmap_free(part);
        kiln_solution_free(mix);
    }
    for (int i = 0; i < 100; i++)
        assert_near(left[i], 0, 1e-4);
    kiln_lightmap_free(whole);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_still_has_the_contact_shadow_that_its_solution_lacks),
        workspace_test(a_still_has_no_specks),
        workspace_test(a_lightmap_has_it_too),
        workspace_test(the_edge_of_a_shadow_is_straight_to_within_two_texels),
        workspace_test(a_bevel_narrower_than_a_texel_keeps_its_own_light),
        workspace_test(the_lightmaps_of_mixes_and_passes_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
