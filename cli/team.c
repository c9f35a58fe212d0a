#include "cli/team.h"

#include "cli/claims.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/launch.h"
#include "cli/messages.h"
#include "cli/ranks.h"

#include <stdio.h>

static struct {
    kiln_team team;
    uint64_t job;
    bool has_met_all; /* the ranks of all teams meet once, to learn of clashing outputs */
} own;

void cli_team_join(char *const *arguments)
{
    own.job = cli_launch_job(arguments);
    if (cli_launch_is_rank(arguments))
        own.team = cli_ranks_start(own.job);
    if (own.team.rank > 0 &&
        !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))
        cli_abort("/dev/null cannot be written");
}

kiln_team cli_team(void)
{
    return own.team;
}

static cli_claim claim(const char *path)
{
    const cli_claim answer = cli_claim_output(path, own.job);
    if (answer == CLI_CLAIM_NO_MEMORY)
        cli_abort("out of memory");
    if (answer == CLI_CLAIM_OTHER_JOB)
        cli_say("%s: another task with a different job writes it too; give all tasks the same "
                "arguments and folder, or each its own outputs",
                path);
    else if (answer == CLI_CLAIM_TWIN_FAILED)
        cli_say("%s: the task that was to write it has failed", path);
    return answer;
}

bool cli_team_claim(const char *const *paths, size_t count, const char *report, int *status)
{
    cli_claim answer = CLI_CLAIM_OURS;
    if (cli_launch_has_tasks() && own.team.rank == 0)
        for (size_t i = 0; answer == CLI_CLAIM_OURS && i < count + (report != NULL); i++)
            answer = claim(i < count ? paths[i] : report);
    own.has_met_all = true;
    const bool clashes = cli_ranks_any(answer == CLI_CLAIM_OTHER_JOB);
    *status = clashes || answer == CLI_CLAIM_TWIN_FAILED ? CLI_FAILED : CLI_DONE;
    return !clashes && answer == CLI_CLAIM_OURS;
}

const char *cli_team_agree(uint64_t inputs)
{
    return cli_ranks_agree(&(int){CLI_DONE}, inputs);
}

int cli_team_leave(int status)
{
    if (!own.has_met_all)
        cli_ranks_any(false);
    const bool was_done = status == CLI_DONE;
    const char *failure = cli_ranks_agree(&status, 0);
    if (failure && was_done)
        cli_say("%s", failure);
    cli_claims_release(status == CLI_DONE);
    cli_ranks_stop();
    return status;
}
