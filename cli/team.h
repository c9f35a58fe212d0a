/* Running under mpirun or srun. This is the one file that knows MPI; without it, or in a plain run,
 * there is a team of one and MPI is never started. */
#pragma once

#include "kiln/kiln.h"

/* Joins the team, and silences all its members but the first. */
void cli_team_join(void);

/* For a context's options. */
kiln_team cli_team(void);

/* Waits for all members. Returns NULL if none has failed, else why the first one did. */
const char *cli_team_agree(void);

/* Tells the others how this member's command ended, and returns the status that all end with. */
int cli_team_leave(int status);
