/* The cells of one row of a table, whether it was typed or saved by a spreadsheet. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { KILN_MOST_CELLS = 256 };

typedef struct {
    char separator; /* ';', '\t', ',' or ' ' */
    size_t count;   /* up to the last that is not empty */
    bool ends_in_quote;
    char *texts[KILN_MOST_CELLS];
} kiln_cells;

/* Cuts up `line` in place, and drops blanks around cells, a last " # comment" and quotes,
 * within which two stand for one. Tabs count as blanks unless they make `usual` cells. Returns
 * false if there are too many. */
bool kiln_cells_split(char *line, size_t usual, kiln_cells *cells);

typedef enum {
    KILN_CELL_EMPTY,
    KILN_CELL_TEXT,
    KILN_CELL_WHOLE,    /* a number with no decimal mark */
    KILN_CELL_POINT,    /* with a decimal point */
    KILN_CELL_COMMA,    /* with a decimal comma */
    KILN_CELL_DOUBTFUL, /* such as 1,234, read as if its comma were a decimal one */
} kiln_cell_kind;

/* Sets *value if the cell holds a finite number. */
kiln_cell_kind kiln_cell_read(const char *text, double *value);
