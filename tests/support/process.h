/* Running programs in the workspace's folder. */
#pragma once

#include "tests/support/workspace.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    pid_t id;
    FILE *out, *err;
} process;

typedef struct {
    int status;         /* the exit status, or 128 plus the signal that ended it */
    size_t peak_memory; /* resident, in bytes */
    char out[1 << 16], err[1 << 16];
} process_result;

/* `arguments` start with the program, and end with NULL. */
process start_process(const workspace *space, const char *const *arguments);

/* The result is valid until the next call. */
const process_result *finish_process(process running);

#define run_process(space, ...)                                                                    \
    finish_process(start_process(space, (const char *const[]){__VA_ARGS__, NULL}))
#define run_kiln(space, ...) run_process(space, KILN_COMMAND, __VA_ARGS__)

/* It must have ended with `status`, and said `words` on stderr. */
void assert_ended(const process_result *result, int status, const char *words);
