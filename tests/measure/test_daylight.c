/* The light of each hour, in scenes where theory gives it. */
#include "base/sampler.h"
#include "io/weather/epw_read.h"
#include "kiln/kiln.h"
#include "measure/daylight/sky_patches.h"
#include "tests/support/loading.h"
#include "tests/support/obj_text.h"
#include "tests/support/weather_text.h"

#include <string.h>

enum { DAYS = 3, HOURS = 24 * DAYS, SUN_ALONE = 48, MOST_SENSORS = 4 };

typedef struct {
    kiln_daylight_state outdoors[HOURS];
    float lux[MOST_SENSORS][HOURS];
    kiln_daylight_sensor sensors[MOST_SENSORS];
    double stated_error;
} result;

static const kiln_scene_options black_ground = {.outdoors.has_ground = true};

static double global_lux(const result *year, size_t hour)
{
    const kiln_daylight_state *state = &year->outdoors[hour];
    return state->lux.diffuse + state->lux.direct * state->sun.z;
}

/* Closes `obj`, which is that of "scene". */
static const result *simulate(workspace *space, FILE *obj, kiln_scene_options site,
                              kiln_quality quality, kiln_probe *sensors, size_t count)
{
    static result found;
    kiln_context *ctx = space->ctx;
    kiln_scene *scene;
    kiln_daylight *year;
    kiln_weather weather;
    fclose(obj);
    site.z_up = true;
    assert_int_equal(kiln_scene_load(ctx, workspace_path(space, "scene.obj"), &site, &scene),
                     KILN_OK);
    const char *path = write_weather(space, DAYS);
    const kiln_daylight_options options = {.quality = quality, .keeps_hours = true};
    assert_int_equal(kiln_daylight_simulate(ctx, scene, path,
                                            &(kiln_probes){.count = count, .items = sensors},
                                            &options, &year),
                     KILN_OK);
    assert_true(kiln_epw_read(ctx, path, &weather));
    for (size_t hour = 0; hour < HOURS; hour++)
        found.outdoors[hour] = kiln_weather_daylight(&weather, hour);
    memcpy(found.lux, year->hourly_lux, count * sizeof *found.lux);
    memcpy(found.sensors, year->sensors, count * sizeof *found.sensors);
    found.stated_error = year->error.hourly;
    kiln_weather_release(&weather);
    kiln_daylight_free(year);
    kiln_scene_free(scene);
    return &found;
}

static void add_quad(FILE *obj, const char *material, kiln_vec3 corner, kiln_vec3 a, kiln_vec3 b)
{
    obj_vector(obj, "v", corner);
    obj_vector(obj, "v", kiln_add(corner, a));
    obj_vector(obj, "v", kiln_add(kiln_add(corner, a), b));
    obj_vector(obj, "v", kiln_add(corner, b));
    fprintf(obj, "usemtl %s\nf -4 -3 -2 -1\n", material);
}

static void add_sheet(FILE *obj, const char *material, double reach, double height)
{
    add_quad(obj, material, (kiln_vec3){-reach, -reach, height}, (kiln_vec3){2 * reach, 0, 0},
             (kiln_vec3){0, 2 * reach, 0});
}

#define assert_lux(found, exact, share) assert_near(found, exact, (share) * (exact))

static void the_sky_patches_tile_the_dome(void **state)
{
    (void)state;
    double solid_angle = 0;
    uint64_t random = 1;
    for (size_t patch = 0; patch < KILN_SKY_PATCHES; patch++) {
        solid_angle += kiln_sky_patch_solid_angle(patch);
        for (int i = 0; i < 20; i++) {
            const double u = kiln_random(&random), v = kiln_random(&random);
            const kiln_vec3 direction = kiln_sky_patch_direction(patch, u, v);
            assert_near(kiln_length(direction), 1, 1e-12);
            assert_int_equal(kiln_sky_quarter_at(direction), 4 * patch + (u > 0.5) + 2 * (v > 0.5));
        }
    }
    assert_near(solid_angle, 2 * KILN_PI, 1e-12);
}

