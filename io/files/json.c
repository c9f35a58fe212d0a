#include "io/files/json.h"

#include "base/text.h"

static cJSON *add(kiln_json *json, cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    json->failed = true;
    return NULL;
}

cJSON *kiln_json_object(kiln_json *json, cJSON *parent, const char *key)
{
    return add(json, parent, key, cJSON_CreateObject());
}

void kiln_json_true(kiln_json *json, cJSON *parent, const char *key)
{
    add(json, parent, key, cJSON_CreateTrue());
}

void kiln_json_number(kiln_json *json, cJSON *parent, const char *key, double value)
{
    add(json, parent, key, cJSON_CreateNumber(value));
}

void kiln_json_numbers(kiln_json *json, cJSON *parent, const char *key, const double *values,
                       int count)
{
    add(json, parent, key, cJSON_CreateDoubleArray(values, count));
}

void kiln_json_text(kiln_json *json, cJSON *parent, const char *key, const char *raw)
{
    char text[KILN_MESSAGE_SIZE];
    kiln_make_printable(raw, text, sizeof text);
    add(json, parent, key, cJSON_CreateString(text));
}

cJSON *kiln_json_array(kiln_json *json, cJSON *parent, const char *key)
{
    cJSON *array = cJSON_GetObjectItemCaseSensitive(parent, key);
    return array ? array : add(json, parent, key, cJSON_CreateArray());
}

char *kiln_json_print(kiln_context *ctx, const kiln_json *json)
{
    char *text = json->failed ? NULL : cJSON_PrintUnformatted(json->root);
    if (!text)
        kiln_record_failure(ctx, KILN_ERR_MEMORY, "out of memory while making JSON");
    return text;
}
