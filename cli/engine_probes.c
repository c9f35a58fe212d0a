#include "cli/engine_probes.h"

#include "cli/interrupt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_spacing_or_file(const cli_option *option, char *text, void *field)
{
    cli_probe_set *set = field;
    *set = (cli_probe_set){.is_wanted = true};
    if (cli_read_numbers(text, &set->spacing, 1))
        return set->spacing > 0;
    set->spacing = 0;
    return cli_path.parse(option, text, &set->file);
}

static bool parse_rooms_or_file(const cli_option *option, char *text, void *field)
{
    cli_probe_set *set = field;
    *set = (cli_probe_set){.is_wanted = true};
    return strcmp(text, "rooms") == 0 || cli_path.parse(option, text, &set->file);
}

static const cli_option probe_options[] = {
    {.name = "light-probes",
     .type = &(const cli_type){parse_spacing_or_file, "a spacing above 0, or a file's name"},
     .value = "SPACING",
     .field = offsetof(cli_engine_probes, light),
     .help = "light for what moves; or at a FILE's rows of x y z"},
    {.name = "reflection-probes",
     .type = &(const cli_type){parse_rooms_or_file, "the word rooms, or a file's name"},
     .value = "WHERE",
     .field = offsetof(cli_engine_probes, reflection),
     .help = "panoramas for metals: rooms, or a FILE of x y z",
     .is_rare = true},
    {.name = "reflection-size",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(cli_engine_probes, panorama_width),
     .low = 16,
     .high = KILN_MAX_PANORAMA_WIDTH,
     .help = "the width of each",
     .by_default = "by the quality",
     .is_rare = true},
    {0}};

cli_group cli_engine_probes_group(cli_engine_probes *probes)
{
    return (cli_group){NULL, probe_options, probes};
}

/* Lists the first `length` bytes of `path` followed by `ending`, unless the set has that. */
static void add_path(cli_probe_set *set, const char *path, size_t length, const char *ending)
{
    const size_t size = length + strlen(ending) + 1;
    char *joined = malloc(size);
    if (!joined)
        cli_abort("out of memory");
    snprintf(joined, size, "%.*s%s", (int)length, path, ending);
    for (size_t i = 0; i < set->paths.count; i++)
        if (strcmp(set->paths.items[i], joined) == 0) {
            free(joined);
            return;
        }
    set->paths.items[set->paths.count++] = joined;
}

static bool is_gltf(const char *path)
{
    return cli_has_extension(path, ".glb .gltf");
}

/* A glTF file names its probes, so each gets its own. Otherwise they go by the first output. */
static void name_beside(cli_probe_set *set, const cli_path_list *paths, bool has_gltf,
                        const char *ending)
{
    for (size_t i = 0; set->is_wanted && i < paths->count; i++) {
        const char *path = paths->items[i], *extension = strrchr(path, '.');
        if (extension && (has_gltf ? is_gltf(path) : i == 0))
            add_path(set, path, (size_t)(extension - path), ending);
    }
}

static bool append_paths(cli_path_list *all, const cli_path_list *more)
{
    for (size_t i = 0; i < more->count; i++) {
        if (all->count == CLI_MOST_PATHS)
            return false;
        all->items[all->count++] = more->items[i];
    }
    return true;
}

const char *cli_engine_probes_plan(cli_engine_probes *probes, cli_path_list *paths,
                                   kiln_export_options *export, kiln_pass pass, cli_path_list *all)
{
    *all = *paths;
    if (probes->panorama_width && !probes->reflection.is_wanted)
        return "--reflection-size is for --reflection-probes";
    if (!cli_engine_probes_are_wanted(probes))
        return NULL;
    if (pass == KILN_PASS_AO)
        return "--pass ao is no light, and takes no probes";
    if (paths->count == 0)
        return "probes need an output, as in -o baked.glb or -o probes.json";
    cli_probe_set *only = probes->light.is_wanted ? &probes->light : &probes->reflection;
    paths->count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const char *path = all->items[i];
        probes->space.gltf |= is_gltf(path);
        if (cli_has_extension(path, ".json"))
            add_path(only, path, strlen(path), "");
        else
            paths->items[paths->count++] = path;
    }
    const bool is_named = paths->count < all->count;
    if (is_named && probes->light.is_wanted && probes->reflection.is_wanted)
        return "a .json output holds light probes or reflection probes; bake them apart";
    probes->space.scale = export->scale;
    export->has_light_probes = probes->light.is_wanted;
    export->has_reflection_probes = probes->reflection.is_wanted;
    if (probes->space.gltf || !is_named) {
        name_beside(&probes->light, paths, probes->space.gltf, KILN_LIGHT_PROBES_ENDING);
        name_beside(&probes->reflection, paths, probes->space.gltf, KILN_REFLECTION_PROBES_ENDING);
    }
    *all = *paths;
    return append_paths(all, &probes->light.paths) && append_paths(all, &probes->reflection.paths)
               ? NULL
               : "there are too many outputs";
}

