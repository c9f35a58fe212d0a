/* KHR_draco_mesh_compression, by way of the library's C++ interface, for it has no other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_draco_mesh kiln_draco_mesh;

typedef enum { KILN_DRACO_DONE, KILN_DRACO_DAMAGED, KILN_DRACO_NO_MEMORY } kiln_draco_status;

/* Packed elements, which last as long as their mesh. */
typedef struct {
    const uint8_t *data;
    size_t count, stride;
    int width; /* components in an element */
    enum { KILN_DRACO_UNSIGNED, KILN_DRACO_SIGNED, KILN_DRACO_FLOAT } kind;
} kiln_draco_array;

/* What the header says that decoding would make. */
kiln_draco_status kiln_draco_measure(const uint8_t *bytes, size_t size, size_t *triangles,
                                     size_t *vertices);

/* The caller frees *mesh after failure too. The indices are not checked. */
kiln_draco_status kiln_draco_decode(const uint8_t *bytes, size_t size, kiln_draco_mesh **mesh,
                                    kiln_draco_array *indices);
kiln_draco_status kiln_draco_attribute(kiln_draco_mesh *mesh, uint32_t id,
                                       kiln_draco_array *values);
void kiln_draco_free(kiln_draco_mesh *mesh);

#ifdef __cplusplus
}
#endif
