#include "tests/support/contents.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
