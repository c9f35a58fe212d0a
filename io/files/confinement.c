#include "io/files/confinement.h"

#include "io/files/path.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool kiln_allowed_folders_check(kiln_context *ctx, const kiln_scene_options *options)
{
    for (size_t i = 0; i < options->allowed_folder_count; i++) {
        const char *folder = options->allowed_folders ? options->allowed_folders[i] : NULL;
        if (!folder)
            return kiln_fail(ctx, KILN_ERR_ARGUMENT, "allowed folder %zu is NULL", i);
        struct stat status;
        const int cause = stat(folder, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
        if (cause)
            return kiln_fail(ctx, KILN_ERR_ARGUMENT, "--allow %s: %s; name a folder", folder,
                             strerror(cause));
    }
    return true;
}

/* A full path with links resolved and no slash at its end, so the root is empty. */
static bool resolve_folder(const char *path, char real[KILN_PATH_SIZE])
{
    if (!path || !realpath(path, real))
        return false;
    if (strcmp(real, "/") == 0)
        real[0] = '\0';
    return true;
}

/* What follows `folder` and a slash in `path`, or NULL. */
static const char *path_within(const char *folder, const char *path)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

/* A service or sudo may run with another HOME than the account's, or with none. */
static bool is_home(const char *folder)
{
    struct passwd account, *found = NULL;
    char strings[KILN_PATH_SIZE], home[KILN_PATH_SIZE];
    getpwuid_r(getuid(), &account, strings, sizeof strings, &found);
    return (resolve_folder(getenv("HOME"), home) && strcmp(home, folder) == 0) ||
           (found && resolve_folder(found->pw_dir, home) && strcmp(home, folder) == 0);
}

static bool starts_in_texture_folder(const char *path)
{
    static const char *const names[] = {"textures/", "tex/",       "maps/",
                                        "images/",   "materials/", "sourceimages/"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncasecmp(path, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static bool belongs_with(const char *owner, const char *real)
{
    char spelled[KILN_PATH_SIZE], folder[KILN_PATH_SIZE];
    const int length =
        snprintf(spelled, sizeof spelled, "%.*s.", (int)(kiln_file_name(owner) - owner), owner);
    if (length >= KILN_PATH_SIZE || !resolve_folder(spelled, folder))
        return false;
    if (path_within(folder, real))
        return true;
    *strrchr(folder, '/') = '\0';
    const char *rest = path_within(folder, real);
    return rest && starts_in_texture_folder(rest) && !is_home(folder);
}

bool kiln_lies_outside(const kiln_confinement *confinement, const char *path,
                       char real[KILN_PATH_SIZE])
{
    if (!realpath(path, real)) {
        snprintf(real, KILN_PATH_SIZE, "%s", path);
        return access(path, F_OK) == 0; /* it is there, but its full path is too long to tell */
    }
    for (int i = 0; i < 2; i++)
        if (confinement->owners[i] && belongs_with(confinement->owners[i], real))
            return false;
    char folder[KILN_PATH_SIZE];
    for (size_t i = 0; i < confinement->options->allowed_folder_count; i++)
        if (resolve_folder(confinement->options->allowed_folders[i], folder) &&
            path_within(folder, real))
            return false;
    return true;
}
