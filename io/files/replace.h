/* Replacing a file in a way that can be undone. Each function returns an errno, or 0. */
#pragma once

#include <sys/stat.h>

/* Why the existing file `target`, which is absolute and free of links, cannot be replaced although
 * it may be written. */
int kiln_replace_obstacle(const char *target, const struct stat *status);

/* Gives each of two files in one folder the other's name. After a failure both are as they were;
 * ENOENT says that there is no `target`. */
int kiln_swap_files(const char *temporary, const char *target);
