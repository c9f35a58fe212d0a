#include "cli/camera.h"
#include "cli/false_color.h"
#include "cli/job.h"
#include "cli/messages.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    cli_path_list paths;
    kiln_render_options options;
    kiln_display_options display;
} picture_settings;

static bool read_side(const cli_option *option, char **text, int *side)
{
    if (!isdigit((unsigned char)**text))
        return false;
    const double value = (double)strtol(*text, text, 10);
    if (value < option->low || value > option->high)
        return false;
    *side = (int)value;
    return true;
}

static bool parse_picture_size(const cli_option *option, char *text, void *field)
{
    kiln_render_options *options = field;
    return read_side(option, &text, &options->width) && tolower((unsigned char)*text++) == 'x' &&
           read_side(option, &text, &options->height) && !*text;
}

static const cli_type picture_size = {parse_picture_size, "WIDTHxHEIGHT, each"};

static const cli_option picture_options[] = {
    {.name = "output",
     .letter = 'o',
     .type = &cli_paths,
     .value = "FILE",
     .field = offsetof(picture_settings, paths),
     .help = ".png .jpg .bmp .ppm .pfm .hdr or .exr; may repeat"},
    {.name = "size",
     .type = &picture_size,
     .value = "WxH",
     .field = offsetof(picture_settings, options),
     .low = 1,
     .high = KILN_MAX_PICTURE_SIDE,
     .help = "in pixels",
     .by_default = "1280x720"},
    {.name = "method",
     .type = &cli_choice,
     .value = "NAME",
     .field = offsetof(picture_settings, options.method),
     .choices = (const char *const[]){"radiosity", "path", "whitted", "raster", "normals", "irradiance",
                                      "patches", NULL},
     .help = "one of"},
    {.name = "shadows",
     .type = &cli_choice,
     .value = "NAME",
     .field = offsetof(picture_settings, options.shadows),
     .choices = (const char *const[]){"map", "planar", "volume", "none", NULL},
     .help = "for raster"},
    {.name = "ambient",
     .type = &cli_number,
     .value = "SHARE",
     .field = offsetof(picture_settings, options.ambient),
     .given = CLI_GIVEN(picture_settings, options.has_ambient),
     .high = 1,
     .help = "for raster: the light that is left in a shadow",
     .by_default = "0.2"},
    {.name = "samples",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(picture_settings, options.samples),
     .low = 1,
     .high = KILN_MAX_SAMPLES,
     .help = "in every pixel",
     .by_default = "by the quality and the noise"},
    {.name = "stride",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(picture_settings, options.stride),
     .low = 1,
     .high = KILN_MAX_PICTURE_SIDE,
     .help = "only every Nth row and column, for a check",
     .by_default = "1"},
    {0}};

static bool expect_outputs(cli_job *job, const cli_path_list *paths)
{
    cJSON *listed = cJSON_AddArrayToObject(job->report, "outputs");
    for (size_t i = 0; i < paths->count; i++) {
        cJSON_AddItemToArray(listed, cli_json_text(paths->items[i]));
        if (!cli_job_ok(job, kiln_image_expect(job->ctx, job->outputs, paths->items[i])))
            return false;
    }
    return true;
}

static bool prepare(cli_job *job, const cli_scene_settings *scene, const kiln_bake_options *solve,
                    kiln_render_options *options, kiln_renderer **renderer)
{
    const bool solves = kiln_method_needs_solution(options->method);
    if (!cli_job_load(job, scene) ||
        !cli_job_ok(job, kiln_scene_camera(job->ctx, job->scene, &options->camera)) ||
        ((solves || cli_mix_is_asked(&job->mix)) && !cli_job_solve(job, solve)))
        return false;
    if (options->method == KILN_METHOD_RASTER)
        return cli_job_ok(job,
                          kiln_renderer_for_raster(job->ctx, job->scene, job->solution, renderer));
    return cli_job_ok(job, solves ? kiln_renderer_from_solution(job->ctx, job->solution, renderer)
                                  : kiln_renderer_from_scene(job->ctx, job->scene, renderer));
}

static bool frame(cli_job *job, const kiln_renderer *renderer, kiln_render_options *options)
{
    const bool was_given = options->camera.has_eye && options->camera.has_look_at;
    if (!cli_job_ok(job, kiln_render_frame(job->ctx, renderer, options)))
        return false;
    const cli_camera_words words = cli_camera_options(&options->camera);
    cJSON_AddStringToObject(job->report, "camera", words.text);
    if (!was_given && !job->settings.quiet)
        cli_say("camera: %s", words.text);
    return true;
}

