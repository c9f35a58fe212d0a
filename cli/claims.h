/* Tasks of a cluster that cannot talk to one another settle through the file system which of them
 * writes an output. A claim is a lock on a hidden file beside it, and lasts as long as the job. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CLI_CLAIM_OURS,        /* or none can be had, as on a file system without locks */
    CLI_CLAIM_OTHER_JOB,   /* a task with another job holds it */
    CLI_CLAIM_TWIN_DONE,   /* one with the same job held it, and has now finished */
    CLI_CLAIM_TWIN_FAILED, /* or has failed */
    CLI_CLAIM_NO_MEMORY,
} cli_claim;

/* Claims an output for the job of this digest. If a task with the same job was first, it says so
 * and waits for that task. */
cli_claim cli_claim_output(const char *path, uint64_t job);

/* Gives all claims up, and tells the tasks that wait how the job has ended. */
void cli_claims_release(bool done);

/* Removes their files, for a process that is about to end. Safe in a signal handler. */
void cli_claims_abandon(void);
