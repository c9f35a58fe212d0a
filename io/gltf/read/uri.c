#include "io/gltf/read/uri.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

/* RFC 3986. Exporters leave names unescaped too, so a % that starts no escape stands for itself.
 * Returns the length. */
static size_t decode_percents(const char *text, uint8_t *bytes)
{
    size_t length = 0;
    for (; *text; text++) {
        const bool is_escape =
            text[0] == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2]);
        bytes[length++] =
            (uint8_t)(is_escape ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text);
        text += is_escape ? 2 : 0;
    }
    return length;
}

/* RFC 4648, in place. Padding and line breaks are skipped. */
static bool decode_base64(kiln_bytes *bytes)
{
    enum { SKIPPED = 64, FOREIGN };
    static const char alphabet[] = LETTERS DIGITS "+/";
    uint8_t values[256];
    memset(values, FOREIGN, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)alphabet[i]] = i;
    values['='] = values['\n'] = values['\r'] = values[' '] = SKIPPED;
    size_t length = 0;
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < bytes->size; i++) {
        const uint8_t value = values[bytes->data[i]];
        if (value == FOREIGN)
            return false;
        if (value == SKIPPED)
            continue;
        bits = bits << 6 | value;
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes->data[length++] = (uint8_t)(bits >> held);
        }
    }
    bytes->size = length;
    return true;
}

/* RFC 2397: data:[TYPE][;base64],DATA */
static bool read_data(kiln_context *ctx, const char *uri, kiln_gltf_resource *resource)
{
    const char *comma = strchr(uri, ',');
    kiln_bytes bytes = {0};
    if (comma) {
        if (!KILN_NEW(ctx, bytes.data, strlen(comma)))
            return false;
        bytes.size = decode_percents(comma + 1, bytes.data);
    }
    const bool is_base64 = comma && comma - uri > 7 && strncasecmp(comma - 7, ";base64", 7) == 0;
    if (comma && (!is_base64 || decode_base64(&bytes))) {
        resource->bytes = bytes;
        return true;
    }
    kiln_free(bytes.data);
    snprintf(resource->problem, sizeof resource->problem, "the data URI is malformed");
    return true;
}

static bool read_file(kiln_gltf_origin *origin, const char *name, size_t limit,
                      kiln_gltf_resource *resource)
{
    kiln_context *ctx = origin->asset->ctx;
    const char *own = origin->asset->path;
    char outside[KILN_PATH_SIZE] = "", *path = resource->path;
    const kiln_confinement confinement = {{own}, origin->options};
    if (!kiln_find_image(ctx, &origin->finder, &confinement, own, name, path, outside))
        return false;
    if (*outside && *path)
        kiln_report(ctx, KILN_NOTE_WARNING, "outside-texture",
                    "%s: %s " KILN_LIES_OUTSIDE "; %s is used", own, outside, path);
    resource->lies_outside = *outside && !*path;
    const char *problem =
        *path ? kiln_input_problem(path, limit) : kiln_finder_problem(&origin->finder, name);
    if (resource->lies_outside)
        snprintf(resource->problem, sizeof resource->problem, "%.800s " KILN_LIES_OUTSIDE, outside);
    else if (problem)
        snprintf(resource->problem, sizeof resource->problem, "cannot read \"%.500s\": %s", name,
                 problem);
    return problem || (kiln_name_set_add(ctx, &origin->files, path, &(uint32_t){0}) &&
                       kiln_input_read(ctx, path, limit, &resource->bytes));
}

/* A single letter before the colon is a drive of Windows. */
static bool has_scheme(const char *uri)
{
    const size_t length = strspn(uri, LETTERS DIGITS "+-.");
    return length > 1 && uri[length] == ':';
}

bool kiln_gltf_uri_read(kiln_gltf_origin *origin, const char *uri, size_t limit,
                        kiln_gltf_resource *resource)
{
    *resource = (kiln_gltf_resource){0};
    if (strncasecmp(uri, "data:", 5) == 0)
        return read_data(origin->asset->ctx, uri, resource);
    char name[KILN_PATH_SIZE] = "";
    const char *problem = NULL;
    if (has_scheme(uri))
        problem =
            "is a URL, and Kiln fetches nothing; put the file beside the model, and name it so";
    else if (strlen(uri) >= sizeof name || decode_percents(uri, (uint8_t *)name) != strlen(name))
        problem = "cannot be the name of a file";
    if (!problem)
        return read_file(origin, name, limit, resource);
    snprintf(resource->problem, sizeof resource->problem, "\"%.200s\" %s", uri, problem);
    return true;
}
