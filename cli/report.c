#include "cli/report.h"

#include "cli/interrupt.h"
#include "cli/messages.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *allocate(size_t size)
{
    void *block = malloc(size);
    if (!block)
        cli_abort("out of memory");
    return block;
}

cJSON *cli_json_new(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
    return cJSON_CreateObject();
}

cJSON *cli_json_text(const char *raw)
{
    if (!raw)
        return cJSON_CreateNull();
    char text[4096];
    kiln_text_printable(raw, text, sizeof text);
    return cJSON_CreateString(text);
}

void cli_json_add_triple(cJSON *object, const char *key, const double values[3])
{
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray(values, 3));
}

char *cli_json_print(const cJSON *json)
{
    char *bare = cJSON_Print(json);
    const size_t size = strlen(bare) + 2;
    char *text = allocate(size);
    snprintf(text, size, "%s\n", bare);
    free(bare);
    return text;
}

void cli_report_notes(cJSON *report, const kiln_context *ctx)
{
    cJSON *lists[3];
    lists[KILN_NOTE_WARNING] = cJSON_AddArrayToObject(report, "warnings");
    lists[KILN_NOTE_REPAIR] = cJSON_AddArrayToObject(report, "repairs");
    lists[KILN_NOTE_INFO] = cJSON_AddArrayToObject(report, "notes");
    size_t count;
    const kiln_note *notes = kiln_context_notes(ctx, &count);
    for (size_t i = 0; i < count; i++) {
        if (!cli_note_is_new(notes, i))
            continue;
        cJSON *note = cJSON_CreateObject();
        cJSON_AddStringToObject(note, "code", notes[i].code);
        cJSON_AddStringToObject(note, "text", notes[i].text);
        cJSON_AddItemToArray(lists[notes[i].level], note);
    }
}

static void add_seconds(cJSON *object, const char *key, double seconds)
{
    cJSON_AddNumberToObject(object, key, round(1e4 * seconds) / 1e4);
}

void cli_report_costs(cJSON *report, const kiln_context *ctx, const cli_progress *progress)
{
    add_seconds(report, "seconds", cli_progress_seconds(progress));
    add_seconds(report, "cpu_seconds", (double)clock() / CLOCKS_PER_SEC);
    cJSON *stages = cJSON_AddObjectToObject(report, "stage_seconds");
    for (size_t i = 0; i < progress->stage_count; i++)
        add_seconds(stages, progress->stages[i].name, progress->stages[i].seconds);
    cJSON_AddNumberToObject(report, "peak_memory_bytes", (double)kiln_context_peak_memory(ctx));
}

void cli_report_solution(cJSON *report, const kiln_solution *solution)
{
    const kiln_bake_stats stats = kiln_solution_stats(solution);
    cJSON_AddNumberToObject(report, "input_triangles", (double)stats.input_triangles);
    cJSON_AddNumberToObject(report, "triangles", (double)stats.triangles);
    cJSON_AddNumberToObject(report, "patches", (double)stats.patches);
    cJSON_AddNumberToObject(report, "form_factors", (double)stats.form_factors);
    cJSON_AddNumberToObject(report, "rays", (double)stats.rays);
    cJSON_AddNumberToObject(report, "sweeps", stats.sweeps);
    cJSON_AddNumberToObject(report, "residual", stats.residual);
    if (!stats.has_details)
        return;
    cJSON_AddItemToObject(report, "residuals",
                          cJSON_CreateFloatArray(stats.residuals, stats.sweeps));
    cJSON *energy = cJSON_AddObjectToObject(report, "energy");
    cli_json_add_triple(energy, "emitted", stats.energy.emitted);
    cli_json_add_triple(energy, "received", stats.energy.received);
    cli_json_add_triple(energy, "absorbed", stats.energy.absorbed);
    cli_json_add_triple(energy, "escaped", stats.energy.escaped);
    if (stats.error.points > 0) {
        cJSON *error = cJSON_AddObjectToObject(report, "error");
        cJSON_AddNumberToObject(error, "mean", stats.error.mean);
        cJSON_AddNumberToObject(error, "points", (double)stats.error.points);
    }
    if (stats.ceiling.limit) {
        cJSON *ceiling = cJSON_AddObjectToObject(report, "ceiling");
        cJSON_AddStringToObject(ceiling, "limit", stats.ceiling.limit);
        cli_json_add_triple(ceiling, "at", stats.ceiling.at);
    }
}
