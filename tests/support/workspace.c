#include "tests/support/workspace.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int open_workspace(void **state)
{
    workspace *space = *state = calloc(1, sizeof *space);
    if (!space)
        return -1;
    const char *parent = getenv("TMPDIR");
    snprintf(space->folder, sizeof space->folder, "%s/kiln-XXXXXX", parent ? parent : "/tmp");
    space->ctx = kiln_context_new(NULL);
    return space->ctx && mkdtemp(space->folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int close_workspace(void **state)
{
    workspace *space = *state;
    const int removal = nftw(space->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    void *ctx = space->ctx;
    free(space);
    return close_context(&ctx) || removal ? -1 : 0;
}

const char *workspace_path(workspace *space, const char *name)
{
    snprintf(space->path, sizeof space->path, "%s/%s", space->folder, name);
    return space->path;
}

const char *workspace_write_bytes(workspace *space, const char *name, const void *bytes,
                                  size_t size)
{
    workspace_path(space, name);
    for (char *slash = space->path + strlen(space->folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(space->path, 0700);
        *slash = '/';
    }
    remove(space->path); /* truncating a file makes some file systems wait for the disk */
    FILE *file = fopen(space->path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return space->path;
}

const char *workspace_write(workspace *space, const char *name, const char *text)
{
    return workspace_write_bytes(space, name, text, strlen(text));
}
