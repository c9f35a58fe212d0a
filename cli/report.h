/* JSON for --report and --json. After cli_json_new, running out of memory in cJSON ends the
 * process, so no call of it needs a check. */
#pragma once

#include "cli/progress.h"
#include "kiln/kiln.h"

#include <cJSON.h>

cJSON *cli_json_new(void);

/* The text is made printable, so it may be the user's own bytes. NULL becomes null. */
cJSON *cli_json_text(const char *raw);

void cli_json_add_triple(cJSON *object, const char *key, const double values[3]);

/* Indented, with a last line end, for the caller to free. */
char *cli_json_print(const cJSON *json);

/* Adds "warnings", "repairs" and "notes". */
void cli_report_notes(cJSON *report, const kiln_context *ctx);
void cli_report_costs(cJSON *report, const kiln_context *ctx, const cli_progress *progress);
void cli_report_solution(cJSON *report, const kiln_solution *solution);