static void open_ground_has_the_weather_s_light_and_none_of_the_scene_s(void **state)
{
    FILE *obj = obj_open(*state, "scene", "newmtl lawn\nKd 0.1 0.5 0.2\nKe 900 900 900\n");
    add_sheet(obj, "lawn", 1000, 0);
    kiln_probe sensors[] = {{{0, 0, 1}, .normal = {0, 0, 1}}, {{0, 0, 60}, .normal = {0, 0, -2}}};
    const kiln_scene_options lit = {.daylight = true};
    const result *year = simulate(*state, obj, lit, KILN_QUALITY_NORMAL, sensors, 2);
    const double albedo = 0.2126 * 0.1 + 0.7152 * 0.5 + 0.0722 * 0.2;
    assert_true(global_lux(year, 12) > 30000);
    for (size_t hour = 0; hour < HOURS; hour++) {
        assert_lux(year->lux[0][hour], global_lux(year, hour), 0.005);
        assert_lux(year->lux[1][hour], albedo * global_lux(year, hour), 0.015);
    }
    assert_true(year->stated_error < 0.01);
}

static void north_turns_the_sun_and_the_ground_glows_below_the_horizon(void **state)
{
    FILE *obj = obj_open(*state, "scene", "newmtl speck\nKd 0 0 0\n");
    add_sheet(obj, "speck", 0.01, -10);
    kiln_probe sensors[] = {{{0, 0, 0}, .normal = {1, 0, 0}}, {{0, 0, 0}, .normal = {0, 0, -1}}};
    const kiln_scene_options site = {
        .outdoors = {.has_north = true, .north = 90, .has_ground = true, .ground = 0.4}};
    const result *year = simulate(*state, obj, site, KILN_QUALITY_NORMAL, sensors, 2);
    for (size_t hour = 0; hour < HOURS; hour++)
        assert_lux(year->lux[1][hour], 0.4 * global_lux(year, hour), 0.005);
    for (size_t hour = SUN_ALONE; hour < HOURS; hour++) { /* +X is now south */
        const kiln_daylight_state *outdoors = &year->outdoors[hour];
        assert_lux(year->lux[0][hour],
                   outdoors->lux.direct * kiln_max(-outdoors->sun.y, 0) +
                       0.2 * global_lux(year, hour),
                   0.005);
    }
}

static kiln_vec3 on_sphere(double from_top, double around)
{
    return (kiln_vec3){sin(from_top) * cos(around), sin(from_top) * sin(around), cos(from_top)};
}

/* All of a sphere's wall gets the same bounced light: flux albedo / (area (1 - albedo (1 - f))),
 * where the hole is the share f of the area. The sensor, at the bottom, also sees the zenith in
 * that share of its view. */
static void a_sphere_with_a_small_hole_integrates_the_sun_and_the_sky(void **state)
{
    enum { RINGS = 20, AROUND = 40 };
    const double rim = 0.1, step = (KILN_PI - rim) / RINGS, turn = 2 * KILN_PI / AROUND;
    FILE *obj = obj_open(*state, "scene", "newmtl paint\nKd 0.8 0.6 0.2\n");
    fputs("usemtl paint\n", obj);
    double area = 0;
    for (int i = 0; i < 2 * RINGS * AROUND - AROUND; i++) {
        const int ring = i / (2 * AROUND), is_lower = i / AROUND % 2;
        const double top = rim + ring * step, left = i % AROUND * turn;
        const kiln_vec3 corners[3] = {on_sphere(top, left + turn),
                                      on_sphere(top + step, left + is_lower * turn),
                                      on_sphere(top + is_lower * step, left)};
        for (int k = 0; k < 3; k++)
            obj_vector(obj, "v", corners[k]);
        fputs("f -3 -2 -1\n", obj);
        area += kiln_length(kiln_area_normal(corners));
    }
    const double hole = AROUND * pow(sin(rim), 2) * sin(turn) / 2;
    double gain = 0;
    for (int channel = 0; channel < 3; channel++) {
        const double albedo = (double[]){0.8, 0.6, 0.2}[channel];
        gain += (double[]){0.2126, 0.7152, 0.0722}[channel] * hole * albedo /
                (area + hole - albedo * area);
    }
    kiln_probe sensors[] = {{{0, 0, -0.998}, .normal = {0, 0, 1}}};
    const result *year = simulate(*state, obj, black_ground, KILN_QUALITY_NORMAL, sensors, 1);
    double mean = 0;
    for (size_t hour = 0; hour < HOURS; hour++) {
        const double zenith = kiln_sky_luminance(&year->outdoors[hour].sky, (kiln_vec3){0, 0, 1});
        const double exact =
            gain * global_lux(year, hour) + KILN_PI * zenith * hole / (area + hole);
        assert_lux(year->lux[0][hour], exact, 0.08);
        mean += hour % 24 >= 8 && hour % 24 < 18 ? exact / (10 * DAYS) : 0;
    }
    assert_lux(year->sensors[0].mean_lux, mean, 0.02);
}

