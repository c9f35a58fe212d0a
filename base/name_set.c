#include "base/name_set.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

void kiln_name_set_free(kiln_name_set *names)
{
    size_t count;
    char **texts = kiln_name_set_release(names, &count);
    for (size_t i = 0; i < count; i++)
        kiln_free(texts[i]);
    kiln_free(texts);
}

char **kiln_name_set_release(kiln_name_set *names, size_t *count)
{
    char **texts = names->texts;
    *count = names->count;
    kiln_free(names->numbers.slots);
    kiln_free(names->values);
    *names = (kiln_name_set){0};
    return texts;
}

/* The slot that holds the number of `text`, or where it belongs. The key is FNV-1a. */
static uint32_t *slot_of(const kiln_name_set *names, const char *text)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (const char *c = text; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3u;
    uint32_t *slot = kiln_hash_first(&names->numbers, hash);
    while (*slot != KILN_NONE && strcmp(names->texts[*slot], text) != 0)
        slot = kiln_hash_next(&names->numbers, slot);
    return slot;
}

uint32_t kiln_name_set_find(const kiln_name_set *names, const char *text)
{
    return names->count ? *slot_of(names, text) : KILN_NONE;
}

bool kiln_name_set_add(kiln_context *ctx, kiln_name_set *names, const char *text, uint32_t *number)
{
    if (2 * names->count >= names->numbers.size) {
        if (!kiln_hash_table_reset(ctx, &names->numbers, names->count + 1))
            return false;
        for (uint32_t i = 0; i < names->count; i++)
            *slot_of(names, names->texts[i]) = i;
    }
    uint32_t *slot = slot_of(names, text);
    if (*slot == KILN_NONE) {
        if (!KILN_RESERVE(ctx, names->texts, names->count + 1) ||
            !KILN_RESERVE(ctx, names->values, names->count + 1))
            return false;
        names->values[names->count] = KILN_NONE;
        names->texts[names->count] = kiln_copy_text(ctx, text);
        if (!names->texts[names->count])
            return false;
        *slot = (uint32_t)names->count++;
    }
    *number = *slot;
    return true;
}

bool kiln_name_set_add_unique(kiln_context *ctx, kiln_name_set *names, const char *wanted,
                              uint32_t *number)
{
    const uint32_t taken = kiln_name_set_find(names, wanted);
    if (taken == KILN_NONE)
        return kiln_name_set_add(ctx, names, wanted, number);
    char name[2048];
    uint32_t *suffix = &names->values[taken];
    do {
        *suffix = *suffix == KILN_NONE ? 2 : *suffix + 1;
        snprintf(name, sizeof name, "%.2000s.%u", wanted, *suffix);
    } while (kiln_name_set_find(names, name) != KILN_NONE);
    return kiln_name_set_add(ctx, names, name, number);
}

const char *kiln_name_fold(const char *name, char key[KILN_FOLDED_SIZE])
{
    enum { MOST_CODES = KILN_FOLDED_SIZE / 4 - 1 };
    utf8proc_int32_t codes[MOST_CODES];
    const utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)name, 0, codes, MOST_CODES,
                           UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD);
    if (count < 0 || count > MOST_CODES)
        return name;
    size_t length = 0;
    for (utf8proc_ssize_t i = 0; i < count; i++) {
        if (codes[i] > ' ' && codes[i] != '_' && codes[i] != 0xa0)
            length += (size_t)utf8proc_encode_char(codes[i], (utf8proc_uint8_t *)key + length);
        else if (length == 0 || key[length - 1] != ' ')
            key[length++] = ' ';
    }
    key[length] = '\0';
    return key;
}

bool kiln_name_is_utf8(const char *name)
{
    return utf8proc_decompose((const utf8proc_uint8_t *)name, 0, NULL, 0, UTF8PROC_NULLTERM) >= 0;
}
