/* Reads the input files of View3D (.vs3), in its formats 3 and 3a. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

enum { KILN_VS3_MOST_SURFACES = 200000 };

typedef enum {
    KILN_VS3_RADIATING = 'S',
    KILN_VS3_MASK = 'M',        /* lies against its base, facing it, and hides that part */
    KILN_VS3_NULL = 'N',        /* takes that part off its base, and has no row */
    KILN_VS3_OBSTRUCTION = 'O', /* only blocks */
} kiln_vs3_kind;

typedef struct {
    kiln_vs3_kind kind;
    int corner_count; /* 3 or 4 */
    kiln_vec3 corners[4];
    /* The surface that it lies in, or KILN_NONE: an earlier radiating one, or an obstruction. */
    uint32_t base;
    uint32_t combined; /* an earlier surface whose row it joins, or KILN_NONE */
    double emittance;  /* within 0.001 to 0.999 */
    char *name;        /* NULL if it has none */
    size_t line;
} kiln_vs3_surface;

typedef struct {
    double tolerance; /* `eps`; 0 if it is not given */
    bool enclosure, total_exchange;
    size_t surface_count;
    kiln_vs3_surface *surfaces;
} kiln_vs3;

/* Checks the syntax and the references, but not the shapes. Free `model` after failure too. */
bool kiln_vs3_read(kiln_context *ctx, const char *path, kiln_vs3 *model);
void kiln_vs3_free(kiln_vs3 *model);