/* A dimmed picture keeps the exposure that the full light would get, which a rough one shows. */
static bool keep_exposure(cli_job *job, const picture_settings *picture, kiln_image *image)
{
    if (!job->unmixed || picture->display.has_exposure)
        return true;
    kiln_render_options rough = picture->options;
    rough.stride = 1 + (image->width < image->height ? image->width : image->height) / 128;
    rough.quality = KILN_QUALITY_DRAFT;
    rough.samples = 0;
    kiln_renderer *renderer = NULL;
    kiln_image *undimmed = NULL;
    const bool ok =
        cli_job_ok(job, kiln_renderer_from_solution(job->ctx, job->unmixed, &renderer)) &&
        cli_job_ok(job, kiln_render(job->ctx, renderer, &rough, &undimmed));
    if (ok)
        image->typical_radiance = undimmed->typical_radiance;
    kiln_image_free(undimmed);
    kiln_renderer_free(renderer);
    return ok;
}

static bool write_pictures(cli_job *job, const kiln_image *image, const picture_settings *picture)
{
    const cli_path_list *paths = &picture->paths;
    cJSON_AddNumberToObject(job->report, "width", image->width);
    cJSON_AddNumberToObject(job->report, "height", image->height);
    cJSON_AddNumberToObject(job->report, "samples_per_pixel", image->mean_samples);
    if (!cli_job_ok(job, kiln_image_write(job->ctx, image, paths->items, paths->count,
                                          &picture->display, job->outputs)) ||
        !cli_job_commit(job))
        return false;
    if (!job->settings.quiet)
        cli_say("rendered %dx%d with %.0f samples per pixel, in %s and %s", image->width,
                image->height, image->mean_samples,
                cli_duration(cli_progress_seconds(&job->progress)).text,
                cli_bytes((double)kiln_context_peak_memory(job->ctx)).text);
    cli_job_say_written(job, paths->items, paths->count);
    return true;
}

static int run(char **arguments)
{
    cli_job job = {0};
    picture_settings picture = {0};
    cli_camera_settings camera = {0};
    cli_scene_settings scene = {0};
    kiln_bake_options solve = {0};
    const cli_group groups[] = {{"Picture", picture_options, &picture},
                                cli_display_group(&picture.display),
                                cli_false_color_group(&picture.display),
                                cli_camera_group(&camera),
                                cli_scene_group(&scene),
                                cli_dim_group(&job.mix),
                                cli_solve_group(&solve),
                                cli_job_group(&job.settings),
                                {0}};
    int status;
    if (!cli_parse(&cli_render, groups, arguments, &job.scene_path, &status))
        return status;
    if (!picture.paths.count)
        return cli_bad_usage(&cli_render, "no output was named, as in -o picture.png");
    if (!cli_camera_complete(&cli_render, &camera))
        return CLI_FAILED;
    kiln_render_options *options = &picture.options;
    if (picture.display.false_color && options->method == KILN_METHOD_RADIOSITY)
        options->method = KILN_METHOD_IRRADIANCE;
    const char *misuse = picture.display.false_color && options->method != KILN_METHOD_IRRADIANCE
                             ? "--false-color shows the solution's light, and takes no --method"
                             : cli_false_color_misuse(&picture.display);
    if (misuse)
        return cli_bad_usage(&cli_render, misuse);
    options->camera = camera.camera;
    options->quality = solve.quality;
    options->seed = solve.seed;
    scene.options.share_meshes =
        !cli_mix_is_asked(&job.mix) &&
        (options->method == KILN_METHOD_PATH || options->method == KILN_METHOD_WHITTED ||
         options->method == KILN_METHOD_NORMALS);

    kiln_renderer *renderer = NULL;
    kiln_image *image = NULL;
    if (cli_job_start(&job, &cli_render) &&
        cli_job_ok(&job, kiln_outputs_protect(job.ctx, job.outputs, &camera.file, !!camera.file)) &&
        cli_job_ok(&job, kiln_render_check(job.ctx, options)) &&
        expect_outputs(&job, &picture.paths) && prepare(&job, &scene, &solve, options, &renderer) &&
        frame(&job, renderer, options) &&
        cli_job_ok(&job, kiln_render(job.ctx, renderer, options, &image)) &&
        keep_exposure(&job, &picture, image))
        write_pictures(&job, image, &picture);
    kiln_image_free(image);
    kiln_renderer_free(renderer);
    return cli_job_end(&job);
}

const cli_command cli_render = {"render", "SCENE -o PICTURE [OPTION]...",
                                "Make a picture of a scene", run, true};
