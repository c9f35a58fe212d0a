/* Where the bytes for an output path must go. */
#pragma once

#include "base/context.h"

#include <sys/stat.h>

typedef struct {
    bool exists;
    struct stat status; /* of what exists */
    bool is_stream;     /* a pipe, a device or a standard stream: written in place */
    int standard;       /* the descriptor of the standard stream that it is, or -1 */
    char *target;       /* absolute and free of links; NULL for a stream */
} kiln_destination;

/* Fails if `path` is a folder, is read-only, cannot be replaced or lies in no folder. The caller
 * frees `target`. */
bool kiln_destination_find(kiln_context *ctx, const char *path, kiln_destination *destination);

/* Records that `path` cannot be written because of the errno `cause`, and returns false. */
bool kiln_cannot_write(kiln_context *ctx, const char *path, int cause);

static inline bool kiln_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
