/* The rounding that a file's coordinates have been through, as far as their values betray it. */
#pragma once

#include "base/vec.h"

#include <stddef.h>

typedef struct {
    int decimals, digits; /* the most that any coordinate has: after the point, and in all */
    bool is_single;       /* every coordinate may have been a float */
} kiln_rounding;

kiln_rounding kiln_rounding_of(const kiln_vec3 *positions, size_t count);

/* How far each coordinate of a point, as it is in the file, may be from its true value. */
kiln_vec3 kiln_rounding_at(kiln_rounding rounding, kiln_vec3 point);
