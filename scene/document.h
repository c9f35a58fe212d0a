/* The glTF file that a scene was read from, kept so that it can be handed back with light. It names
 * no buffer outside itself, and its images carry no metadata. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a placed shape stands in the document. Those of one node are its instances, in order. */
typedef struct {
    uint32_t node;
    /* The first placed shape with the same mesh. Face i of each is triangle i of that mesh, with
     * its last two corners swapped if the matrix mirrors. KILN_NONE where that does not hold. */
    uint32_t original;
} kiln_document_shape;

typedef struct {
    uint8_t *json, *binary;
    size_t json_size, binary_size;
    kiln_document_shape *shapes; /* per placed shape */
    bool *is_double_sided;       /* per material of the scene */
} kiln_document;
