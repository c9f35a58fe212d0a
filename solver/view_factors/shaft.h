/* The shaft between two polygons holds every segment from one to the other. */
#pragma once

#include "mesh/polygon.h"

/* Two polygons, each wholly in front of the other. */
typedef struct {
    const kiln_polygon *ends[2];
    kiln_box box;                /* around the first */
    kiln_vec3 per_low, per_high; /* 1 / how far each side of the box moves to the second's */
} kiln_shaft;

typedef enum { KILN_HIDES_NOTHING, KILN_HIDES_SOME, KILN_HIDES_ALL } kiln_hiding;

kiln_shaft kiln_shaft_between(const kiln_polygon *a, const kiln_polygon *b);

/* May say true of a box that is only near the shaft. */
bool kiln_shaft_meets_box(const kiln_shaft *shaft, const kiln_box *box);

/* May say KILN_HIDES_SOME of a blocker that is only near the shaft. */
kiln_hiding kiln_shaft_hiding(const kiln_shaft *shaft, const kiln_polygon *blocker);
