/* Packs a mesh with Draco's own encoder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The unit square in the plane z = 0. Attribute 0 has its positions, and 1 has colours in bytes:
 * (255 x, 255 y, 51). Returns the size, or 0 if `room` is too little. */
size_t draco_pack_square(bool is_sequential, uint8_t *bytes, size_t room);

#ifdef __cplusplus
}
#endif
