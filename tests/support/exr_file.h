/* EXR files in the forms that other programs write, straight from the OpenEXR library. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EXR_COMPRESSIONS = 10 };

/* All zeros are uncompressed rows of R, G and B floats, from the top. */
typedef struct {
    int compression; /* as the format numbers them */
    bool halves, decreasing_y, tiled, cube;
    bool chroma;          /* luminance and subsampled chroma, and none of the other fields */
    bool second_part;     /* after a part that holds depths */
    const char *channels; /* names between blanks, which take red, green, blue, red and so on */
    int left, top;        /* of the data window */
    int display[4];       /* left, top, width and height */
    float primaries[4][2];
    const char *owner;
} exr_form;

void exr_save(const char *path, const float *rgb, int width, int height, const exr_form *form);

/* Three floats a pixel, for the caller to free. */
float *exr_load(const char *path, int *width, int *height);

#ifdef __cplusplus
}
#endif
