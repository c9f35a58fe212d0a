/* Chooses the cuts that are worth their triangles. All that one body does to one smooth group is a
 * contact, and is kept or left out whole, so that no wall is left with a gap. */
#pragma once

#include "mesh/repair/contacts.h"

typedef struct {
    uint32_t contact_count;
    struct kiln_contact *contacts; /* the most important first */
    uint32_t *contact_of;          /* per cut: its contact's number */
    bool *chosen;                  /* per contact's number */
} kiln_budget;

/* Free it after failure too. */
bool kiln_budget_open(const kiln_analysis *analysis, const kiln_cut_list *cuts,
                      kiln_budget *budget);
void kiln_budget_free(kiln_budget *budget);

/* Chooses the most important contacts that add about `allowance` elements, and returns how many it
 * left out. Below 0 it chooses none, not even those that seem to be free. */
size_t kiln_budget_spend(kiln_budget *budget, double allowance);
