/* Tables of numbers in tests/data. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Reads the first `columns` numbers of the next line that is no # comment. False at the end, or if
 * `file` is NULL. */
bool read_row(FILE *file, double *row, int columns);
