#include "cli/false_color.h"
#include "cli/job.h"
#include "cli/messages.h"

#include <stdio.h>

typedef enum { BY_RADIOSITY, BY_PATHS } probe_method;

typedef struct {
    cli_path_list paths;
    const char *points;
    bool has_grid;
    kiln_grid_options grid;
    kiln_display_options display;
    probe_method method;
    int samples;
} probe_settings;

static bool parse_grid(const cli_option *option, char *text, void *field)
{
    (void)option;
    kiln_grid_options *grid = field;
    double numbers[2] = {0};
    const int count = cli_read_numbers(text, numbers, 2);
    grid->height = numbers[0];
    grid->spacing = numbers[1];
    return count == 1 || (count == 2 && grid->spacing > 0);
}

static const cli_type grid_type = {parse_grid, "HEIGHT or HEIGHT,SPACING, as in 0.8,0.5"};

static const cli_option probe_options[] = {
    {.name = "output",
     .letter = 'o',
     .type = &cli_paths,
     .value = "FILE",
     .field = offsetof(probe_settings, paths),
     .help = "CSV, or a grid's plan as .png .jpg .bmp or .ppm; may repeat"},
    {.name = "points",
     .type = &cli_path,
     .value = "FILE",
     .field = offsetof(probe_settings, points),
     .help = "rows of x y z nx ny nz"},
    {.name = "grid",
     .type = &grid_type,
     .value = "H[,STEP]",
     .field = offsetof(probe_settings, grid),
     .given = CLI_GIVEN(probe_settings, has_grid),
     .help = "a work plane where the up axis is H, with points STEP apart"},
    {.name = "outdoors",
     .field = offsetof(probe_settings, grid.outdoors),
     .help = "keep the grid's points outside the rooms too"},
    {.name = "method",
     .type = &cli_choice,
     .value = "NAME",
     .field = offsetof(probe_settings, method),
     .choices = (const char *const[]){"radiosity", "path", NULL},
     .help = "one of"},
    {.name = "samples",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(probe_settings, samples),
     .low = 2,
     .high = KILN_MAX_SAMPLES,
     .help = "for path: the paths from every point",
     .by_default = "by the quality and the noise"},
    {0}};

static bool is_picture(const char *path)
{
    return cli_has_extension(path, ".png .jpg .jpeg .bmp .ppm");
}

static const char *find_misuse(const probe_settings *settings, const kiln_bake_options *solve)
{
    static const char others[] = ".pfm .hdr .exr .ply .obj .glb .gltf .kiln .xlsx .svg .pdf";
    if (solve->keep_mesh)
        return "--keep-mesh would only make probes coarser";
    if (settings->method == BY_PATHS &&
        (solve->max_triangles || solve->form_factors || solve->solver))
        return "--method path solves nothing, so it takes no --max-triangles, --form-factors or "
               "--solver";
    if (settings->method != BY_PATHS && settings->samples)
        return "--samples is for --method path";
    if (!settings->points == !settings->has_grid)
        return "give either --points FILE or --grid HEIGHT,SPACING";
    if (settings->points && settings->grid.outdoors)
        return "--outdoors is for --grid";
    if (settings->points && !settings->paths.count)
        return "no output was named, as in -o lux.csv";
    bool has_picture = false;
    for (size_t i = 0; i < settings->paths.count; i++) {
        if (cli_has_extension(settings->paths.items[i], others))
            return "probes are written as CSV, or as a .png, .jpg, .bmp or .ppm plan";
        has_picture |= is_picture(settings->paths.items[i]);
    }
    if (has_picture && !settings->has_grid)
        return "only --grid makes a picture; --points is written as CSV";
    if (settings->display.false_color && !has_picture)
        return "false colour needs a picture of a --grid, as in -o plan.png";
    return NULL;
}

/* A saved solution lays out the grid for either method, so that both measure the same points. */
static bool measure(cli_job *job, const probe_settings *settings, const kiln_bake_options *solve,
                    kiln_probes **probes)
{
    kiln_context *ctx = job->ctx;
    const bool traces = settings->method == BY_PATHS;
    const kiln_probe_options options = {solve->quality, solve->seed, settings->samples};
    if (!(traces ? cli_job_dim_scene(job) : cli_job_solve(job, solve)))
        return false;
    if (!*probes &&
        !cli_job_ok(job,
                    job->solution
                        ? kiln_probes_lay_out(ctx, job->solution, &settings->grid, probes)
                        : kiln_probes_lay_out_in_scene(ctx, job->scene, &settings->grid, probes)))
        return false;
    return cli_job_ok(job, traces ? kiln_probes_trace(ctx, job->dimmed ? job->dimmed : job->scene,
                                                      &options, *probes)
                                  : kiln_probes_measure(ctx, job->solution, &options, *probes));
}

