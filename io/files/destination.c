#include "io/files/destination.h"

#include "base/memory.h"
#include "io/files/replace.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

bool kiln_cannot_write(kiln_context *ctx, const char *path, int cause)
{
    char reason[128] = "its folder does not exist";
    if (cause != ENOENT)
        strerror_r(cause, reason, sizeof reason);
    return kiln_fail(ctx, KILN_ERR_OUTPUT, "%s: cannot be written: %s", path, reason);
}

static char *file_name(char *path)
{
    char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Overwrites `path` from `at` on. Like the next two, it returns an errno, or 0. */
static int replace_tail(char path[PATH_MAX], char *at, const char *tail)
{
    const size_t room = PATH_MAX - (size_t)(at - path);
    return (size_t)snprintf(at, room, "%s", tail) < room ? 0 : ENAMETOOLONG;
}

/* realpath will not do: the last link may lead to a file that does not exist yet. */
static int follow_links(char path[PATH_MAX])
{
    for (int i = 0; i < MOST_LINKS; i++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0)
            return 0;
        link[length] = '\0';
        if (replace_tail(path, link[0] == '/' ? path : file_name(path), link))
            return ENAMETOOLONG;
    }
    return ELOOP;
}

static int resolve(const char *given, char target[PATH_MAX])
{
    char path[PATH_MAX], folder[PATH_MAX + 1];
    int cause = replace_tail(path, path, given);
    if (cause || (cause = follow_links(path)))
        return cause;
    const char *name = file_name(path);
    if (!*name)
        return EISDIR;
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!realpath(folder, target))
        return errno;
    char *end = strchr(target, '\0');
    return replace_tail(target, end, "/") ? ENAMETOOLONG : replace_tail(target, end + 1, name);
}

static int standard_stream(const struct stat *file)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat stream;
        if (fstat(descriptor, &stream) == 0 && kiln_same_file(file, &stream))
            return descriptor;
    }
    return -1;
}

bool kiln_destination_find(kiln_context *ctx, const char *path, kiln_destination *destination)
{
    *destination = (kiln_destination){.standard = -1};
    if (!*path)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "an output's name is empty");
    destination->exists = stat(path, &destination->status) == 0;
    if (!destination->exists && errno != ENOENT)
        return kiln_cannot_write(ctx, path, errno);
    if (destination->exists) {
        const mode_t mode = destination->status.st_mode;
        if (S_ISDIR(mode))
            return kiln_cannot_write(ctx, path, EISDIR);
        destination->standard = standard_stream(&destination->status);
        if (destination->standard < 0 && access(path, W_OK) != 0)
            return kiln_cannot_write(ctx, path, errno);
        destination->is_stream = destination->standard >= 0 || !S_ISREG(mode);
        if (destination->is_stream)
            return true;
    }
    char target[PATH_MAX];
    int cause = resolve(path, target);
    if (!cause && destination->exists)
        cause = kiln_replace_obstacle(target, &destination->status);
    if (cause)
        return kiln_cannot_write(ctx, path, cause);
    destination->target = kiln_copy_text(ctx, target);
    return destination->target != NULL;
}
