/* Running under mpirun or srun. The ranks that were given the same job form a team; in a plain run
 * there is a team of one, and MPI is never started. */
#pragma once

#include "kiln/kiln.h"

/* Joins the team, and silences all its members but the first. `arguments` are those after the
 * program's name. */
void cli_team_join(char *const *arguments);

/* For a context's options. */
kiln_team cli_team(void);

/* Makes sure that no other task writes these outputs, or `report` unless that is NULL. Returns
 * false if the command is to end with *status: it has said why. */
bool cli_team_claim(const char *const *paths, size_t count, const char *report, int *status);

/* Waits for all members, who must bring the same digest of what they have read. Returns NULL if all
 * is well, else why the team has failed. */
const char *cli_team_agree(uint64_t inputs);

/* Tells the others how this member's command ended, and returns the status that all end with. */
int cli_team_leave(int status);
