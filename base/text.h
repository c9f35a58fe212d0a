/* The work of kiln_text_printable and kiln_text_distance, which kiln/text.h describes. */
#pragma once

#include <stddef.h>

void kiln_make_printable(const char *raw, char *text, size_t size);
size_t kiln_spelling_distance(const char *typed, const char *word);
