/* What the machine, a container or a batch system lets this process use. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t bytes;
    const char *source; /* for messages: "the machine", "ulimit -v" and so on */
} kiln_memory_limit;

/* The least of physical memory, the process's limits and those of its cgroups. /proc and /sys are
 * looked for in the folder `root`, which is "" but in tests. */
kiln_memory_limit kiln_machine_memory(const char *root);

/* The cores' worth of time that the cgroups allow, rounded up; INT_MAX if they set no quota. */
int kiln_machine_cpu_quota(const char *root);

/* Whether the system would now grant this much more address space. */
bool kiln_machine_has_room(size_t bytes);

/* As many of `wanted` threads as leave half of the address space to the job. */
int kiln_machine_fit_threads(int wanted);
