/* The numbers that glTF takes from OpenGL, and those of its binary container. */
#pragma once

#include "image/texture.h"

enum { KILN_GLB_MAGIC = 0x46546c67, KILN_GLB_JSON = 0x4e4f534a, KILN_GLB_BINARY = 0x004e4942 };

enum {
    KILN_GL_BYTE = 5120,
    KILN_GL_UNSIGNED_BYTE = 5121,
    KILN_GL_SHORT = 5122,
    KILN_GL_UNSIGNED_SHORT = 5123,
    KILN_GL_UNSIGNED_INT = 5125,
    KILN_GL_FLOAT = 5126,
};

/* In bytes; 0 if it is none of those. */
static inline size_t kiln_gl_size(size_t type)
{
    return type == KILN_GL_BYTE || type == KILN_GL_UNSIGNED_BYTE     ? 1
           : type == KILN_GL_SHORT || type == KILN_GL_UNSIGNED_SHORT ? 2
           : type == KILN_GL_UNSIGNED_INT || type == KILN_GL_FLOAT   ? 4
                                                                     : 0;
}

enum { KILN_GL_ARRAY_BUFFER = 34962, KILN_GL_ELEMENT_ARRAY_BUFFER = 34963 };
enum { KILN_GL_TRIANGLES = 4, KILN_GL_TRIANGLE_STRIP = 5, KILN_GL_TRIANGLE_FAN = 6 };
enum { KILN_GL_NEAREST = 9728, KILN_GL_LINEAR = 9729, KILN_GL_LINEAR_MIPMAP_LINEAR = 9987 };

static inline int kiln_gl_wrap(kiln_wrap wrap)
{
    enum { REPEAT = 10497, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    return wrap == KILN_WRAP_REPEAT  ? REPEAT
           : wrap == KILN_WRAP_CLAMP ? CLAMP_TO_EDGE
                                     : MIRRORED_REPEAT;
}
