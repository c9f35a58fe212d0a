#include "io/files/path.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

const char *kiln_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool kiln_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strlen(dot) != strlen(extension))
        return false;
    /* This also runs in the host's locale, where strcasecmp may not take I for i. */
    while (*dot && (*dot >= 'A' && *dot <= 'Z' ? *dot - 'A' + 'a' : *dot) == *extension)
        dot++, extension++;
    return !*dot;
}

char *kiln_path_with_ending(kiln_context *ctx, const char *path, const char *ending)
{
    const size_t stem = (size_t)(strrchr(path, '.') - path), size = stem + strlen(ending) + 1;
    char *changed;
    if (KILN_NEW(ctx, changed, size))
        snprintf(changed, size, "%.*s%s", (int)stem, path, ending);
    return changed;
}
