#include "mesh/repair/budget.h"

#include "base/hash.h"

#include <stdlib.h>

typedef struct kiln_contact {
    uint32_t smooth_group, body, number;
    double worth; /* length times the size of the surface: how much a missing cut would spoil */
    double price;
} contact;

static int worthiest_first(const void *a, const void *b)
{
    const contact *p = a, *q = b;
    return p->worth != q->worth ? kiln_compare(q->worth, p->worth)
                                : kiln_compare(p->number, q->number);
}

/* A new vertex adds two elements, and most belong to two cuts. */
static double price_of(const kiln_cut_line *cut)
{
    double price = 0;
    for (int end = 0; end < 2; end++)
        price += cut->places[end] < KILN_AT_CORNER || cut->places[end] == KILN_AT_INSIDE;
    return price;
}

/* Numbers the contacts in the order of their first cuts, and returns how many there are. */
static uint32_t group_cuts(const kiln_analysis *analysis, const kiln_cut_list *cuts,
                           const kiln_hash_table *table, contact *contacts, uint32_t *contact_of)
{
    uint32_t count = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        const kiln_cut_line *cut = &cuts->lines[i];
        const uint32_t smooth_group = analysis->info[cut->element].smooth_group;
        uint32_t *slot = kiln_hash_first(table, (uint64_t)smooth_group << 32 | cut->body);
        while (*slot != KILN_NONE &&
               (contacts[*slot].smooth_group != smooth_group || contacts[*slot].body != cut->body))
            slot = kiln_hash_next(table, slot);
        if (*slot == KILN_NONE) {
            contacts[count] = (contact){smooth_group, cut->body, count, 0, 0};
            *slot = count++;
        }
        contact_of[i] = *slot;
        contacts[contact_of[i]].worth +=
            kiln_distance(cut->ends[0], cut->ends[1]) * analysis->info[cut->element].size;
        contacts[contact_of[i]].price += price_of(cut);
    }
    return count;
}

bool kiln_budget_open(const kiln_analysis *analysis, const kiln_cut_list *cuts, kiln_budget *budget)
{
    kiln_context *ctx = analysis->job->ctx;
    kiln_hash_table table = {0};
    *budget = (kiln_budget){0};
    const bool ok = kiln_hash_table_reset(ctx, &table, cuts->count) &&
                    KILN_NEW(ctx, budget->contact_of, cuts->count) &&
                    KILN_NEW(ctx, budget->contacts, cuts->count) &&
                    KILN_NEW(ctx, budget->chosen, cuts->count);
    if (ok) {
        budget->contact_count =
            group_cuts(analysis, cuts, &table, budget->contacts, budget->contact_of);
        qsort(budget->contacts, budget->contact_count, sizeof *budget->contacts, worthiest_first);
    }
    kiln_free(table.slots);
    return ok;
}

void kiln_budget_free(kiln_budget *budget)
{
    kiln_free(budget->chosen);
    kiln_free(budget->contact_of);
    kiln_free(budget->contacts);
}

size_t kiln_budget_spend(kiln_budget *budget, double allowance)
{
    size_t left_out = 0;
    for (uint32_t i = 0; i < budget->contact_count; i++) {
        const contact *next = &budget->contacts[i];
        const bool fits = next->price <= allowance;
        budget->chosen[next->number] = fits;
        allowance -= fits ? next->price : 0;
        left_out += !fits && next->price > 0;
    }
    return left_out;
}
