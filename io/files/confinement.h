/* Where the images that a file names may lie. Exports embed them, so without such a rule a model
 * from a stranger could copy any of the user's pictures into a file that is then shared. */
#pragma once

#include "kiln/scene.h"

#include "base/context.h"

enum { KILN_PATH_SIZE = 4096 };

typedef struct {
    /* Files whose folders are open, with the folders for textures beside those; or NULL. */
    const char *owners[2];
    const kiln_scene_options *options; /* for the allowed folders */
} kiln_confinement;

/* Refuses an allowed folder that is none. */
bool kiln_allowed_folders_check(kiln_context *ctx, const kiln_scene_options *options);

/* Whether the file at `path` lies outside. If so, `real` is its full path with links resolved. */
bool kiln_lies_outside(const kiln_confinement *confinement, const char *path,
                       char real[KILN_PATH_SIZE]);

/* Follows the full path of such a file in a message. */
#define KILN_LIES_OUTSIDE                                                                          \
    "lies outside the folders that this file may use; if exports may hold it, give its folder to " \
    "--allow"
