/* Packing the little-endian records of binary formats. */
#pragma once

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they are held");

/* Returns the end of what it wrote. */
static inline uint8_t *kiln_put(uint8_t *at, const void *value, size_t size)
{
    memcpy(at, value, size);
    return at + size;
}
