#include "cli/job.h"
#include "cli/messages.h"

enum { FORMAT_AUTO, FORMAT_CSV, FORMAT_VIEW3D };

typedef struct {
    const char *path;
    int format, method;
    kiln_view_factor_options options;
} view_settings;

static const char *const formats[] = {"auto", "csv", "view3d", NULL};
static const char *const methods[] = {"auto", "exact", "rays", NULL};

static const cli_option view_options[] = {
    {.name = "output",
     .letter = 'o',
     .type = &cli_path,
     .value = "FILE",
     .field = offsetof(view_settings, path),
     .help = "the matrix, a row for each surface"},
    {.name = "format",
     .type = &cli_choice,
     .value = "NAME",
     .field = offsetof(view_settings, format),
     .choices = formats,
     .help = "one of",
     .by_default = "auto: view3d for a .txt or .out file, else csv"},
    {.name = "method",
     .type = &cli_choice,
     .value = "NAME",
     .field = offsetof(view_settings, method),
     .choices = methods,
     .help = "one of",
     .by_default = "auto: rays where exact factors would take long"},
    {.name = "per-face",
     .field = offsetof(view_settings, options.per_face),
     .help = "a surface for each face, not for each group"},
    {.name = "tolerance",
     .type = &cli_number,
     .value = "ERROR",
     .field = offsetof(view_settings, options.tolerance),
     .low = KILN_FINEST_TOLERANCE,
     .high = KILN_COARSEST_TOLERANCE,
     .help = "of each factor and each row's sum",
     .by_default = "1e-4, or the eps of a .vs3 file"},
    {.name = "enclosure",
     .field = offsetof(view_settings, options.enclosure),
     .help = "nothing escapes: scale the rows to sum to 1"},
    {0}};

static kiln_view_factor_format format_of(const view_settings *settings)
{
    const bool is_text = cli_has_extension(settings->path, ".txt .out");
    return settings->format == FORMAT_VIEW3D || (settings->format == FORMAT_AUTO && is_text)
               ? KILN_FACTORS_VIEW3D
               : KILN_FACTORS_CSV;
}

static bool compute(cli_job *job, const kiln_view_factor_options *options, kiln_view_factors **view)
{
    if (cli_has_extension(job->scene_path, ".vs3"))
        return cli_job_ok(job, kiln_view_factors_of_vs3(job->ctx, job->scene_path, options, view));
    /* Light plays no part here, and a black sky keeps the default daylight from being announced. */
    static const cli_scene_settings unlit = {.options.has_sky = true};
    return cli_job_load(job, &unlit) &&
           cli_job_ok(job, kiln_view_factors_of_scene(job->ctx, job->scene, options, view));
}

static void report(cJSON *report, const kiln_view_factors *view)
{
    cJSON_AddNumberToObject(report, "surfaces", (double)view->count);
    cJSON_AddNumberToObject(report, "tolerance", view->tolerance);
    cJSON_AddStringToObject(report, "method", view->is_sampled ? "rays" : "exact");
    if (view->is_sampled)
        cJSON_AddNumberToObject(report, "standard_error", view->standard_error);
    cJSON_AddItemToObject(report, "worst_row", cli_json_text(view->names[view->worst_row]));
    cJSON_AddNumberToObject(report, "worst_row_sum", view->worst_row_sum);
    cJSON_AddNumberToObject(report, "reciprocity_error", view->reciprocity_error);
}

static void summarise(const cli_job *job, const kiln_view_factors *view)
{
    cli_say("%s factors of %s in %s", view->is_total_exchange ? "total exchange" : "view",
            cli_counted(view->count, "surface").text,
            cli_duration(cli_progress_seconds(&job->progress)).text);
    if (view->is_sampled)
        cli_say("estimated with rays, to a standard error of at most %.1e", view->standard_error);
    cli_say("worst row sum %.7f, from \"%s\"%s; reciprocity error %.1e", view->worst_row_sum,
            view->names[view->worst_row], view->is_closed ? ", before the rows were closed" : "",
            view->reciprocity_error);
}

static int run(char **arguments)
{
    cli_job job = {0};
    view_settings settings = {0};
    const cli_group groups[] = {
        {"View factors", view_options, &settings}, cli_job_group(&job.settings), {0}};
    int status;
    if (!cli_parse(&cli_view_factors, groups, arguments, &job.scene_path, &status))
        return status;
    if (!settings.path)
        return cli_bad_usage(&cli_view_factors, "no output was named, as in -o factors.csv");
    if (cli_has_extension(settings.path,
                          ".obj .mtl .vs3 .kiln .glb .gltf .ply .png .jpg .exr .xlsx"))
        return cli_bad_usage(
            &cli_view_factors,
            "view factors are written as text, as in -o factors.csv or -o factors.txt");

    settings.options.method = (kiln_view_factor_method)settings.method;
    const cli_path_list paths = {1, {settings.path}};
    kiln_view_factors *view = NULL;
    if (cli_job_start(&job, &cli_view_factors) &&
        cli_job_expect(&job, &paths, kiln_outputs_expect) &&
        compute(&job, &settings.options, &view) &&
        cli_job_ok(&job, kiln_view_factors_write(job.ctx, view, settings.path, format_of(&settings),
                                                 job.outputs))) {
        report(job.report, view);
        if (cli_job_commit(&job) && !job.settings.quiet) {
            summarise(&job, view);
            cli_job_say_written(&job, &paths);
        }
    }
    kiln_view_factors_free(view);
    return cli_job_end(&job);
}

const cli_command cli_view_factors = {"view-factors", "SCENE -o FILE [OPTION]...",
                                      "Compute view factors, from a scene or a .vs3 file", run,
                                      false};
