/* Writes comma-separated values (RFC 4180, with LF line ends) that are safe in a spreadsheet. */
#pragma once

#include "io/files/output.h"

/* Start with {file}. Failed writes are reported by the file. */
typedef struct {
    kiln_output *file;
    bool is_in_row;
} kiln_csv;

/* Column names of the program's own, such as "x,y,z", written as they are. */
void kiln_csv_literal(kiln_csv *csv, const char *fields);

/* A user's text, in quotes. An apostrophe goes before whatever could start a formula. */
void kiln_csv_text(kiln_csv *csv, const char *text);

/* Nine significant digits, in every locale. */
void kiln_csv_number(kiln_csv *csv, double value);

void kiln_csv_end_row(kiln_csv *csv);
