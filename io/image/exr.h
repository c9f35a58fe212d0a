/* OpenEXR files, by way of the library's C++ interface: before version 3.1.10 its C one reads no
 * DWA. Pixels are red, green and blue floats, in rows from the top. */
#pragma once

#include "io/image/panorama.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KILN_EXR_CAUSE_SIZE = 320 };

typedef enum {
    KILN_EXR_DONE,
    KILN_EXR_STOPPED, /* by a callback */
    KILN_EXR_NO_MEMORY,
    KILN_EXR_DAMAGED,
    KILN_EXR_UNSUPPORTED, /* the cause says what the file is */
} kiln_exr_status;

typedef struct {
    void *user;
    /* Returns room for the data window's pixels, or NULL. The library will take about
     * `working_bytes` besides. */
    float *(*reserve)(void *user, const kiln_panorama_header *header, double working_bytes);
    bool (*goes_on)(void *user);
    char cause[KILN_EXR_CAUSE_SIZE];
} kiln_exr_reader;

kiln_exr_status kiln_exr_read(const uint8_t *file, size_t size, kiln_exr_reader *reader);

typedef enum {
    KILN_EXR_FLOATS,
    KILN_EXR_EXACT_HALVES,   /* if they hold every value exactly, and otherwise floats */
    KILN_EXR_ROUNDED_HALVES, /* if their range suits the values, and otherwise floats */
} kiln_exr_precision;

typedef struct {
    void *user;
    /* `at` is never past the end of what has been put. */
    bool (*put)(void *user, size_t at, const void *bytes, size_t size);
    kiln_exr_precision precision;
} kiln_exr_writer;

kiln_exr_status kiln_exr_write(const float *pixels, int width, int height,
                               const kiln_exr_writer *writer);

#ifdef __cplusplus
}
#endif
