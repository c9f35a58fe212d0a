#include "io/tables/cells.h"

#include "io/files/words.h"

#include <string.h>

enum { LONGEST_NUMBER = 400 };

/* The length of the blank at `text`, which may be a no-break space; else 0. */
static size_t blank_at(const char *text)
{
    return text[0] == '\xc2' && text[1] == '\xa0' ? 2 : kiln_is_blank(*text);
}

/* Ends the line at its comment, and finds what separates its cells. */
static char find_separator(char *line, size_t usual)
{
    size_t tabs = 0, semicolons = 0, commas = 0, listing_commas = 0, words = 1;
    bool quoted = false;
    for (char *at = line; *at; at++) {
        quoted ^= *at == '"';
        if (quoted || at == line)
            continue;
        if (*at == '#' && kiln_is_blank(at[-1]) && kiln_ends_word(at[1])) {
            *at = '\0';
            break;
        }
        tabs += *at == '\t' && at[-1] != '\t';
        semicolons += *at == ';';
        commas += *at == ',';
        listing_commas += *at == ',' && !(kiln_is_digit(at[-1]) && kiln_is_digit(at[1]));
        words += kiln_is_blank(at[-1]) && !kiln_is_blank(*at);
    }
    commas += *line == ',';
    semicolons += *line == ';';
    if (semicolons + 1 >= usual)
        return ';';
    if (tabs + 1 >= usual && listing_commas + 1 < usual)
        return '\t';
    /* Commas that only stand between digits may be decimal ones: 1,5 2,5 0,8 0,0 0,0 1,0 */
    if (words >= usual && listing_commas == 0 && commas <= words)
        return ' ';
    return semicolons > commas ? ';' : commas > 0 ? ',' : ' ';
}

static bool separates(const char *at, char separator)
{
    return separator == ' ' ? blank_at(at) > 0 : *at == separator;
}

/* Returns the start of the next cell, or NULL after the last. */
static char *cut_cell(char *text, char separator)
{
    char *at = text, *kept = text, *end = text;
    bool quoted = false;
    while (*at && (quoted || !separates(at, separator))) {
        const size_t blank = blank_at(at);
        if (quoted && at[0] == '"' && at[1] == '"')
            *kept++ = *at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!blank || kept > text)
            *kept++ = blank ? ' ' : *at;
        if (!blank && kept > text && kept[-1] != ' ')
            end = kept;
        at += blank ? blank : 1;
    }
    char *next = *at ? at + 1 : NULL;
    for (; next && separator == ' ' && blank_at(at); next = at)
        at += blank_at(at);
    *end = '\0';
    return next;
}

bool kiln_cells_split(char *line, size_t usual, kiln_cells *cells)
{
    cells->separator = find_separator(line, usual);
    cells->count = 0;
    cells->ends_in_quote = false;
    for (const char *at = line; *at; at++)
        cells->ends_in_quote ^= *at == '"';
    for (size_t index = 0; line; index++) {
        char *text = line;
        line = cut_cell(text, cells->separator);
        if (index < KILN_MOST_CELLS)
            cells->texts[index] = text;
        else if (*text)
            return false;
        if (*text)
            cells->count = index + 1;
    }
    return true;
}

/* Whether the comma could as well stand between thousands. */
static bool may_group_digits(const char *number, const char *comma)
{
    number += *number == '-' || *number == '+';
    return *number != '0' && comma > number && comma - number <= 3 &&
           strspn(comma + 1, "0123456789") == 3 && comma[4] == '\0';
}

kiln_cell_kind kiln_cell_read(const char *text, double *value)
{
    if (!*text)
        return KILN_CELL_EMPTY;
    const bool typeset_minus = strncmp(text, "\xe2\x88\x92", 3) == 0;
    text += typeset_minus ? 2 : 0;
    const size_t length = strlen(text);
    if (length >= LONGEST_NUMBER)
        return KILN_CELL_TEXT;
    char number[LONGEST_NUMBER], *cursor = number;
    memcpy(number, text, length + 1);
    if (typeset_minus)
        number[0] = '-';
    char *comma = strchr(number, ',');
    if (comma)
        *comma = '.';
    if (!kiln_take_number(&cursor, value) || *cursor)
        return KILN_CELL_TEXT;
    if (comma)
        return may_group_digits(number, comma) ? KILN_CELL_DOUBTFUL : KILN_CELL_COMMA;
    return strchr(number, '.') ? KILN_CELL_POINT : KILN_CELL_WHOLE;
}
