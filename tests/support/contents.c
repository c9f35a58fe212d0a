#include "tests/support/contents.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

char *workspace_read(workspace *space, const char *name, size_t *size)
{
    FILE *file = fopen(workspace_path(space, name), "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    const size_t length = (size_t)ftell(file);
    rewind(file);
    char *bytes = calloc(length + 1, 1);
    assert_int_equal(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

void assert_file_holds(workspace *space, const char *name, const char *text)
{
    char *found = workspace_read(space, name, NULL);
    assert_string_equal(found, text);
    free(found);
}

size_t workspace_count_files(const workspace *space)
{
    DIR *folder = opendir(space->folder);
    size_t count = 0;
    while (folder && readdir(folder))
        count++;
    assert_true(folder && closedir(folder) == 0);
    return count - 2;
}

void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" is not in: %.2000s", words, text);
}

cJSON *json_at(const cJSON *root, const char *format, ...)
{
    char path[256], *rest;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    cJSON *item = (cJSON *)root;
    for (char *step = strtok_r(path, "/", &rest); step; step = strtok_r(NULL, "/", &rest))
        item = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(item, step);
    return item;
}

cJSON *read_page_header(workspace *space, const char *name)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static uint8_t packed[1 << 18], plain[1 << 20];
    char *page = workspace_read(space, name, NULL);
    size_t size = 0;
    uint32_t bits = 0, held = 0;
    for (const char *at = strchr(strstr(page, "id=\"payload\""), '>') + 1; !strchr("=<", *at);
         at++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, *at) - digits);
        held += 6;
        if (held >= 8)
            packed[size++] = (uint8_t)(bits >> (held -= 8));
    }
    free(page);
    uLongf plain_size = sizeof plain;
    assert_int_equal(uncompress(plain, &plain_size, packed, size), Z_OK);
    return cJSON_ParseWithLength((const char *)plain, plain_size);
}

bool file_contains(workspace *space, const char *name, const char *words)
{
    size_t size;
    char *bytes = workspace_read(space, name, &size);
    bool is_there = false;
    for (const char *at = bytes; at < bytes + size && !is_there; at += strlen(at) + 1)
        is_there = strstr(at, words) != NULL;
    free(bytes);
    return is_there;
}

void assert_same_file(workspace *space, const char *name, const char *other)
{
    size_t sizes[2];
    char *first = workspace_read(space, name, &sizes[0]);
    char *second = workspace_read(space, other, &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(first, second, sizes[0]);
    free(second);
    free(first);
}
