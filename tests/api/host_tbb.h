/* A host program's own use of TBB. */
#pragma once

#include <stddef.h>

/* How many threads the process may now use. */
size_t host_tbb_allowed_threads(void);

/* Calls `work` as a host on that many cores would. */
void host_tbb_run(int threads, void (*work)(void *user), void *user);
