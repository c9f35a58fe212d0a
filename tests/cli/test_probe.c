#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <stb_image.h>
#include <stdlib.h>

#define QUICK "--quality", "draft"
#define SOLVED QUICK, "--max-triangles", "500", "--up", "z", "--sky", "100"

/* Under that sky the floor gets 100 pi lux. */
static void write_floor(workspace *space)
{
    workspace_write(space, "floor.obj", "v 0 0 0\nv 4 0 0\nv 4 2 0\nv 0 2 0\nf 1 2 3 4\n");
    workspace_write(space, "points.csv", "x;y;z;nx;ny;nz\n1,5;1;0;0;0;1\n2;1;0,5;0,6;0;-0,8\n");
}

static void a_saved_solution_gives_the_same_on_any_number_of_threads(void **state)
{
    write_floor(*state);
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--points", "points.csv", "-o", "a.csv",
                          SOLVED, "--threads", "1"),
                 0, "probed 2 points");
    assert_ended(run_kiln(*state, "bake", "floor.obj", "-o", "floor.kiln", SOLVED), 0, "wrote");
    assert_ended(run_kiln(*state, "probe", "floor.kiln", "--points", "a.csv", "-o", "b.csv", QUICK,
                          "--threads", "3"),
                 0, "wrote b.csv");
    char *first = workspace_read(*state, "a.csv", NULL);
    assert_contains(first, "illuminance\n1.5,1,0,0,0,1,314.1");
    assert_file_holds(*state, "b.csv", first);
    free(first);
}

static void path_tracing_needs_no_solve_and_states_its_noise(void **state)
{
#define TRACED "--method", "path", "--samples", "100", "--up", "z", "--sky", "100"
    write_floor(*state);
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--points", "points.csv", "-o", "a.csv",
                          TRACED, "--threads", "1"),
                 0, "probed 2 points");
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--points", "a.csv", "-o", "b.csv", TRACED,
                          "--threads", "3"),
                 0, "wrote b.csv");
    char *first = workspace_read(*state, "a.csv", NULL);
    assert_contains(first, "illuminance,noise\n1.5,1,0,0,0,1,314.1");
    assert_file_holds(*state, "b.csv", first);
    free(first);
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--grid", "0.8,1", "-o", "plan.png", TRACED,
                          "--dim", "sky=0.5"),
                 0, "mean 157.08 lux");
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--grid", "0.8", "--samples", "9"), 2,
                 "is for --method path");
    assert_ended(
        run_kiln(*state, "probe", "floor.obj", "--grid", "0.8", TRACED, "--solver", "direct"), 2,
        "solves nothing");
}

/* The colour in the middle of a picture, as 0xRRGGBB, and whether the scale's paper shows. */
static int middle_of(workspace *space, const char *name, bool *has_paper)
{
    int width, height;
    uint8_t *pixels = stbi_load(workspace_path(space, name), &width, &height, NULL, 3);
    assert_non_null(pixels);
    const uint8_t *middle = pixels + 3 * (height / 2 * width + width / 2);
    const int color = middle[0] << 16 | middle[1] << 8 | middle[2];
    *has_paper = pixels[3 * width * height - 1] == 237;
    stbi_image_free(pixels);
    return color;
}

static void plans_stills_and_meshes_share_a_scale(void **state)
{
    write_floor(*state);
    assert_ended(run_kiln(*state, "bake", "floor.obj", "-o", "floor.kiln", "-o", "lux.ply", "-o",
                          "lux.gltf", "--lux-range", "1000", SOLVED, "--verify"),
                 0, "verified: mean error 0.0");
    for (int i = 0; i < 2; i++) {
        char *mesh = workspace_read(*state, i ? "lux.gltf" : "lux.ply", NULL);
        assert_contains(mesh, "0 #210f54, 100 #");
        free(mesh);
    }
    const process_result *result =
        run_kiln(*state, "probe", "floor.kiln", "--grid", "0.8,1", QUICK);
    assert_ended(result, 0, "probed 8 points");
    assert_contains(result->out,
                    "mean 314.16 lux, minimum 314.16, maximum 314.16, uniformity 1.000");

    assert_ended(run_kiln(*state, "probe", "floor.kiln", "--grid", "0.8,1", "-o", "plan.png",
                          "--lux-range", "1000", QUICK),
                 0, "wrote plan.png");
    assert_ended(run_kiln(*state, "render", "floor.kiln", "-o", "still.png", "--lux-range", "1000",
                          "--size", "200x170", "--samples", "1"),
                 0, "wrote still.png");
    bool has_paper;
    const int fourth_of_ten = 0x0d7ab3;
    assert_int_equal(middle_of(*state, "plan.png", &has_paper), fourth_of_ten);
    assert_int_equal(middle_of(*state, "still.png", &has_paper), fourth_of_ten);
    assert_true(has_paper);

    assert_ended(run_kiln(*state, "render", "floor.kiln", "-o", "mesh.png", "--method", "patches",
                          "--size", "64x64", "--samples", "1"),
                 0, "wrote mesh.png");
    assert_int_not_equal(middle_of(*state, "mesh.png", &has_paper) % 0x010101, 0); /* no grey */
}

static void a_failure_costs_no_file(void **state)
{
    write_floor(*state);
    workspace_write(*state, "bad.txt", "1 1 0 0 0 1\n1 1 0 0 0 0\n");
    workspace_write(*state, "e.csv", "old");
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--points", "bad.txt", "-o", "e.csv"), 1,
                 "bad.txt:2: the normal is zero");
    assert_ended(run_kiln(*state, "probe", "floor.obj", "-o", "e.csv"), 2, "either --points");
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--grid", "1,0"), 2, "HEIGHT,SPACING");
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--points", "points.csv", "-o", "e.png"), 2,
                 "only --grid");
    assert_ended(run_kiln(*state, "probe", "floor.obj", "--grid", "-1", "-o", "e.csv", SOLVED), 1,
                 "z runs from 0 to 0");
    assert_ended(
        run_kiln(*state, "render", "floor.obj", "-o", "e.png", "--false-color", "--method", "path"),
        2, "takes no --method");
    assert_int_not_equal(
        run_kiln(*state, "probe", "floor.obj", "--points", "points.csv", "-o", "points.csv")
            ->status,
        0);
    assert_file_holds(*state, "e.csv", "old");
    assert_int_equal(workspace_count_files(*state), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_saved_solution_gives_the_same_on_any_number_of_threads),
        workspace_test(path_tracing_needs_no_solve_and_states_its_noise),
        workspace_test(plans_stills_and_meshes_share_a_scale),
        workspace_test(a_failure_costs_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
