/* A set of output files that appear together or not at all. Each is written under a temporary name
 * beside its target, and renamed by the commit, so a failure never damages an existing file.
 * Symbolic links are followed, and a replaced file keeps its permissions. Pipes, devices and the
 * standard streams cannot be replaced, so they are written at once. */
#pragma once

#include "kiln/context.h"

typedef struct kiln_outputs kiln_outputs;

/* The caller frees *out with kiln_outputs_free, which discards whatever was not committed. */
kiln_status kiln_outputs_new(kiln_context *ctx, kiln_outputs **out);
void kiln_outputs_free(kiln_outputs *outputs);

/* Refuses any output, earlier or later, that is one of these files under whatever name. */
kiln_status kiln_outputs_protect(kiln_context *ctx, kiln_outputs *outputs, const char *const *paths,
                                 size_t count);

/* Checks ahead of a long job that `path` can be written, and is not already in the set. It leaves
 * nothing on the disk. */
kiln_status kiln_outputs_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path);

kiln_status kiln_outputs_write(kiln_context *ctx, kiln_outputs *outputs, const char *path,
                               const void *bytes, size_t size);

/* Puts every file that was written in its place. If one cannot be placed, the others are put back
 * and the set is spent. Refused if a write has failed. The thread's signals wait meanwhile. */
kiln_status kiln_outputs_commit(kiln_context *ctx, kiln_outputs *outputs);

/* Removes the temporary files and the new, empty folders, for a process that is about to end. A
 * signal handler may call this if it runs on the thread that uses `outputs`, and has not
 * interrupted kiln_outputs_free. */
void kiln_outputs_abandon(const kiln_outputs *outputs);
