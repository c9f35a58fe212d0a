/* --verify: a bake states its own error. */
#pragma once

#include "cli/job.h"

typedef struct {
    bool wanted;
    const char *path;
    kiln_probes *points; /* from cli_job_read_points; the command frees them */
    kiln_verdict verdict;
} cli_verification;

cli_group cli_verify_group(cli_verification *settings); /* continues the group before it */

/* Both do nothing unless it was asked for. The first adds the verdict to the report. */
bool cli_verify(cli_job *job, cli_verification *settings, uint64_t seed);
void cli_say_verdict(const cli_verification *settings);
