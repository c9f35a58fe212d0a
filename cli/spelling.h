/* Finding the word that was meant. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; /* NULL until a word comes near enough */
    size_t distance;
} cli_guess;

cli_guess cli_guess_for(const char *typed);
void cli_guess_try(cli_guess *guess, const char *word);
