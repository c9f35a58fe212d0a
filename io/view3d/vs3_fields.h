/* The fields of a .vs3 file: words between blanks and commas, up to a word that starts with `!`.
 * Each function that fails has named the file, the line and `what` was expected. */
#pragma once

#include "io/files/lines.h"

typedef struct {
    kiln_lines lines;
    char *cursor;
    /* Whether a comma stood between two digits: anywhere on this line, and after the last word. */
    bool has_tight_comma, ended_at_tight_comma;
} kiln_vs3_fields;

/* Moves to the next line that has a word. Returns false at the end and on failure. */
bool kiln_vs3_next_line(kiln_vs3_fields *fields);

/* The next word of the line, or NULL. */
char *kiln_vs3_word(kiln_vs3_fields *fields);

bool kiln_vs3_number(kiln_vs3_fields *fields, const char *what, double *value);
bool kiln_vs3_whole(kiln_vs3_fields *fields, const char *what, size_t low, size_t high,
                    size_t *value);

/* Reads the last numbers that are needed of a line. With `may_wrap`, they may start on the next
 * line, and go on over more. */
bool kiln_vs3_coordinates(kiln_vs3_fields *fields, const char *what, bool may_wrap, int count,
                          double *values);
