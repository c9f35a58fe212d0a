#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xfffd, LONGEST_WORD = 32 };

static bool is_printable(utf8proc_int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    const bool sets_direction =
        (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_ZL &&
           category != UTF8PROC_CATEGORY_ZP && !sets_direction;
}

void kiln_make_printable(const char *raw, char *text, size_t size)
{
    size_t length = 0;
    while (*raw) {
        utf8proc_int32_t code;
        const utf8proc_ssize_t taken = utf8proc_iterate((const utf8proc_uint8_t *)raw,
                                                        (utf8proc_ssize_t)strnlen(raw, 4), &code);
        raw += taken > 0 ? taken : 1;
        utf8proc_uint8_t bytes[4];
        const size_t count = (size_t)utf8proc_encode_char(
            taken > 0 && is_printable(code) ? code : REPLACEMENT_CHARACTER, bytes);
        if (length + count >= size)
            break;
        memcpy(text + length, bytes, count);
        length += count;
    }
    text[length] = '\0';
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The Damerau-Levenshtein distance: the fewest insertions, deletions, changes and swaps of
 * neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t change = tolower((unsigned char)a[i - 1]) != b[j - 1];
            cost[i][j] =
                least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

size_t kiln_spelling_distance(const char *typed, const char *word)
{
    const size_t length = strnlen(typed, LONGEST_WORD);
    const size_t distance = length >= 3 && strstr(word, typed) ? 1 : edit_distance(typed, word);
    return distance < 2 + length / 3 ? distance : SIZE_MAX;
}
