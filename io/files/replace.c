#define _GNU_SOURCE /* for renameat2 and statx */
#include "io/files/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int kiln_replace_obstacle(const char *target, const struct stat *status)
{
    struct statx file = {0};
    statx(AT_FDCWD, target, 0, 0, &file);
    if (file.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return EBUSY;
    if (file.stx_attributes & STATX_ATTR_APPEND)
        return EPERM;
    /* In a sticky folder, as /tmp is, only root and the owners of the two may remove a file. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/", (int)(strrchr(target, '/') - target), target);
    struct stat folder;
    if (stat(path, &folder) != 0)
        return errno;
    const uid_t user = geteuid();
    return folder.st_mode & S_ISVTX && user != 0 && user != status->st_uid && user != folder.st_uid
               ? EPERM
               : 0;
}

/* For file systems that cannot swap in one step, such as NFS. */
static int swap_in_three_steps(const char *temporary, const char *target)
{
    char aside[PATH_MAX];
    if ((size_t)snprintf(aside, sizeof aside, "%s.old", temporary) >= sizeof aside)
        return ENAMETOOLONG;
    if (rename(target, aside) != 0)
        return errno;
    if (rename(temporary, target) == 0 && rename(aside, temporary) == 0)
        return 0;
    const int cause = errno;
    rename(aside, target);
    return cause;
}

int kiln_swap_files(const char *temporary, const char *target)
{
    struct stat status;
    if (lstat(target, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, target, RENAME_EXCHANGE) == 0)
        return 0;
    return errno == EINVAL || errno == ENOTSUP ? swap_in_three_steps(temporary, target) : errno;
}
