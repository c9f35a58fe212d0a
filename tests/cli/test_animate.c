#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <signal.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char ball[] =
    "scene = { objects = { mesh { 'floor.obj' }, ball }, lights = { light { {2, 6, 0}, 40 } } }\n"
    "ball = sphere { {0, 1.5, 0}, 1 }\n";

#define animate(space, ...)                                                                        \
    run_kiln(space, "animate", "a.scene", "--method=raster", "--size=24x16", __VA_ARGS__)

static void write_scene(workspace *space, const char *script)
{
    workspace_write(space, "floor.obj", "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n");
    workspace_write(space, "a.scene", script);
}

typedef struct {
    int width, height;
    double mean; /* of the bytes */
} picture;

static picture measure(workspace *space, const char *name)
{
    picture found = {0};
    uint8_t *bytes = stbi_load(workspace_path(space, name), &found.width, &found.height, NULL, 3);
    assert_non_null(bytes);
    for (int i = 0; i < 3 * found.width * found.height; i++)
        found.mean += bytes[i] / (3.0 * found.width * found.height);
    stbi_image_free(bytes);
    return found;
}

static void assert_size(workspace *space, const char *name, int width, int height)
{
    const picture found = measure(space, name);
    assert_int_equal(found.width, width);
    assert_int_equal(found.height, height);
}

static bool exists(workspace *space, const char *name)
{
    return access(workspace_path(space, name), F_OK) == 0;
}

static double reported(workspace *space, const char *field)
{
    char *text = workspace_read(space, "r.json", NULL);
    cJSON *report = cJSON_Parse(text);
    const double value = json_number(report, "%s", field);
    cJSON_Delete(report);
    free(text);
    return value;
}

static void a_turntable_writes_frames_a_sheet_and_a_page(void **state)
{
    write_scene(*state, ball);
    assert_ended(run_kiln(*state, "animate", "a.scene", "--method", "raster", "--turntable", "8",
                          "--size", "256x256", "--samples=1", "-o", "new/spin"),
                 0, "rendered 8 frames");
    assert_size(*state, "new/spin/frame00.png", 256, 256);
    assert_size(*state, "new/spin/frame07.png", 256, 256);
    assert_size(*state, "new/spin/spin.png", 512, 256);
    assert_true(exists(*state, "new/spin/index.html") && !exists(*state, "new/spin/frame08.png"));

    workspace_write(*state, "new/spin/notes.txt", "kept");
    assert_ended(animate(*state, "--turntable=3", "--sheet-columns=2", "--sheet-shrink=5", "-o",
                         "new/spin/"),
                 0, "wrote");
    assert_size(*state, "new/spin/spin.png", 2 * 5, 2 * 4);
    assert_size(*state, "new/spin/frame07.png", 256, 256);
    assert_file_holds(*state, "new/spin/notes.txt", "kept");
}

static void a_long_animation_has_wider_numbers_and_a_sampled_sheet(void **state)
{
    write_scene(*state, "scene = { objects = { mesh { 'floor.obj' } } }");
    assert_ended(animate(*state, "--turntable=101", "--shadows=none", "--samples=1", "--threads=1",
                         "-o", "f"),
                 0, "wrote");
    assert_true(exists(*state, "f/frame000.png") && exists(*state, "f/frame100.png"));
    assert_size(*state, "f/spin.png", 4 * 12, 16 * 8);
}

static void a_quarter_turn_is_the_view_from_the_right(void **state)
{
    write_scene(*state, ball);
    assert_ended(animate(*state, "--turntable=4", "--eye=1,3,8", "--look-at=1,1,0", "-o", "f"), 0,
                 "wrote");
    assert_ended(run_kiln(*state, "render", "a.scene", "--method=raster", "--size=24x16",
                          "--eye=9,3,0", "--look-at=1,1,0", "-o", "right.png"),
                 0, "wrote");
    const double right = measure(*state, "right.png").mean;
    assert_near(measure(*state, "f/frame01.png").mean, right, 0.05);
    assert_true(abs((int)(measure(*state, "f/frame03.png").mean - right)) >= 1);
}

