/* Writes comma-separated values (RFC 4180, with LF line ends) that are safe in a spreadsheet. */
#pragma once

#include "io/files/output.h"

/* A user's text, in quotes. An apostrophe goes before whatever could start a formula. */
void kiln_csv_text(kiln_output *file, const char *text);

/* A comma, and nine significant digits in every locale. */
void kiln_csv_next_number(kiln_output *file, double value);
