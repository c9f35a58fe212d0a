/* Reading back what a test has had written. */
#pragma once

#include "tests/support/workspace.h"

#include <cJSON.h>

/* The file's bytes with a NUL after them, for the caller to free. `size` may be NULL. */
char *workspace_read(workspace *space, const char *name, size_t *size);
void assert_file_holds(workspace *space, const char *name, const char *text);
void assert_same_file(workspace *space, const char *name, const char *other);
bool file_contains(workspace *space, const char *name, const char *words);

/* The JSON at the start of a viewer's payload, for the caller to delete. */
cJSON *read_page_header(workspace *space, const char *name);

/* Hidden ones too. */
size_t workspace_count_files(const workspace *space);

void assert_contains(const char *text, const char *words);

/* The item at a path such as "meshes/%d/name", or NULL. */
cJSON *json_at(const cJSON *root, const char *format, ...) KILN_PRINTF(2);
#define json_number(...) cJSON_GetNumberValue(json_at(__VA_ARGS__))
#define json_text(...) cJSON_GetStringValue(json_at(__VA_ARGS__))
