/* Building JSON with cJSON, without a check at every step: a failed allocation is remembered, and
 * reported when the text is made. */
#pragma once

#include "base/context.h"

#include <cJSON.h>

typedef struct {
    cJSON *root;
    bool failed;
} kiln_json;

/* Each adds to the object `parent` under `key`, which must be a literal, or to the array `parent`
 * if `key` is NULL. A NULL parent, left by an earlier failure, is harmless. */
cJSON *kiln_json_object(kiln_json *json, cJSON *parent, const char *key);
void kiln_json_true(kiln_json *json, cJSON *parent, const char *key);
void kiln_json_number(kiln_json *json, cJSON *parent, const char *key, double value);
void kiln_json_numbers(kiln_json *json, cJSON *parent, const char *key, const double *values,
                       int count);
/* The text is made printable, so it may be the user's own bytes. */
void kiln_json_text(kiln_json *json, cJSON *parent, const char *key, const char *raw);

/* The array under `key`, which is made on first use. */
cJSON *kiln_json_array(kiln_json *json, cJSON *parent, const char *key);

/* Compact text, for the caller to free with cJSON_free. */
char *kiln_json_print(kiln_context *ctx, const kiln_json *json);
