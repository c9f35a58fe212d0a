#include "io/view3d/vs3_fields.h"

#include "io/files/words.h"
#include "mesh/model.h"

#include <math.h>

static bool is_separator(char c)
{
    return c == ',' || kiln_is_blank(c);
}

static bool has_word(kiln_vs3_fields *fields)
{
    while (is_separator(*fields->cursor))
        fields->cursor++;
    return *fields->cursor != '\0' && *fields->cursor != '!';
}

bool kiln_vs3_next_line(kiln_vs3_fields *fields)
{
    while (kiln_lines_next(&fields->lines)) {
        fields->cursor = fields->lines.text;
        fields->has_tight_comma = false;
        if (has_word(fields) && *fields->cursor != '/' && *fields->cursor != '#')
            return true;
    }
    return false;
}

char *kiln_vs3_word(kiln_vs3_fields *fields)
{
    if (!has_word(fields))
        return NULL;
    char *word = fields->cursor, *end = word;
    while (*end && !is_separator(*end))
        end++;
    fields->ended_at_tight_comma = *end == ',' && kiln_is_digit(end[-1]) && kiln_is_digit(end[1]);
    fields->has_tight_comma |= fields->ended_at_tight_comma;
    fields->cursor = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

bool kiln_vs3_number(kiln_vs3_fields *fields, const char *what, double *value)
{
    char *word = kiln_vs3_word(fields), *cursor = word;
    if (!word)
        return kiln_lines_fail(&fields->lines, "%s is missing; the line may be cut short", what);
    return kiln_take_number(&cursor, value) ||
           kiln_lines_fail(&fields->lines, "%s is \"%.*s\"; a finite number is expected", what,
                           kiln_quoted_length(word), word);
}

bool kiln_vs3_whole(kiln_vs3_fields *fields, const char *what, size_t low, size_t high,
                    size_t *value)
{
    double number;
    if (!kiln_vs3_number(fields, what, &number))
        return false;
    if (number >= (double)low && number <= (double)high && number == floor(number)) {
        *value = (size_t)number;
        return true;
    }
    if (low == high)
        return kiln_lines_fail(&fields->lines, "%s is %.15g; %zu is expected here", what, number,
                               low);
    return kiln_lines_fail(&fields->lines, "%s is %.15g; a whole number from %zu to %zu is allowed",
                           what, number, low, high);
}

bool kiln_vs3_coordinates(kiln_vs3_fields *fields, const char *what, bool may_wrap, int count,
                          double *values)
{
    for (int i = 0; i < count; i++) {
        if (may_wrap && !has_word(fields) && !kiln_vs3_next_line(fields))
            return kiln_lines_fail(&fields->lines, "the file ends where %s is expected", what);
        if (!kiln_vs3_number(fields, what, &values[i]))
            return false;
        if (fabs(values[i]) > KILN_MAX_COORDINATE)
            return kiln_lines_fail(&fields->lines, "%s is %g; at most %g either way is allowed",
                                   what, values[i], KILN_MAX_COORDINATE);
    }
    /* The format ignores the rest of a line, and so would read 0,5 as two coordinates. */
    if (fields->has_tight_comma && has_word(fields) &&
        kiln_is_digit(fields->cursor[*fields->cursor == '-']))
        return kiln_lines_fail(&fields->lines, "too many numbers, as from decimal commas; a comma "
                                               "parts two numbers here, so write 0.5 for 0,5");
    return true;
}
