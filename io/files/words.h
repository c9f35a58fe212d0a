/* The words and numbers of a line of text, read the same way in every locale. A function that
 * takes a `cursor` moves it past what it has read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Control codes count as blanks, among them the Ctrl-Z that ends a DOS file. */
static inline bool kiln_is_blank(char c)
{
    return c != '\0' && (unsigned char)c <= ' ';
}

static inline bool kiln_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Whether nothing but a comment follows. */
static inline bool kiln_is_end(char c)
{
    return c == '\0' || c == '#';
}

static inline bool kiln_ends_word(char c)
{
    return kiln_is_end(c) || kiln_is_blank(c);
}

static inline char *kiln_skip_blanks(char *text)
{
    while (kiln_is_blank(*text))
        text++;
    return text;
}

/* Takes the next word if it is `word`, which is in lower case, in either case. */
bool kiln_take_word(char **cursor, const char *word);

/* Takes the next word if it is a finite decimal number, correctly rounded. */
bool kiln_take_number(char **cursor, double *value);

/* The rest of the line as one name, which may hold blanks and `#`, as in "Material #25". Only a
 * `#` between blanks starts a comment here. Quotes around the whole name are dropped. */
char *kiln_take_name(char **cursor);

/* How much of the word at `text` a message should quote. */
int kiln_quoted_length(const char *text);

enum { KILN_CAUSE_SIZE = 160 };

/* Says why kiln_take_number refused the word at `text`. */
void kiln_explain_number(char *text, char cause[KILN_CAUSE_SIZE]);
