#include "cli/spelling.h"

#include "kiln/kiln.h"

#include <stdint.h>

cli_guess cli_guess_for(const char *typed)
{
    return (cli_guess){.typed = typed, .distance = SIZE_MAX};
}

void cli_guess_try(cli_guess *guess, const char *word)
{
    const size_t distance = kiln_text_distance(guess->typed, word);
    if (distance < guess->distance) {
        guess->distance = distance;
        guess->best = word;
    }
}
