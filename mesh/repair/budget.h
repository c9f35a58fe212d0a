/* Chooses the cuts that are worth their triangles. All that one body does to one smooth sheet is a
 * contact, and is kept or left out whole, so that no wall is left with a gap. */
#pragma once

#include "mesh/repair/contacts.h"

/* Per cut: about how many elements it takes to make its contact and all the longer ones. The
 * caller frees the array. */
double *kiln_price_cuts(const kiln_survey *survey, const kiln_cut_list *cuts);