kiln_status cli_engine_probes_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    return (cli_has_extension(path, ".json") ? kiln_outputs_expect
                                             : kiln_export_expect)(ctx, outputs, path);
}

static kiln_light_probe_options light_options(const cli_engine_probes *probes)
{
    return (kiln_light_probe_options){probes->light.spacing, probes->light.positions,
                                      probes->light_groups, probes->space};
}

static kiln_reflection_probe_options reflection_options(const cli_engine_probes *probes)
{
    return (kiln_reflection_probe_options){probes->reflection.positions, probes->panorama_width,
                                           probes->light_groups, probes->space};
}

static bool read_positions(cli_job *job, cli_probe_set *set)
{
    return !set->file ||
           (cli_job_protect(job, set->file) &&
            cli_job_ok(job, kiln_positions_read(job->ctx, set->file, &set->positions)));
}

bool cli_engine_probes_read(cli_job *job, cli_engine_probes *probes)
{
    return read_positions(job, &probes->light) && read_positions(job, &probes->reflection);
}

bool cli_engine_probes_check(cli_job *job, const cli_engine_probes *probes, kiln_quality quality)
{
    const kiln_light_probe_options light = light_options(probes);
    const kiln_reflection_probe_options reflection = reflection_options(probes);
    const bool has_long_solve = !job->solution && !job->is_draft;
    return (!probes->light.is_wanted ||
            cli_job_ok(job, kiln_light_probes_check(job->ctx, job->scene, &light))) &&
           (!probes->reflection.is_wanted || !has_long_solve ||
            cli_job_ok(job,
                       kiln_reflection_probes_check(job->ctx, job->scene, quality, &reflection)));
}

static bool write_light_probes(cli_job *job, const cli_engine_probes *probes)
{
    const kiln_light_probe_options options = light_options(probes);
    kiln_light_probes *made;
    if (!cli_job_ok(job, kiln_light_probes_make(job->ctx, job->solution, &options, &made)))
        return false;
    cJSON *report = cJSON_AddObjectToObject(job->report, "light_probes");
    cJSON_AddNumberToObject(report, "count", (double)made->count);
    cJSON_AddNumberToObject(report, "moved", (double)made->moved);
    cJSON_AddNumberToObject(report, "invalid", (double)made->invalid);
    if (!job->settings.quiet)
        cli_say("made %s; %s moved out of solids, and %s within them and not valid",
                cli_counted(made->count, "light probe").text, cli_count(made->moved).text,
                cli_count(made->invalid).text);
    const cli_path_list *paths = &probes->light.paths;
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok =
            cli_job_ok(job, kiln_light_probes_write(job->ctx, made, paths->items[i], job->outputs));
    kiln_light_probes_free(made);
    return ok;
}

static bool write_reflection_probes(cli_job *job, const cli_engine_probes *probes)
{
    const kiln_reflection_probe_options options = reflection_options(probes);
    kiln_reflection_probes *made;
    if (!cli_job_ok(job, kiln_reflection_probes_make(job->ctx, job->solution, &options, &made)))
        return false;
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(job->report, "reflection_probes"), "count",
                            (double)made->count);
    if (!job->settings.quiet)
        cli_say("rendered %s", cli_counted(made->count, "reflection probe").text);
    const cli_path_list *paths = &probes->reflection.paths;
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = cli_job_ok(
            job, kiln_reflection_probes_write(job->ctx, made, paths->items[i], job->outputs));
    kiln_reflection_probes_free(made);
    return ok;
}

bool cli_engine_probes_write(cli_job *job, const cli_engine_probes *probes)
{
    return (!probes->light.is_wanted || write_light_probes(job, probes)) &&
           (!probes->reflection.is_wanted || write_reflection_probes(job, probes));
}

static void free_set(cli_probe_set *set)
{
    for (size_t i = 0; i < set->paths.count; i++)
        free((char *)set->paths.items[i]);
    kiln_positions_free(set->positions);
}

void cli_engine_probes_free(cli_engine_probes *probes)
{
    free_set(&probes->light);
    free_set(&probes->reflection);
}
