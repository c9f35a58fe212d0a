#include "cli/verify.h"

#include "cli/messages.h"

static const cli_option verify_options[] = {{.name = "verify",
                                             .field = offsetof(cli_verification, wanted),
                                             .help = "state the bake's error, by path tracing"},
                                            {.name = "verify-points",
                                             .type = &cli_path,
                                             .value = "FILE",
                                             .field = offsetof(cli_verification, path),
                                             .given = CLI_GIVEN(cli_verification, wanted),
                                             .help = "do so at rows of x y z nx ny nz",
                                             .by_default = "where a viewer looks",
                                             .is_rare = true},
                                            {0}};

cli_group cli_verify_group(cli_verification *settings)
{
    return (cli_group){NULL, verify_options, settings};
}

bool cli_verify(cli_job *job, cli_verification *settings, uint64_t seed)
{
    if (!settings->wanted)
        return true;
    kiln_verdict *verdict = &settings->verdict;
    const bool ok =
        cli_job_ok(job, kiln_verify(job->ctx, job->solution, settings->points, seed, verdict));
    cJSON *report = cJSON_AddObjectToObject(job->report, "verify");
    cJSON_AddNumberToObject(report, "points", (double)verdict->points);
    cJSON_AddNumberToObject(report, "paths", (double)verdict->paths);
    cJSON_AddNumberToObject(report, "mean_error", verdict->mean_error);
    cJSON_AddNumberToObject(report, "uncertainty", verdict->uncertainty);
    cJSON_AddNumberToObject(report, "p95_error", verdict->high_error);
    cJSON_AddNumberToObject(report, "bias", verdict->bias);
    cJSON_AddNumberToObject(report, "noise", verdict->noise);
    return ok;
}

void cli_say_verdict(const cli_verification *settings)
{
    const kiln_verdict *verdict = &settings->verdict;
    if (settings->wanted)
        cli_say("verified: mean error %.2f%% +/- %.2f (95th percentile %.1f%%, bias %+.2f%%), "
                "against path tracing with noise %.2f%% at %s points",
                100 * verdict->mean_error, 100 * verdict->uncertainty, 100 * verdict->high_error,
                100 * verdict->bias, 100 * verdict->noise, cli_count(verdict->points).text);
}
