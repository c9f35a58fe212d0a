/* The members of an asset's objects, by type. A member that is missing or null gives the default,
 * and so does a NULL object. One of the wrong type or range fails the call and gives the default
 * too, so a run of these needs only one kiln_asset_ok at its end. */
#pragma once

#include "io/gltf/read/asset.h"

/* Of any type. */
const cJSON *kiln_gltf_member(const cJSON *object, const char *key);

/* Fails unless the member is there. Returns kiln_asset_ok. */
bool kiln_gltf_needs(const kiln_asset *asset, const cJSON *object, const char *key);

const cJSON *kiln_gltf_object(const kiln_asset *asset, const cJSON *object, const char *key);
const cJSON *kiln_gltf_array(const kiln_asset *asset, const cJSON *object, const char *key);
const cJSON *kiln_gltf_extension_of(const kiln_asset *asset, const cJSON *object, const char *name);
bool kiln_gltf_flag(const kiln_asset *asset, const cJSON *object, const char *key);
const char *kiln_gltf_text(const kiln_asset *asset, const cJSON *object, const char *key);

/* The place of the text among `choices`, which end in NULL. The default is the first. */
int kiln_gltf_choice(const kiln_asset *asset, const cJSON *object, const char *key,
                     const char *const *choices);

/* NULL unless the object has a name that is not empty. A name of another type is no fault. */
const char *kiln_gltf_name(const cJSON *object);

/* Numbers lie within KILN_MAX_COORDINATE of zero. The second reads an item of an array. */
double kiln_gltf_number(const kiln_asset *asset, const cJSON *object, const char *key,
                        double otherwise);
double kiln_gltf_number_of(const kiln_asset *asset, const cJSON *item, double otherwise);

/* An array of exactly `count`. The defaults are in `values` already. */
void kiln_gltf_numbers(const kiln_asset *asset, const cJSON *object, const char *key,
                       double *values, int count);

/* A whole number from 0 to `most`. */
size_t kiln_gltf_whole(const kiln_asset *asset, const cJSON *object, const char *key,
                       size_t otherwise, size_t most);

/* An index into one of the lists; the default is KILN_NONE. The second reads an item of an array.
 */
uint32_t kiln_gltf_index(const kiln_asset *asset, const cJSON *object, const char *key,
                         kiln_asset_list list);
uint32_t kiln_gltf_index_of(const kiln_asset *asset, const cJSON *item, kiln_asset_list list);

/* The object that such an index refers to, or NULL. */
const cJSON *kiln_gltf_referent(const kiln_asset *asset, const cJSON *object, const char *key,
                                kiln_asset_list list);
