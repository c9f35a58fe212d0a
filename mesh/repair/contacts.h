/* The lines along which other surfaces cross, stand on or overlap each element. */
#pragma once

#include "mesh/repair/analysis.h"
#include "mesh/repair/split.h"

typedef struct {
    kiln_cut_line *lines;
    size_t count;
} kiln_cut_list;

typedef struct {
    kiln_cut_list cuts; /* sorted by element */
    uint8_t *overlaps;  /* per element: the kinds of kiln_overlap that others have with it */
} kiln_contacts;

/* Free them after failure too. */
bool kiln_contacts_find(const kiln_analysis *analysis, kiln_contacts *contacts);
void kiln_contacts_free(kiln_contacts *contacts);
