#include "io/files/path.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *kiln_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool kiln_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

char *kiln_path_with_ending(kiln_context *ctx, const char *path, const char *ending)
{
    const size_t stem = (size_t)(strrchr(path, '.') - path), size = stem + strlen(ending) + 1;
    char *changed;
    if (KILN_NEW(ctx, changed, size))
        snprintf(changed, size, "%.*s%s", (int)stem, path, ending);
    return changed;
}