/* From outside, the room would show its backs against the black sky. */
static void a_chosen_eye_stays_within_a_room(void **state)
{
    write_scene(*state, "scene = { objects = { mesh { 'room.obj' } },\n"
                        "  lights = { light { {0, 1, 0}, 1 } } }");
    workspace_write(*state, "room.obj",
                    "v -4 0 -1\nv 4 0 -1\nv 4 0 1\nv -4 0 1\nv -4 2 -1\nv 4 2 -1\nv 4 2 1\n"
                    "v -4 2 1\nf 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    assert_ended(animate(*state, "--turntable=8", "--ambient=0", "-o", "f"), 0, "wrote");
    for (char name[] = "f/frame00.png"; name[8] < '8'; name[8]++)
        assert_true(measure(*state, name).mean > 60);
}

/* The sun stands straight above, so the floor shows its albedo, t, at the first frame's exposure.
 */
static void time_runs_from_zero_up_to_one(void **state)
{
    write_scene(*state, "scene = { objects = { mesh { 'floor.obj', material = { color = t } } },\n"
                        "  lights = { sun { {0, 1, 0} } },\n"
                        "  camera = camera { {0, 1, 0}, {0, 0, 0} } }");
    assert_ended(animate(*state, "--frames=4", "--tonemap=clip", "-o", "f"), 0, "wrote");
    const double srgb[] = {0, 136.96, 187.52, 224.61};
    for (char name[] = "f/frame00.png"; name[8] < '4'; name[8]++)
        assert_near(measure(*state, name).mean, srgb[name[8] - '0'], 0.2);

    assert_ended(animate(*state, "--frames=4", "--method=whitted", "-o", "f"), 0, "wrote");
    assert_near(measure(*state, "f/frame01.png").mean, 117.65, 0.5); /* 0.18, then twice that */
    assert_near(measure(*state, "f/frame02.png").mean, 161.73, 0.5);
}

static void a_scene_is_solved_once_if_only_the_camera_moves(void **state)
{
    const char *const scripts[] = {
        "scene = { objects = { mesh { 'floor.obj' } }, lights = { sky { 1 } },\n"
        "  camera = camera { {0, 5 + 60 * t, 1}, {0, 0, 0} } }",
        "scene = { objects = { mesh { 'floor.obj' } }, lights = { sky { 1 + t } } }"};
    for (int i = 0; i < 2; i++) {
        write_scene(*state, scripts[i]);
        assert_ended(animate(*state, "--frames=3", "--method=radiosity", "--quality=draft",
                             "--max-triangles=50", "--samples=1", "--report=r.json", "-o", "f"),
                     0, "wrote");
        assert_near(reported(*state, "scenes"), i == 0 ? 1 : 3, 0);
        assert_true(measure(*state, "f/frame02.png").mean >
                    measure(*state, "f/frame00.png").mean + 10);
    }
}

static void a_failed_run_changes_nothing(void **state)
{
    write_scene(*state, "scene = { objects = { box { {0, 0, 0}, {1, 1, t < 0.5 and 1 or {}} } } }");
    workspace_write(*state, "frame00.png", "kept");
    const size_t count = workspace_count_files(*state);
    assert_ended(animate(*state, "--frames=4", "-o", "."), 1, "stopped at frame 2");
    assert_ended(animate(*state, "--frames=4", "-o", "a/b"), 1, "a.scene:1:");
    assert_ended(animate(*state, "--frames=4", "-o", "floor.obj"), 1, "need a folder");
    assert_ended(animate(*state, "--frames=4", "-o", "a.avi"), 2, "unknown format");
    assert_ended(animate(*state, "--frames=4", "--turntable=4", "-o", "a"), 2, "either");
    assert_ended(animate(*state, "--frames=10001", "-o", "a"), 2, "10000");
    assert_ended(run_kiln(*state, "animate", "floor.obj", "--frames=4", "-o", "a"), 2, ".scene");
    assert_int_equal(workspace_count_files(*state), count);

    workspace_write(*state, "index.html", "my site");
    assert_ended(animate(*state, "--turntable=2", "-o", "."), 1, "index.html: is not a page");
    assert_file_holds(*state, "index.html", "my site");
    assert_file_holds(*state, "frame00.png", "kept");
}

/* Starts a movie with a shell script, or nothing, as the only ffmpeg on PATH. */
static process start_movie(workspace *space, const char *script, const char *output)
{
    if (script) {
        char text[400];
        snprintf(text, sizeof text, "#!/bin/sh\nPATH=/usr/bin:/bin\n%s\n", script);
        assert_int_equal(chmod(workspace_write(space, "bin/ffmpeg", text), 0700), 0);
    }
    return start_process(space, (const char *const[]){"env", "PATH=bin", KILN_COMMAND, "animate",
                                                      "a.scene", "--method=raster", "--size=24x16",
                                                      "--turntable=3", "--fps=12.5", "-o", output,
                                                      "-o", "new/frames", NULL});
}

static void a_movie_is_piped_to_ffmpeg_with_no_shell(void **state)
{
    write_scene(*state, ball);
    const char *name = "-a $(touch b);.MP4";
    assert_ended(finish_process(start_movie(*state, "echo \"$@\" >words; cat", name)), 0, "wrote");
    size_t size;
    char *movie = workspace_read(*state, name, &size),
         *words = workspace_read(*state, "words", NULL);
    const char header[] = "P6\n24 16\n255\n";
    assert_int_equal(size, 3 * (strlen(header) + 3 * 24 * 16));
    assert_memory_equal(movie + size / 3 * 2, header, strlen(header));
    assert_contains(words, "-framerate 12500/1000");
    assert_contains(words, "-f mp4");
    assert_true(!strstr(words, "touch") && !exists(*state, "b"));
    free(words);
    free(movie);
}

static void a_missing_failed_or_interrupted_ffmpeg_costs_no_file(void **state)
{
    write_scene(*state, ball);
    workspace_write(*state, "old.gif", "kept");
    assert_ended(finish_process(start_movie(*state, NULL, "old.gif")), 1,
                 "ffmpeg, which is not on");
    assert_ended(finish_process(start_movie(*state, "echo no codec >&2; exit 1", "old.gif")), 1,
                 "old.gif: ffmpeg failed: no codec");
    assert_ended(finish_process(start_movie(*state, "cat; exit 1", "old.gif")), 1, "ffmpeg failed");
    const size_t count = workspace_count_files(*state);

    const process running = start_movie(
        *state, "cat; touch bin/fed; while [ -e bin/fed ]; do sleep 0.1; done", "old.gif");
    for (int i = 0; i < 6000 && !exists(*state, "bin/fed"); i++)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    kill(running.id, SIGINT);
    assert_ended(finish_process(running), 128 + SIGINT, "interrupted");
    assert_int_equal(unlink(workspace_path(*state, "bin/fed")), 0);
    assert_int_equal(workspace_count_files(*state), count);
    assert_file_holds(*state, "old.gif", "kept");
    assert_false(exists(*state, "new"));
}

/* Each frame has a graphic control extension: 21 F9 04, flags, the delay, an index and 00. */
static void a_gif_lasts_as_long_as_its_rate_says(void **state)
{
    write_scene(*state, ball);
    static const int rates[] = {24, 60, 240};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        char rate[32];
        snprintf(rate, sizeof rate, "--fps=%d", rates[i]);
        const process_result *result = animate(*state, "--turntable=24", rate, "-o", "a.gif");
#ifndef KILN_ALL_TESTS
        if (strstr(result->err, "not on PATH"))
            skip();
#endif
        assert_ended(result, 0, rates[i] > 50 ? "at most 50 frames a second" : "wrote");
        size_t size;
        uint8_t *gif = (uint8_t *)workspace_read(*state, "a.gif", &size);
        int hundredths = 0;
        for (size_t at = 0; at + 8 < size; at++)
            if (memcmp(gif + at, "\x21\xf9\x04", 3) == 0 && gif[at + 7] == 0) {
                assert_in_range(gif[at + 4], 2, 5);
                hundredths += gif[at + 4];
            }
        free(gif);
        assert_near(hundredths, 100.0 * 24 / rates[i], 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_turntable_writes_frames_a_sheet_and_a_page),
        workspace_test(a_long_animation_has_wider_numbers_and_a_sampled_sheet),
        workspace_test(a_quarter_turn_is_the_view_from_the_right),
        workspace_test(a_chosen_eye_stays_within_a_room),
        workspace_test(time_runs_from_zero_up_to_one),
        workspace_test(a_scene_is_solved_once_if_only_the_camera_moves),
        workspace_test(a_failed_run_changes_nothing),
        workspace_test(a_movie_is_piped_to_ffmpeg_with_no_shell),
        workspace_test(a_missing_failed_or_interrupted_ffmpeg_costs_no_file),
        workspace_test(a_gif_lasts_as_long_as_its_rate_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
