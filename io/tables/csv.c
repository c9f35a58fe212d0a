#include "io/tables/csv.h"

#include <string.h>

static void start_field(kiln_csv *csv)
{
    if (csv->is_in_row)
        kiln_output_write(csv->file, ",", 1);
    csv->is_in_row = true;
}

void kiln_csv_literal(kiln_csv *csv, const char *fields)
{
    start_field(csv);
    kiln_output_write(csv->file, fields, strlen(fields));
}

void kiln_csv_text(kiln_csv *csv, const char *text)
{
    start_field(csv);
    kiln_output_write(csv->file, "\"", 1);
    /* A spreadsheet that expects semicolons or tabs starts a cell after each, quoted or not. */
    bool starts_cell = true;
    for (; *text; text++) {
        if (starts_cell && strchr("=+-@", *text))
            kiln_output_write(csv->file, "'", 1);
        if (*text == '"')
            kiln_output_write(csv->file, "\"", 1);
        kiln_output_write(csv->file, text, 1);
        starts_cell = strchr(";\t\r\n", *text) || (starts_cell && strchr(" \"", *text));
    }
    kiln_output_write(csv->file, "\"", 1);
}

/* A matrix holds millions of zeros and fractions, on which printf would spend longer than the
 * integrals do. */
static void write_fraction(kiln_csv *csv, double value)
{
    char text[24] = ",0.000000000000000000";
    size_t length = 2;
    if (value > 0) {
        double scale = 1e9;
        for (length = 12; value * scale < 1e8; length++)
            scale *= 10;
        char *digit = text + length;
        for (uint32_t digits = (uint32_t)(value * scale + 0.5); digits; digits /= 10)
            *--digit = (char)('0' + digits % 10);
        while (text[length - 1] == '0')
            length--;
    }
    kiln_output_write(csv->file, text + !csv->is_in_row, length - !csv->is_in_row);
    csv->is_in_row = true;
}

void kiln_csv_number(kiln_csv *csv, double value)
{
    if (value == 0 || (value >= 1e-9 && value < 0.9)) {
        write_fraction(csv, value);
        return;
    }
    start_field(csv);
    kiln_output_print(csv->file, "%.9g", value);
}

void kiln_csv_end_row(kiln_csv *csv)
{
    kiln_output_write(csv->file, "\n", 1);
    csv->is_in_row = false;
}
