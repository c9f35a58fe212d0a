#include "io/gltf/read/fields.h"

#include "base/name_list.h"
#include "mesh/model.h"

const cJSON *kiln_gltf_member(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(item) ? NULL : item;
}

bool kiln_gltf_needs(const kiln_asset *asset, const cJSON *object, const char *key)
{
    return kiln_gltf_member(object, key) ? kiln_asset_ok(asset)
                                         : kiln_asset_fail(asset, object, "it lacks \"%s\"", key);
}

static const cJSON *of_type(const kiln_asset *asset, const cJSON *item, int types, const char *what)
{
    if (!item || item->type & types)
        return item;
    kiln_asset_record_failure(asset, item, "it must be %s", what);
    return NULL;
}

const cJSON *kiln_gltf_object(const kiln_asset *asset, const cJSON *object, const char *key)
{
    return of_type(asset, kiln_gltf_member(object, key), cJSON_Object, "an object");
}

const cJSON *kiln_gltf_array(const kiln_asset *asset, const cJSON *object, const char *key)
{
    return of_type(asset, kiln_gltf_member(object, key), cJSON_Array, "an array");
}

const cJSON *kiln_gltf_extension_of(const kiln_asset *asset, const cJSON *object, const char *name)
{
    return kiln_gltf_object(asset, kiln_gltf_member(object, "extensions"), name);
}

bool kiln_gltf_flag(const kiln_asset *asset, const cJSON *object, const char *key)
{
    return cJSON_IsTrue(
        of_type(asset, kiln_gltf_member(object, key), cJSON_True | cJSON_False, "true or false"));
}

const char *kiln_gltf_text(const kiln_asset *asset, const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(
        of_type(asset, kiln_gltf_member(object, key), cJSON_String, "a string"));
}

int kiln_gltf_choice(const kiln_asset *asset, const cJSON *object, const char *key,
                     const char *const *choices)
{
    const char *text = kiln_gltf_text(asset, object, key);
    int place = 0;
    while (text && choices[place] && strcmp(text, choices[place]) != 0)
        place++;
    if (choices[place])
        return place;
    char list[KILN_MESSAGE_SIZE / 4] = "";
    while (*choices)
        kiln_list_name(list, sizeof list, *choices++);
    kiln_asset_record_failure(asset, kiln_gltf_member(object, key),
                              "it is \"%.100s\"; it must be one of %s", text, list);
    return 0;
}

const char *kiln_gltf_name(const cJSON *object)
{
    const char *name = cJSON_GetStringValue(kiln_gltf_member(object, "name"));
    return name && *name ? name : NULL;
}

double kiln_gltf_number_of(const kiln_asset *asset, const cJSON *item, double otherwise)
{
    item = of_type(asset, item, cJSON_Number, "a number");
    if (!item)
        return otherwise;
    if (fabs(item->valuedouble) <= KILN_MAX_COORDINATE)
        return item->valuedouble;
    kiln_asset_record_failure(asset, item, "it is %g; a number must be finite, and within %g of 0",
                              item->valuedouble, KILN_MAX_COORDINATE);
    return otherwise;
}

double kiln_gltf_number(const kiln_asset *asset, const cJSON *object, const char *key,
                        double otherwise)
{
    return kiln_gltf_number_of(asset, kiln_gltf_member(object, key), otherwise);
}

void kiln_gltf_numbers(const kiln_asset *asset, const cJSON *object, const char *key,
                       double *values, int count)
{
    const cJSON *array = kiln_gltf_array(asset, object, key), *item;
    if (array && cJSON_GetArraySize(array) != count) {
        kiln_asset_record_failure(asset, array, "it has %d numbers; it must have %d",
                                  cJSON_GetArraySize(array), count);
        return;
    }
    cJSON_ArrayForEach (item, array) {
        *values = kiln_gltf_number_of(asset, item, *values);
        values++;
    }
}

static bool is_whole(const kiln_asset *asset, const cJSON *item)
{
    if (!of_type(asset, item, cJSON_Number, "a number"))
        return false;
    const double value = item->valuedouble;
    return (value >= 0 && value == floor(value)) ||
           kiln_asset_fail(asset, item, "it is %g; it must be a whole number from 0", value);
}

size_t kiln_gltf_whole(const kiln_asset *asset, const cJSON *object, const char *key,
                       size_t otherwise, size_t most)
{
    const cJSON *item = kiln_gltf_member(object, key);
    if (!is_whole(asset, item))
        return otherwise;
    if (item->valuedouble <= (double)most)
        return (size_t)item->valuedouble;
    kiln_asset_record_failure(asset, item, "it is %.15g; the limit is %zu", item->valuedouble,
                              most);
    return otherwise;
}

uint32_t kiln_gltf_index_of(const kiln_asset *asset, const cJSON *item, kiln_asset_list list)
{
    if (!is_whole(asset, item))
        return KILN_NONE;
    if (item->valuedouble < asset->counts[list])
        return (uint32_t)item->valuedouble;
    kiln_asset_record_failure(asset, item, "it is %.15g, but the length of \"%s\" is %u",
                              item->valuedouble, kiln_asset_list_name(list), asset->counts[list]);
    return KILN_NONE;
}

uint32_t kiln_gltf_index(const kiln_asset *asset, const cJSON *object, const char *key,
                         kiln_asset_list list)
{
    return kiln_gltf_index_of(asset, kiln_gltf_member(object, key), list);
}

const cJSON *kiln_gltf_referent(const kiln_asset *asset, const cJSON *object, const char *key,
                                kiln_asset_list list)
{
    return kiln_asset_item(asset, list, kiln_gltf_index(asset, object, key, list));
}
