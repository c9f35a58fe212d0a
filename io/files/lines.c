#include "io/files/lines.h"

#include "base/memory.h"
#include "io/files/words.h"

#include <stdarg.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 18 };

bool kiln_lines_open(kiln_context *ctx, const char *path, size_t limit, kiln_lines *lines)
{
    *lines = (kiln_lines){.ctx = ctx, .path = path};
    lines->file = kiln_input_open(ctx, path, limit, &lines->size);
    if (!lines->file || !KILN_RESERVE(ctx, lines->buffer, 1))
        return false;
    kiln_lines_rewind(lines);
    return true;
}

void kiln_lines_close(kiln_lines *lines)
{
    if (lines->file)
        fclose(lines->file);
    kiln_free(lines->buffer);
    *lines = (kiln_lines){0};
}

void kiln_lines_rewind(kiln_lines *lines)
{
    rewind(lines->file);
    lines->unread = lines->size;
    lines->number = lines->lines_passed = lines->next = lines->filled = 0;
    lines->buffer[0] = '\0';
}

void kiln_lines_record_failure(const kiln_lines *lines, const char *format, ...)
{
    char cause[KILN_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    kiln_record_failure(lines->ctx, KILN_ERR_INPUT, "%s:%zu: %s", lines->path, lines->number,
                        cause);
}

/* Drops the lines already passed, and appends a chunk of the file. */
static bool refill(kiln_lines *lines)
{
    const size_t count = lines->unread < CHUNK_BYTES ? lines->unread : CHUNK_BYTES;
    lines->filled -= lines->next;
    if (lines->next > 0)
        memmove(lines->buffer, lines->buffer + lines->next, lines->filled);
    lines->next = 0;
    if (!KILN_RESERVE(lines->ctx, lines->buffer, lines->filled + count + 1) ||
        !kiln_input_take(lines->ctx, lines->file, lines->path, lines->buffer + lines->filled,
                         count))
        return false;
    lines->filled += count;
    lines->unread -= count;
    lines->buffer[lines->filled] = '\0';
    return kiln_progress(lines->ctx, 1 - (double)lines->unread / (double)lines->size);
}

/* Advances `length`, which counts from the line's start, to the next line end or the file's end. */
static bool find_line_end(kiln_lines *lines, size_t *length)
{
    for (;;) {
        char *start = lines->buffer + lines->next;
        *length += strcspn(start + *length, "\r\n");
        if (*length > KILN_MAX_LINE_BYTES)
            return kiln_lines_fail(lines, "the line is too long; the limit is %zu MiB",
                                   KILN_MAX_LINE_BYTES >> 20);
        /* The byte after a line end must be in view, to tell CR LF from CR. */
        if (lines->next + *length + 1 >= lines->filled) {
            if (lines->unread == 0)
                return true;
            if (!refill(lines))
                return false;
        } else if (start[*length] != '\0') {
            return true;
        } else if (start[*length + 1] == '\r' || start[*length + 1] == '\n') {
            start[*length] = ' '; /* ZBrush writes the NUL that ends its text */
        } else {
            return kiln_lines_fail(lines, "a zero byte, as in UTF-16 text, a binary format or a "
                                          "damaged file; save it as plain UTF-8 text");
        }
    }
}

/* Passes over blanks, byte-order marks and no-break spaces. */
static char *skip_indentation(char *text)
{
    for (;;) {
        text = kiln_skip_blanks(text);
        if (text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf')
            text += 3;
        else if (text[0] == '\xc2' && text[1] == '\xa0')
            text += 2;
        else
            return text;
    }
}

/* The backslash that continues text[from, length) on the next line, if any. One that ends a
 * comment or a word is part of a Windows path. */
static char *continuation(char *text, size_t from, size_t length)
{
    while (length > from && kiln_is_blank(text[length - 1]))
        length--;
    if (length == from || text[length - 1] != '\\' || memchr(text + from, '#', length - from))
        return NULL;
    const bool ends_word =
        length > 1 && !kiln_is_blank(text[length - 2]) && !kiln_is_digit(text[length - 2]);
    return ends_word ? NULL : text + length - 1;
}

static bool read_line(kiln_lines *lines)
{
    lines->number = lines->lines_passed + 1;
    for (size_t from = 0;;) {
        size_t length = from;
        if (!find_line_end(lines, &length))
            return false;
        char *text = lines->buffer + lines->next, *end = text + length;
        const size_t end_bytes = end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0';
        char *backslash = lines->keeps_backslashes ? NULL : continuation(text, from, length);
        lines->lines_passed++;
        from = length + end_bytes;
        if (backslash)
            memset(backslash, ' ', (size_t)(text + from - backslash));
        if (backslash && end_bytes > 0)
            continue;
        *end = '\0';
        lines->terminated = end_bytes > 0;
        lines->next = lines->terminated ? lines->next + from : lines->filled;
        lines->text = skip_indentation(text);
        for (lines->tabs = 0; text < lines->text; text++)
            lines->tabs += *text == '\t';
        return true;
    }
}

bool kiln_lines_next(kiln_lines *lines)
{
    while ((lines->next < lines->filled || lines->unread > 0) && read_line(lines))
        if (*lines->text)
            return true;
    return false;
}
