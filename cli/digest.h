/* A checksum by which processes find out whether they hold the same things. It starts at 0. */
#pragma once

#include <stdint.h>

/* NULL counts as an empty text. */
uint64_t cli_digest_text(uint64_t digest, const char *text);

/* Of the file's bytes. A pipe, which can be read only once, counts as empty. */
uint64_t cli_digest_file(uint64_t digest, const char *path);
