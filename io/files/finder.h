/* Finds the file that another file names, though the name was written on another machine. */
#pragma once

#include "base/name_set.h"
#include "io/files/confinement.h"

/* Remembers the folders that it has listed. All zeros is a fresh one. */
typedef struct {
    kiln_name_set folders;
    kiln_name_set keys; /* FOLDER/FOLDED NAME; the value is the entry, or none if several fit */
    kiln_name_set entries;
    bool ambiguous; /* the last search passed over files that differ only in case or accents */
} kiln_finder;

void kiln_finder_free(kiln_finder *finder);

/* Looks for `name` from the folder of the file `beside`: as written, then with ever fewer of its
 * leading folders. Backslashes separate folders, and spelling counts as in kiln_name_fold where
 * there is no exact match. `path` is empty if nothing was found; that is no failure. */
bool kiln_find_file(kiln_context *ctx, kiln_finder *finder, const char *beside, const char *name,
                    char path[KILN_PATH_SIZE]);

/* The same for an image, passing over what lies outside the confinement. If `outside` is empty, it
 * gets the full path of the first such file. */
bool kiln_find_image(kiln_context *ctx, kiln_finder *finder, const kiln_confinement *confinement,
                     const char *beside, const char *name, char path[KILN_PATH_SIZE],
                     char outside[KILN_PATH_SIZE]);

/* Why the last search, for `name`, found nothing. */
const char *kiln_finder_problem(const kiln_finder *finder, const char *name);
