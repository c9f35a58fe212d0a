#include "io/files/words.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 40, EXACT_DIGITS = 15, KEPT_DIGITS = 40, HUGE_EXPONENT = 99999999 };

bool kiln_take_word(char **cursor, const char *word)
{
    char *text = kiln_skip_blanks(*cursor);
    for (; *word; word++, text++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *word)
            return false;
    if (!kiln_ends_word(*text))
        return false;
    *cursor = text;
    return true;
}

/* A number as digits * 10^exponent. */
typedef struct {
    char digits[KEPT_DIGITS + 24]; /* with room to append the exponent */
    int count;
    uint64_t integer; /* the digits' value, if there are few */
    long exponent;
} decimal;

static char *read_digits(char *text, bool after_point, decimal *number)
{
    uint64_t integer = number->integer;
    int count = number->count;
    long exponent = number->exponent;
    for (; kiln_is_digit(*text); text++) {
        if (count == KEPT_DIGITS) {
            exponent += !after_point;
            continue;
        }
        integer = 10 * integer + (uint64_t)(*text - '0');
        number->digits[count] = *text;
        count += count > 0 || *text != '0';
        exponent -= after_point;
    }
    number->integer = integer;
    number->count = count;
    number->exponent = exponent;
    return text;
}

static char *read_exponent(char *text, decimal *number)
{
    if (*text != 'e' && *text != 'E')
        return text;
    char *digit = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!kiln_is_digit(*digit))
        return text;
    long exponent = 0;
    for (; kiln_is_digit(*digit); digit++)
        if (exponent < HUGE_EXPONENT)
            exponent = 10 * exponent + (*digit - '0');
    number->exponent += text[1] == '-' ? -exponent : exponent;
    return digit;
}

/* With both factors exact in a double, one operation rounds correctly (Clinger, 1990). The rest
 * go to strtod, spelled without the decimal point on which locales differ. */
static double value_of(decimal *number)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (number->count == 0)
        return 0;
    if (number->count <= EXACT_DIGITS && labs(number->exponent) <= 22)
        return number->exponent < 0 ? (double)number->integer / powers[-number->exponent]
                                    : (double)number->integer * powers[number->exponent];
    snprintf(number->digits + number->count, sizeof number->digits - KEPT_DIGITS, "e%ld",
             number->exponent);
    return strtod(number->digits, NULL);
}

bool kiln_take_number(char **cursor, double *value)
{
    char *text = kiln_skip_blanks(*cursor);
    const bool negative = *text == '-';
    text += negative || *text == '+';
    if (!kiln_is_digit(text[*text == '.']))
        return false;
    decimal number = {0};
    text = read_digits(text, false, &number);
    if (text[0] == '.' && text[1] == '#')
        return false; /* Microsoft's "1.#INF" and "-1.#IND" are not 1 and a comment */
    if (*text == '.')
        text = read_digits(text + 1, true, &number);
    text = read_exponent(text, &number);
    const double magnitude = value_of(&number);
    if (!kiln_ends_word(*text) || !isfinite(magnitude))
        return false;
    *value = negative ? -magnitude : magnitude;
    *cursor = text;
    return true;
}

char *kiln_take_name(char **cursor)
{
    char *name = kiln_skip_blanks(*cursor), *end = name;
    while (*end &&
           !(*end == '#' && (end == name || kiln_is_blank(end[-1])) && kiln_ends_word(end[1])))
        end++;
    while (end > name && kiln_is_blank(end[-1]))
        end--;
    if (end > name && *name == '"' && strchr(name + 1, '"') == end - 1) {
        name++;
        end--;
    }
    *end = '\0';
    *cursor = end;
    return name;
}

int kiln_quoted_length(const char *text)
{
    int length = 0;
    while (length < QUOTED_BYTES && text[length] && !kiln_is_blank(text[length]))
        length++;
    return length;
}

void kiln_explain_number(char *text, char cause[KILN_CAUSE_SIZE])
{
    text = kiln_skip_blanks(text);
    const int length = kiln_quoted_length(text);
    if (kiln_is_end(*text))
        snprintf(cause, KILN_CAUSE_SIZE, "a number is missing; the line may be cut short");
    else if (memchr(text, ',', (size_t)length))
        snprintf(cause, KILN_CAUSE_SIZE,
                 "\"%.*s\" has a decimal comma; write numbers with a point, and blanks between",
                 length, text);
    else
        snprintf(cause, KILN_CAUSE_SIZE, "\"%.*s\" is not a finite number such as -1.5 or 2e3",
                 length, text);
}
