/* Saved solutions. A .kiln file holds a solution together with its whole scene, so it can be
 * exported and rendered anywhere, with no solve and with the same result. */
#pragma once

#include "kiln/bake.h"
#include "kiln/outputs.h"

/* Whether `path` ends in .kiln, in any case. */
bool kiln_names_saved_solution(const char *path);

/* The file joins `outputs`, for the caller to commit; if that is NULL it is committed here.
 * kiln_export does the same for a path that ends in .kiln. */
kiln_status kiln_solution_save(kiln_context *ctx, const kiln_solution *solution, const char *path,
                               kiln_outputs *outputs);

/* The caller frees *out with kiln_solution_free, which frees its scene too. On failure *out is
 * NULL: KILN_ERR_INPUT if the file is cut, corrupt or from a newer Kiln. */
kiln_status kiln_solution_load(kiln_context *ctx, const char *path, kiln_solution **out);

/* The scene that was solved. A loaded solution's lives as long as the solution. */
const kiln_scene *kiln_solution_scene(const kiln_solution *solution);
