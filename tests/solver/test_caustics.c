#include "tests/support/props.h"

#define BOUNCE (1u << KILN_LAYER_BOUNCE)

static const kiln_vec3 up = {0, 1, 0};
static const kiln_bake_options small = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 6000};

/* Under a sun of irradiance 1. Floors are black, so that nothing bounces but what is bent. */
static props open_in_sun(workspace *space, kiln_vec3 sun)
{
    props p = props_open(space);
    p.options = (kiln_scene_options){.has_sun = true,
                                     .sun = {sun.x, sun.y, sun.z},
                                     .has_sun_irradiance = true,
                                     .sun_irradiance = {1, 1, 1}};
    return p;
}

static double on_floor(props *p, double x, double z)
{
    return props_irradiance(p, V(x, 0, z), up, BOUNCE);
}

static void stand_upright(props *p, const char *material)
{
    props_square(p, material, V(0, 0.5, -0.5), V(0, 1, 0), V(0, 0, 1));
}

static void a_mirror_throws_an_even_patch_of_sun_with_sharp_edges(void **state)
{
    props p = open_in_sun(*state, V(1, 1, 0));
    props_level(&p, "grey", 0, 2);
    stand_upright(&p, "brass");
    props_bake(&p, &small);
    /* The floor's own image in the mirror lies below the floor, so it adds nothing. */
    const double patch = 0.6 * sqrt(0.5);
    for (int i = 0; i < 9; i++) {
        const double along = 0.1 * i;
        assert_near(on_floor(&p, 0.6 + along, 0.4 - along), patch, 0.05 * patch);
        assert_near(on_floor(&p, 0.4, 0.4 - along), 0, 0.03 * patch);
        assert_near(on_floor(&p, 0.6 + along, 0.6), 0, 0.03 * patch);
    }
    props_close(&p);
}

static void a_pane_mirrors_its_share_and_passes_the_rest_as_direct_light(void **state)
{
    props p = open_in_sun(*state, V(1, 1, 0));
    props_level(&p, "grey", 0, 2);
    stand_upright(&p, "glass");
    props_bake(&p, &small);
    const double r = 0.05024; /* Fresnel's, at 45 degrees and an index of 1.5 */
    assert_near(on_floor(&p, 1, 0), 2 * r / (1 + r) * sqrt(0.5), 0.005);
    assert_near(on_floor(&p, -1, 0), 0, 0.002);
    assert_near(props_irradiance(&p, V(-1, 0, 0), up, KILN_ALL_LAYERS),
                (1 - r) / (1 + r) * sqrt(0.5), 0.01);
    props_close(&p);
}

/* On a floor, from an upright rectangle of radiance 100 that rises from the floor's level, with a
 * lower corner straight ahead at `distance`. */
static double beside_corner(double width, double height, double distance)
{
    const double slant = hypot(height, distance);
    return 50 * (atan(width / distance) - distance / slant * atan(width / slant));
}

/* The lamp stands behind the point and faces the mirror. The large one looks broad, so that photons
 * and the gather must share its light. A draft's noise would be as large as the tolerance. */
static void a_mirror_lights_the_floor_as_the_image_of_the_lamp_would(void **state)
{
    for (int large = 0; large < 2; large++) {
        const double size = large ? 2 : 0.4, distance = 1.5;
        props p = props_open(*state);
        props_square(&p, "grey", V(0, 0, -0.5), V(0, 0, 1), V(1, 0, 0));
        props_square(&p, "mirror", V(0, 0, -size / 2), V(0, size, 0), V(0, 0, size));
        props_square(&p, "lamp", V(1, 0, -size / 2), V(0, 0, size), V(0, size, 0));
        props_bake(&p, &(kiln_bake_options){.max_triangles = small.max_triangles});
        const double direct = 2 * beside_corner(size / 2, size, 0.5);
        const double image = 2 * beside_corner(size / 2, size, distance);
        assert_near(props_irradiance(&p, V(0.5, 0, 0), up, KILN_ALL_LAYERS), direct + image,
                    0.1 * image + 0.005 * direct);
        props_close(&p);
    }
}

static void sun_reaches_the_bottom_of_a_pool_and_not_the_cellar_beside_it(void **state)
{
    props p = open_in_sun(*state, V(0, 1, 0));
    props_square(&p, "black", V(-2, 0, -1), V(0, 0, 2), V(4, 0, 0));
    props_square(&p, "black", V(0, 0, -1), V(0, 1, 0), V(0, 0, 2));
    props_square(&p, "black", V(-2, 1, -1), V(0, 0, 2), V(2, 0, 0));
    props_square(&p, "water", V(0, 1, -1), V(0, 0, 2), V(2, 0, 0));
    props_bake(&p, &small);
    for (int i = 0; i < 9; i++) {
        assert_near(on_floor(&p, 0.02 + 0.2 * i, 0.7 - 0.17 * i), 1 - pow(0.33 / 2.33, 2), 0.02);
        assert_near(on_floor(&p, -0.01, 0.7 - 0.17 * i), 0, 1e-3);
    }
    props_close(&p);
}

/* A ball's focus lies n r / (2 n - 2) from its centre. Rays within 0.5 r of the axis pass within
 * 0.07 r of it, a gain of 50. */
static void a_glass_ball_gathers_the_sun_at_its_focus(void **state)
{
    props p = open_in_sun(*state, V(0, 1, 0));
    props_level(&p, "grey", 0, 2);
    props_ball(&p, "glass", V(0, 1.5, 0), 1, 10);
    props_bake(&p, &(kiln_bake_options){.quality = KILN_QUALITY_DRAFT, .max_triangles = 8000});
    assert_true(on_floor(&p, 0.01, 0.02) > 30);
    assert_true(on_floor(&p, 0.8, 0) < 0.3);
    props_close(&p);
}

static void photons_do_not_depend_on_the_number_of_threads(void **state)
{
    props p = open_in_sun(*state, V(1, 1, 0));
    props_level(&p, "grey", 0, 2);
    stand_upright(&p, "satin");
    props_bake(&p, &small);
    kiln_context *ctx = kiln_context_new(&(kiln_context_options){.threads = 5});
    kiln_solution *again;
    assert_int_equal(kiln_bake(ctx, p.scene, &small, &again), KILN_OK);
    assert_int_equal(again->node_count, p.solution->node_count);
    assert_memory_equal(again->irradiance, p.solution->irradiance,
                        again->node_count * KILN_LAYER_COUNT * sizeof(kiln_rgb));
    kiln_solution_free(again);
    kiln_context_free(ctx);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_mirror_throws_an_even_patch_of_sun_with_sharp_edges),
        workspace_test(a_pane_mirrors_its_share_and_passes_the_rest_as_direct_light),
        workspace_test(a_mirror_lights_the_floor_as_the_image_of_the_lamp_would),
        workspace_test(sun_reaches_the_bottom_of_a_pool_and_not_the_cellar_beside_it),
        workspace_test(a_glass_ball_gathers_the_sun_at_its_focus),
        workspace_test(photons_do_not_depend_on_the_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
