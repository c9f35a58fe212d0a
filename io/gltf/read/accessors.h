/* Accessors: typed arrays in buffer views. They are read in place, one element at a time, so that
 * primitives which share a large one cost only the elements that they use. */
#pragma once

#include "io/gltf/constants.h"
#include "io/gltf/read/buffers.h"

#include <string.h>

/* A set of the widths that an element may have. */
enum {
    KILN_SCALAR = 1 << 1,
    KILN_VEC2 = 1 << 2,
    KILN_VEC3 = 1 << 3,
    KILN_VEC4 = 1 << 4,
    KILN_MAT4 = 1 << 16,
};

typedef struct {
    const cJSON *json; /* for messages; NULL if there is no accessor */
    const uint8_t *data;
    size_t count, stride;
    int type, width; /* of a component; components in an element */
    bool is_normalized;
} kiln_accessor;

/* In bytes, without padding. */
size_t kiln_accessor_element_size(const kiln_accessor *accessor);

/* The count of the accessor that the member `key` of `owner` refers to, with nothing read; or 0. */
size_t kiln_accessor_count(const kiln_asset *asset, const cJSON *owner, const char *key);

/* Opens that accessor, if there is one. It must have one of the `widths`, and `least` elements. */
bool kiln_accessor_open(kiln_gltf_store *store, const cJSON *owner, const char *key, int widths,
                        size_t least, kiln_accessor *accessor);

/* Refuses one whose components are not unsigned integers. */
bool kiln_accessor_check_indices(const kiln_asset *asset, const kiln_accessor *accessor);

/* One component of such an accessor. */
static inline uint32_t kiln_accessor_index(const kiln_accessor *accessor, size_t element,
                                           size_t component)
{
    const uint8_t *at = accessor->data + element * accessor->stride;
    if (accessor->type == KILN_GL_UNSIGNED_BYTE)
        return at[component];
    if (accessor->type == KILN_GL_UNSIGNED_SHORT) {
        uint16_t narrow;
        memcpy(&narrow, at + sizeof narrow * component, sizeof narrow);
        return narrow;
    }
    uint32_t wide;
    memcpy(&wide, at + sizeof wide * component, sizeof wide);
    return wide;
}

/* Fills accessor->width values, and returns whether they are all finite. */
bool kiln_accessor_read(const kiln_accessor *accessor, size_t element, double *values);