/* Of each polarisation, a pane that absorbs nothing lets (1 - r) / (1 + r) through, with Fresnel's
 * r, and mirrors the rest. */
static void a_pane_lets_less_of_a_low_sun_through_and_mirrors_the_rest(void **state)
{
    FILE *obj = obj_open(*state, "scene", "newmtl glass\nillum 7\nKd 0 0 0\nNi 1.5\nTf 1 1 1\n");
    add_sheet(obj, "glass", 100, 0);
    kiln_probe sensors[] = {{{0, 0, -1}, .normal = {0, 0, 1}}, {{0, 0, 1}, .normal = {0, 0, -1}}};
    const result *year = simulate(*state, obj, black_ground, KILN_QUALITY_DRAFT, sensors, 2);
    for (size_t hour = SUN_ALONE + 7; hour < SUN_ALONE + 17; hour++) {
        const double in = acos(year->outdoors[hour].sun.z), out = asin(sin(in) / 1.5);
        const double across = pow(sin(in - out) / sin(in + out), 2);
        const double along = pow(tan(in - out) / tan(in + out), 2);
        const double through = ((1 - across) / (1 + across) + (1 - along) / (1 + along)) / 2;
        assert_lux(year->lux[0][hour], through * global_lux(year, hour), 1e-3);
        assert_lux(year->lux[1][hour], (1 - through) * global_lux(year, hour), 1e-3);
    }
}

static void a_see_through_screen_dims_the_sun_and_the_sky_alike(void **state)
{
    FILE *obj = obj_open(*state, "scene", "newmtl screen\nKd 0 0 0\nd 0.4\n");
    add_sheet(obj, "screen", 1000, 1);
    kiln_probe sensors[] = {{{0, 0, 0}, .normal = {0, 0, 1}}};
    const result *year = simulate(*state, obj, black_ground, KILN_QUALITY_NORMAL, sensors, 1);
    for (size_t hour = 0; hour < HOURS; hour++)
        assert_lux(year->lux[0][hour], 0.6 * global_lux(year, hour), 0.005);
}

/* The holes are the half of the roof that lies to the west. */
static void a_cut_out_lets_in_the_afternoon_sun_and_half_of_an_overcast_sky(void **state)
{
    write_png_row(*state, "mask.png", 4, 1, (uint8_t[]){0, 0, 255, 255});
    FILE *obj = obj_open(*state, "scene", "newmtl roof\nKd 0 0 0\nmap_d -clamp on mask.png\n");
    fputs("v -50 -50 50\nv 50 -50 50\nv 50 50 50\nv -50 50 50\n"
          "vt -10 0\nvt 11 0\nusemtl roof\nf 1/1 2/2 3/2 4/1\n",
          obj);
    kiln_probe sensors[] = {{{0, 0, 48}, .normal = {0, 0, 1}}};
    const result *year = simulate(*state, obj, black_ground, KILN_QUALITY_NORMAL, sensors, 1);
    assert_near(year->lux[0][SUN_ALONE + 9], 0, 0);
    assert_lux(year->lux[0][SUN_ALONE + 14], global_lux(year, SUN_ALONE + 14), 1e-5);
    assert_lux(year->lux[0][24 + 11] + year->lux[0][24 + 12],
               (global_lux(year, 24 + 11) + global_lux(year, 24 + 12)) / 2, 0.03);
}

