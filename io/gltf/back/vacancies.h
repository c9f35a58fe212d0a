/* The accessors and buffer views that only the primitives to be rewritten use. Their places go to
 * the new ones, so that the file holds no geometry twice. */
#pragma once

#include "io/gltf/read/edit.h"

/* Vacates the views, and returns whether each accessor is vacant, for the caller to free.
 * `is_rewritten` is per mesh. */
bool *kiln_vacancies_find(kiln_gltf_edit *edit, const bool *is_rewritten);
