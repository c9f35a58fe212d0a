/* Makes a job fail at every point where it can. */
#pragma once

#include "base/context.h"

/* Does the work with `ctx`, frees what it made, and returns its status. */
typedef kiln_status faulty_job(kiln_context *ctx, void *user);

/* Runs the job with its first allocation failing, then its second, and so on until it succeeds.
 * Each run must end in KILN_ERR_MEMORY with a message and leak nothing. Returns how many did. */
long fail_each_allocation(faulty_job *job, void *user);

/* The same, cancelling at each report of progress in turn. */
long cancel_at_each_report(faulty_job *job, void *user);
