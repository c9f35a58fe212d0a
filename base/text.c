#include "kiln/text.h"

#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

static bool is_printable(utf8proc_int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    const bool sets_direction =
        (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_ZL &&
           category != UTF8PROC_CATEGORY_ZP && !sets_direction;
}

void kiln_text_printable(const char *raw, char *text, size_t size)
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
