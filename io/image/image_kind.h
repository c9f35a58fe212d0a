/* Tells image files apart by their first bytes, since their names often mislead. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    KILN_IMAGE_OTHER, /* TGA has no signature */
    KILN_IMAGE_PNG,
    KILN_IMAGE_JPEG,
    KILN_IMAGE_BMP,
    KILN_IMAGE_WEBP,
    KILN_IMAGE_EXR,
    KILN_IMAGE_RGBE,
    KILN_IMAGE_UNSUPPORTED,
} kiln_image_kind;

/* *problem says why a file of that form is no texture, or is NULL. */
kiln_image_kind kiln_image_kind_of(const uint8_t *file, size_t size, const char **problem);
