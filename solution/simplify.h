/* Takes back the part of a solution's refinement that matters least. */
#pragma once

#include "solution/solution.h"

/* Fills the zeroed `simple`, which borrows the source's scene. Free it after failure too. */
bool kiln_simplify(kiln_context *ctx, const kiln_solution *source, size_t max_elements,
                   kiln_solution *simple);
