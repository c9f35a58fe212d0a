#include "mesh/repair/budget.h"

#include "mesh/hash.h"

#include <stdlib.h>

typedef struct {
    uint32_t sheet, body;
    double length, price;
} contact;

typedef struct {
    double length;
    uint32_t contact;
} ranking;

static int longest_first(const void *a, const void *b)
{
    const ranking *p = a, *q = b;
    return p->length != q->length ? kiln_compare(q->length, p->length)
                                  : kiln_compare(p->contact, q->contact);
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
static uint32_t group_cuts(const kiln_survey *survey, const kiln_cut_list *cuts, uint32_t *slots,
                           contact *contacts, uint32_t *contact_of)
{
    const size_t mask = kiln_hash_table_size(cuts->count) - 1;
    uint32_t count = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        const kiln_cut_line *cut = &cuts->lines[i];
        const uint32_t sheet = survey->facts[cut->element].sheet;
        size_t slot = kiln_hash_key((uint64_t)sheet << 32 | cut->body) & mask;
        while (slots[slot] && (contacts[slots[slot] - 1].sheet != sheet ||
                               contacts[slots[slot] - 1].body != cut->body))
            slot = (slot + 1) & mask;
        if (!slots[slot]) {
            contacts[count] = (contact){sheet, cut->body, 0, 0};
            slots[slot] = ++count;
        }
        contact_of[i] = slots[slot] - 1;
        contacts[contact_of[i]].length += kiln_distance(cut->ends[0], cut->ends[1]);
        contacts[contact_of[i]].price += price_of(cut);
    }
    return count;
}

double *kiln_price_cuts(const kiln_survey *survey, const kiln_cut_list *cuts)
{
    kiln_context *ctx = survey->job->ctx;
    uint32_t *slots = NULL, *contact_of = NULL;
    contact *contacts = NULL;
    ranking *order = NULL;
    double *prices = NULL;
    if (KILN_NEW(ctx, slots, kiln_hash_table_size(cuts->count)) &&
        KILN_NEW(ctx, contact_of, cuts->count) && KILN_NEW(ctx, contacts, cuts->count) &&
        KILN_NEW(ctx, order, cuts->count) && KILN_NEW(ctx, prices, cuts->count)) {
        const uint32_t count = group_cuts(survey, cuts, slots, contacts, contact_of);
        for (uint32_t i = 0; i < count; i++)
            order[i] = (ranking){contacts[i].length, i};
        qsort(order, count, sizeof *order, longest_first);
        double total = 0;
        for (uint32_t i = 0; i < count; i++) {
            contact *next = &contacts[order[i].contact];
            total += next->price;
            next->price = next->price > 0 ? total : 0;
        }
        for (size_t i = 0; i < cuts->count; i++)
            prices[i] = contacts[contact_of[i]].price;
    }
    kiln_free(order);
    kiln_free(contacts);
    kiln_free(contact_of);
    kiln_free(slots);
    return prices;
}
