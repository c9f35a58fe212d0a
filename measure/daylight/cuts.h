/* A patch has one radiosity, so one that reaches from the sun into the shade carries light where
 * none goes. Where that is known to happen, the sheets of the mesh are first cut by planes. Each
 * part has vertices of its own, so no patch can leave it. */
#pragma once

#include "light/world.h"
#include "mesh/polygon.h"
#include "mesh/refine/cluster.h"

typedef struct {
    kiln_plane plane;
    double width;      /* of the narrowest part that it is meant to make */
    uint32_t previous; /* of the same sheet, or KILN_NONE */
} kiln_cut;

typedef struct {
    const kiln_world *world;
    kiln_clusters sheets; /* of the fronts of the world's mesh */
    uint32_t *last;       /* per sheet: its latest cut, or KILN_NONE */
    size_t count;
    kiln_cut *items;
} kiln_cuts;

/* Finds the sheets. Free the cuts after failure too. */
bool kiln_cuts_open(kiln_context *ctx, const kiln_world *world, kiln_cuts *cuts);
void kiln_cuts_free(kiln_cuts *cuts);

static inline uint32_t kiln_sheet_met(const kiln_cuts *cuts, kiln_hit hit)
{
    return cuts->sheets.of_side[hit.side & ~1u];
}

/* Does nothing if the sheet has nearly that cut already, or has a few dozen others. */
bool kiln_cuts_add(kiln_context *ctx, kiln_cuts *cuts, size_t sheet, kiln_plane plane,
                   double width);

/* Makes a cut copy of the world's mesh. Free it after failure too. */
bool kiln_cuts_apply(kiln_context *ctx, const kiln_cuts *cuts, kiln_mesh *mesh);