static bool draw_plan(cli_job *job, const kiln_probes *probes, const kiln_lux_range *range,
                      kiln_image **plan)
{
    return cli_job_ok(
        job, job->solution ? kiln_probes_plan(job->ctx, job->solution, probes, range, plan)
                           : kiln_probes_plan_in_scene(job->ctx, job->scene, probes, range, plan));
}

static bool write_outputs(cli_job *job, const kiln_probes *probes, const probe_settings *settings)
{
    kiln_image *plan = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < settings->paths.count; i++) {
        const char *path = settings->paths.items[i];
        if (!is_picture(path))
            ok = cli_job_ok(job, kiln_probes_write(job->ctx, probes, path, job->outputs));
        else
            ok = (plan || draw_plan(job, probes, &settings->display.lux_range, &plan)) &&
                 cli_job_ok(job, kiln_image_write(job->ctx, plan, &path, 1, NULL, job->outputs));
    }
    kiln_image_free(plan);
    return ok;
}

static bool finish(cli_job *job, const kiln_probes *probes, const cli_path_list *paths)
{
    const kiln_probe_summary summary = kiln_probes_summary(probes);
    const kiln_grid *grid = &probes->grid;
    cJSON *report = cJSON_AddObjectToObject(job->report, "illuminance");
    cJSON_AddNumberToObject(report, "points", (double)probes->count);
    cJSON_AddNumberToObject(report, "mean", summary.mean);
    cJSON_AddNumberToObject(report, "minimum", summary.minimum);
    cJSON_AddNumberToObject(report, "maximum", summary.maximum);
    cJSON_AddNumberToObject(report, "uniformity", summary.uniformity);
    char line[CLI_LINE_SIZE];
    snprintf(line, sizeof line, "mean %.5g lux, minimum %.5g, maximum %.5g, uniformity %.3f",
             summary.mean, summary.minimum, summary.maximum, summary.uniformity);
    if (!paths->count) /* with no file, the summary is the result */
        cli_print("%s", line);
    if (!cli_job_commit(job))
        return false;
    const bool quiet = job->settings.quiet;
    if (grid->cells && !quiet)
        cli_say("laid out points %g apart, less %s within walls or furniture and %s outdoors",
                grid->spacing, cli_count(grid->buried).text, cli_count(grid->outdoors).text);
    if (!quiet)
        cli_say("probed %s in %s", cli_counted(probes->count, "point").text,
                cli_duration(cli_progress_seconds(&job->progress)).text);
    if (paths->count && !quiet)
        cli_say("%s", line);
    cli_job_say_written(job, paths);
    return true;
}

static int run(char **arguments)
{
    cli_job job = {0};
    probe_settings settings = {0};
    cli_scene_settings scene = {0};
    kiln_bake_options solve = {0};
    const cli_group groups[] = {{"Probes", probe_options, &settings},
                                cli_false_color_group(&settings.display),
                                cli_scene_group(&scene),
                                cli_dim_group(&job.mix),
                                cli_solve_group(&solve),
                                cli_job_group(&job.settings),
                                {0}};
    int status;
    if (!cli_parse(&cli_probe, groups, arguments, &job.scene_path, &status))
        return status;
    const char *misuse = find_misuse(&settings, &solve);
    if (misuse)
        return cli_bad_usage(&cli_probe, misuse);

    kiln_probes *probes = NULL;
    if (cli_job_start(&job, &cli_probe) && cli_job_read_points(&job, settings.points, &probes) &&
        cli_job_expect(&job, &settings.paths, kiln_outputs_expect) && cli_job_load(&job, &scene) &&
        measure(&job, &settings, &solve, &probes) && write_outputs(&job, probes, &settings))
        finish(&job, probes, &settings.paths);
    kiln_probes_free(probes);
    return cli_job_end(&job);
}

const cli_command cli_probe = {"probe", "SCENE --points FILE -o CSV [OPTION]...",
                               "Measure illuminance at points, or over a work plane", run, true};