#define MIRROR "newmtl mirror\nillum 3\nKd 0 0 0\nKs 0.9 0.9 0.9\n"

static void a_mirror_shows_the_sun_and_the_sky_but_gives_no_direct_sun(void **state)
{
    FILE *obj = obj_open(*state, "scene", MIRROR);
    add_sheet(obj, "mirror", 100, 0);
    kiln_probe sensors[] = {{{0, 0, 1}, .normal = {0, 0, -1}}};
    const result *year = simulate(*state, obj, black_ground, KILN_QUALITY_DRAFT, sensors, 1);
    for (size_t hour = 0; hour < HOURS; hour++)
        assert_lux(year->lux[0][hour], 0.9 * global_lux(year, hour), 0.01);
    assert_near(year->sensors[0].sunlit_hours, 0, 0);
}

/* The plate is lit by way of the mirror alone, beside its own shadow. The sensor sees it as a
 * square that is four times as wide as it is far. */
static void a_mirror_throws_the_sun_onto_a_ceiling(void **state)
{
    FILE *obj = obj_open(*state, "scene", MIRROR "newmtl plate\nKd 0.5 0.5 0.5\n");
    add_sheet(obj, "mirror", 10, 0);
    add_sheet(obj, "plate", 1, 5);
    kiln_probe sensors[] = {{{0, 0, 4.5}, .normal = {0, 0, 1}}};
    const result *year = simulate(*state, obj, black_ground, KILN_QUALITY_NORMAL, sensors, 1);
    const double factor = 4 / KILN_PI * sqrt(0.8) * atan(sqrt(0.8));
    for (size_t hour = SUN_ALONE + 11; hour < SUN_ALONE + 13; hour++)
        assert_lux(year->lux[0][hour], factor * 0.5 * 0.9 * global_lux(year, hour), 0.05);
}

/* No formula gives these, so they are path traced, in one hour that has the sun alone. */
static void assert_as_paths_find(workspace *space, FILE *obj, size_t hour, kiln_probe *sensors,
                                 size_t count, double share)
{
    const result *year = simulate(space, obj, black_ground, KILN_QUALITY_NORMAL, sensors, count);
    kiln_scene *scene;
    kiln_scene_options sunny = {.z_up = true, .has_sun = true, .has_sun_irradiance = true};
    const kiln_daylight_state *outdoors = &year->outdoors[SUN_ALONE + hour];
    kiln_vec3_store(outdoors->sun, sunny.sun);
    kiln_vec3_store(kiln_scale((kiln_vec3){1, 1, 1}, outdoors->lux.direct), sunny.sun_irradiance);
    assert_int_equal(
        kiln_scene_load(space->ctx, workspace_path(space, "scene.obj"), &sunny, &scene), KILN_OK);
    assert_int_equal(kiln_probes_trace(space->ctx, scene, &(kiln_probe_options){.samples = 1 << 17},
                                       &(kiln_probes){.count = count, .items = sensors}),
                     KILN_OK);
    for (size_t i = 0; i < count; i++)
        assert_lux(year->lux[i][SUN_ALONE + hour], sensors[i].illuminance, share);
    kiln_scene_free(scene);
}

/* It is 2 wide and 1 high, and runs from its open side at y = `front` to y = 2. */
static FILE *open_room(workspace *space, double front)
{
    const kiln_vec3 x = {2, 0, 0}, y = {0, 2 - front, 0}, z = {0, 0, 1}, origin = {0, front, 0};
    FILE *obj = obj_open(space, "scene",
                         "newmtl wall\nKd 0.5\nnewmtl slat\nKd 0.7\n"
                         "newmtl tinted\nillum 7\nKd 0\nNi 1\nTf 0.1\n");
    add_quad(obj, "wall", origin, x, y);
    add_quad(obj, "wall", kiln_add(origin, z), y, x);
    add_quad(obj, "wall", origin, y, z);
    add_quad(obj, "wall", kiln_add(origin, x), z, y);
    add_quad(obj, "wall", kiln_add(origin, y), x, z);
    return obj;
}

