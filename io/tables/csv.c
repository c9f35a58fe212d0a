#include "io/tables/csv.h"

#include <string.h>

void kiln_csv_text(kiln_output *file, const char *text)
{
    kiln_output_write(file, "\"", 1);
    /* A spreadsheet that expects semicolons or tabs starts a cell after each, quoted or not. */
    bool starts_cell = true;
    for (; *text; text++) {
        if (starts_cell && strchr("=+-@", *text))
            kiln_output_write(file, "'", 1);
        if (*text == '"')
            kiln_output_write(file, "\"", 1);
        kiln_output_write(file, text, 1);
        starts_cell = strchr(";\t\r\n", *text) || (starts_cell && strchr(" \"", *text));
    }
    kiln_output_write(file, "\"", 1);
}

/* A matrix holds millions of zeros and fractions, on which printf would spend longer than the
 * integrals do. */
static void write_fraction(kiln_output *file, double value)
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
    kiln_output_write(file, text, length);
}

void kiln_csv_next_number(kiln_output *file, double value)
{
    if (value == 0 || (value >= 1e-9 && value < 0.9))
        write_fraction(file, value);
    else
        kiln_output_print(file, ",%.9g", value);
}
