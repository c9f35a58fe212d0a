/* Opening and reading files. Only regular files are opened, so a name that a scene gives can
 * neither block on a pipe nor read a device. */
#pragma once

#include "base/context.h"

#include <stdio.h>

typedef struct {
    uint8_t *data;
    size_t size;
} kiln_bytes;

/* Why `path` cannot be read as a file of at most `limit` bytes, or NULL if it can. */
const char *kiln_input_problem(const char *path, size_t limit);

/* Read no more than `size` bytes from the result, and close it with fclose. */
FILE *kiln_input_open(kiln_context *ctx, const char *path, size_t limit, size_t *size);

/* Reads the next `count` bytes, all of which must be there. */
bool kiln_input_take(kiln_context *ctx, FILE *file, const char *path, void *bytes, size_t count);

/* Reads a whole file, and puts after it a NUL that `size` does not count. The caller frees
 * `bytes->data`, which is NULL on failure. */
bool kiln_input_read(kiln_context *ctx, const char *path, size_t limit, kiln_bytes *bytes);
