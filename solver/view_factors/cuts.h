/* Where to cut a cell of the source, so that quadrature can be trusted on the parts. An error
 * estimate only knows its sample points: a step or a thin band between them must be found from
 * the geometry. */
#pragma once

#include "solver/view_factors/silhouette.h"

typedef struct {
    const kiln_polygon *cell;
    const kiln_blocked_view *view;
    const kiln_silhouette *silhouette;
    double negligible; /* the area of a feature that cannot matter */
    bool every_kink;   /* cut until the integrand is smooth, not only where it is steep */
} kiln_cut_request;

/* Returns false if the cell needs no cut before it is sampled. */
bool kiln_find_cut(const kiln_cut_request *request, kiln_plane *cut);

/* The plane that halves the cell across its longest extent. */
kiln_plane kiln_halving_cut(const kiln_polygon *cell);
