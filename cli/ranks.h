/* The one place that knows MPI. Without it, or until it is started, each call acts for one process
 * alone. */
#pragma once

#include "kiln/kiln.h"

/* Starts MPI, and returns the team of those ranks that bring the same `job`. */
kiln_team cli_ranks_start(uint64_t job);
void cli_ranks_stop(void);

/* Waits for the ranks of all teams, and returns whether any of them brought true. */
bool cli_ranks_any(bool holds);

/* Waits for the team. Returns NULL if every member brings CLI_DONE as its *status and the same
 * `token`. Else it returns why not, now and ever after, and sets *status to the team's. */
const char *cli_ranks_agree(int *status, uint64_t token);
