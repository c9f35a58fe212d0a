/* A finished document, taken apart into its buffer views for the steps of compress.c. */
#pragma once

#include "io/files/input.h"
#include "io/files/json.h"

typedef struct {
    cJSON *json;
    uint8_t *bytes; /* in the document's buffer, or `own` */
    size_t size;
    uint8_t *own;
    uint32_t users;     /* accessors and images */
    size_t stride;      /* of the elements to pack; 0 if the view is copied as it is */
    bool has_triangles; /* its elements are their indices */
    const char *filter; /* that a reader applies after unpacking; may be NULL */
} kiln_packed_view;

typedef struct {
    cJSON *json;
    kiln_packed_view *view; /* NULL unless the accessor is all that the view holds */
    size_t count;
    int components, type;
    uint32_t users; /* primitives */
} kiln_packed_accessor;

typedef struct {
    kiln_context *ctx;
    kiln_json *json;
    size_t view_count, accessor_count;
    kiln_packed_view *views;
    kiln_packed_accessor *accessors;
} kiln_packing;

static inline cJSON *kiln_packing_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* A whole number below `limit`, or else `limit`. */
static inline size_t kiln_packing_whole(const cJSON *item, size_t limit)
{
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble < (double)limit
               ? (size_t)item->valuedouble
               : limit;
}

/* Fails if a view lies outside `buffer`. Free the packing after failure too. */
bool kiln_packing_open(kiln_json *json, kiln_bytes buffer, kiln_packing *packing);
void kiln_packing_free(kiln_packing *packing);

/* Takes over `bytes`. */
void kiln_packing_replace(kiln_packed_view *view, void *bytes, size_t size);

/* Gives `owner` an empty extension, unless that is NULL, and lists it as required. */
cJSON *kiln_packing_require(kiln_packing *packing, cJSON *owner, const char *name);

/* The steps. */
bool kiln_packing_quantise(kiln_packing *packing, double position_step);
bool kiln_packing_shrink_images(kiln_packing *packing);
