#include "kiln/text.h"

#include "base/text.h"

void kiln_text_printable(const char *raw, char *text, size_t size)
{
    kiln_make_printable(raw, text, size);
}

size_t kiln_text_distance(const char *typed, const char *word)
{
    return kiln_spelling_distance(typed, word);
}
