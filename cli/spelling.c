#include "cli/spelling.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 32 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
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

cli_guess cli_guess_for(const char *typed)
{
    return (cli_guess){.typed = typed, .distance = 2 + strlen(typed) / 3};
}

void cli_guess_try(cli_guess *guess, const char *word)
{
    const int is_part = strlen(guess->typed) >= 3 && strstr(word, guess->typed);
    const size_t distance = is_part ? 1 : edit_distance(guess->typed, word);
    if (distance < guess->distance) {
        guess->distance = distance;
        guess->best = word;
    }
}