static void add_blind(FILE *obj)
{
    for (int i = 0; i < 15; i++)
        add_quad(obj, "slat", (kiln_vec3){0, -0.07, 0.07 * i - 0.03}, (kiln_vec3){2, 0, 0},
                 (kiln_vec3){0, 0.07, 0.05});
}

/* The sun lights only the outer part of each slat. */
static void a_blind_keeps_the_sun_out_as_paths_find(void **state)
{
    FILE *obj = open_room(*state, 0);
    add_blind(obj);
    kiln_probe sensors[] = {{{1, 0.5, 0.3}, .normal = {0, 0, 1}},
                            {{1, 1.5, 0.5}, .normal = {0, -1, 0}}};
    assert_as_paths_find(*state, obj, 12, sensors, 2, 0.05);
}

static void the_end_of_a_blind_is_dark_in_the_shadow_of_its_jamb(void **state)
{
    FILE *obj = open_room(*state, -0.25);
    add_blind(obj);
    kiln_probe sensors[] = {{{1.9, 0.3, 0.3}, .normal = {0, -1, 0}},
                            {{1.9, 0.3, 0.1}, .normal = {0, 0, 1}}};
    assert_as_paths_find(*state, obj, 9, sensors, 2, 0.04);
}

static void the_sun_on_a_sill_does_not_pass_under_a_tinted_pane(void **state)
{
    FILE *obj = open_room(*state, -0.1);
    add_quad(obj, "tinted", (kiln_vec3){0, 0, 0}, (kiln_vec3){2, 0, 0}, (kiln_vec3){0, 0, 1});
    kiln_probe sensors[] = {{{1, 0.5, 0.8}, .normal = {0, 0, -1}},
                            {{1, 1.5, 0.5}, .normal = {0, -1, 0}}};
    assert_as_paths_find(*state, obj, 12, sensors, 2, 0.04);
}

/* Two layers that reflect r and transmit t let t^2 / (1 - r^2) through. */
static void two_shades_pass_their_share_of_each_hour(void **state)
{
    FILE *obj = obj_open(*state, "scene", "newmtl cloth\nKd 0.5\n");
    add_sheet(obj, "cloth", 10, 0.1);
    add_sheet(obj, "cloth", 10, 0.2);
    kiln_scene_options site = black_ground;
    site.overrides = &(kiln_material_override){"cloth", KILN_MATERIAL_SHADE, 0.3};
    site.override_count = 1;
    kiln_probe sensor = {{0, 0, 0}, .normal = {0, 0, 1}};
    const result *year = simulate(*state, obj, site, KILN_QUALITY_NORMAL, &sensor, 1);
    for (size_t hour = 10; hour < 15; hour++)
        assert_lux(year->lux[0][hour], 0.09 / 0.75 * global_lux(year, hour), 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sky_patches_tile_the_dome),
        workspace_test(open_ground_has_the_weather_s_light_and_none_of_the_scene_s),
        workspace_test(north_turns_the_sun_and_the_ground_glows_below_the_horizon),
        workspace_test(a_sphere_with_a_small_hole_integrates_the_sun_and_the_sky),
        workspace_test(a_pane_lets_less_of_a_low_sun_through_and_mirrors_the_rest),
        workspace_test(a_see_through_screen_dims_the_sun_and_the_sky_alike),
        workspace_test(a_cut_out_lets_in_the_afternoon_sun_and_half_of_an_overcast_sky),
        workspace_test(a_mirror_shows_the_sun_and_the_sky_but_gives_no_direct_sun),
        workspace_test(a_mirror_throws_the_sun_onto_a_ceiling),
        workspace_test(a_blind_keeps_the_sun_out_as_paths_find),
        workspace_test(the_end_of_a_blind_is_dark_in_the_shadow_of_its_jamb),
        workspace_test(the_sun_on_a_sill_does_not_pass_under_a_tinted_pane),
        workspace_test(two_shades_pass_their_share_of_each_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
