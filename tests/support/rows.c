#include "tests/support/rows.h"

#include <stdlib.h>

bool read_row(FILE *file, double *row, int columns)
{
    char line[512], *next = line;
    do {
        if (!file || !fgets(line, sizeof line, file))
            return false;
    } while (line[0] == '#');
    for (int i = 0; i < columns; i++)
        row[i] = strtod(next, &next);
    return true;
}
