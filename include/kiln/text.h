/* Names and paths are the user's own bytes. This makes them safe to show. */
#pragma once

#include <stddef.h>

/* Copies `raw` as one line of valid UTF-8, cut to fit `size` bytes. Bytes that are not UTF-8,
 * control codes and direction overrides become U+FFFD, so the result cannot steer a terminal or
 * end a line of a file. */
void kiln_text_printable(const char *raw, char *text, size_t size);

/* The number of slips by which `typed` could be a misspelling of `word`; SIZE_MAX if too many. */
size_t kiln_text_distance(const char *typed, const char *word);
