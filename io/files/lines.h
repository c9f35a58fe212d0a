/* Reads a text file line by line, with any line ends, in memory that follows the longest line. */
#pragma once

#include "io/files/input.h"

#define KILN_MAX_LINE_BYTES ((size_t)32 << 20)

typedef struct {
    kiln_context *ctx;
    const char *path;
    char *text;      /* the current line, less indentation and line end; the caller may change it */
    size_t number;   /* of the current line, from 1 */
    size_t tabs;     /* in its indentation */
    bool terminated; /* false for a last line with no line end */
    bool keeps_backslashes; /* set after opening, for a format in which they join no lines */

    FILE *file;
    size_t size, unread, lines_passed;
    char *buffer;
    size_t next, filled;
} kiln_lines;

/* `path` must outlive the reader. Close it after failure too. */
bool kiln_lines_open(kiln_context *ctx, const char *path, size_t limit, kiln_lines *lines);
void kiln_lines_close(kiln_lines *lines);
void kiln_lines_rewind(kiln_lines *lines);

/* Moves to the next line that is not empty, joining lines that end in a backslash, and reports
 * progress. Returns false at the end and on failure: kiln_lines_ended tells which. */
bool kiln_lines_next(kiln_lines *lines);

static inline bool kiln_lines_ended(const kiln_lines *lines)
{
    return lines->ctx->status == KILN_OK;
}

/* Fails with an input error at the current line, and returns false. */
#define kiln_lines_fail(...) (kiln_lines_record_failure(__VA_ARGS__), false)
void kiln_lines_record_failure(const kiln_lines *lines, const char *format, ...) KILN_PRINTF(2);
