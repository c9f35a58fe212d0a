#include "mesh/atlas/pack.h"

#include "base/memory.h"

#include <stdlib.h>

enum { CLASSES = 40, SMALL_PER_PAGE = 24 };

typedef struct {
    kiln_context *ctx;
    const kiln_atlas *atlas;
    int size, rows;
    size_t words;    /* per row */
    uint64_t *taken; /* a bit per texel */
    /* By the class of its width and of its height: the row above which the last small chart found
     * no room. The next of its class starts there, so the pages are searched once per class. */
    int first_row[CLASSES][CLASSES];
    kiln_mask trial, best;
} packer;

/* Exact up to 12, and then four to an octave. */
static int class_of(int length)
{
    return length <= 12 ? length : (int)kiln_min(13 + 4 * log2(length / 13.0), CLASSES - 1);
}

/* The bits of one word that stand for the texels from `from` to `to` - 1. */
static uint64_t bits_of(int word, int from, int to)
{
    const uint64_t low = word == from / 64 ? UINT64_MAX << from % 64 : UINT64_MAX;
    return word == (to - 1) / 64 ? low & UINT64_MAX >> (63 - (to - 1) % 64) : low;
}

/* -1 if the texels from `from` to `to` - 1 are free; else the first free one after the last taken.
 */
static int past_obstacle(const packer *p, int y, int from, int to)
{
    const uint64_t *row = p->taken + (size_t)y * p->words;
    for (int word = (to - 1) / 64; word >= from / 64; word--) {
        const uint64_t hit = row[word] & bits_of(word, from, to);
        if (!hit)
            continue;
        uint64_t vacant = ~row[word] & UINT64_MAX << (63 - __builtin_clzll(hit));
        while (!vacant) /* a row ends with a word that is never taken */
            vacant = ~row[++word];
        return 64 * word + __builtin_ctzll(vacant);
    }
    return -1;
}

/* The leftmost place in row `y`, or -1. `blocked` is the run that was last in the way, and most
 * likely will be again. */
static int find_column(const packer *p, const kiln_mask *mask, int y, size_t *blocked)
{
    size_t clear = 0, index = *blocked;
    for (int x = 0; x + mask->width <= p->size;) {
        const kiln_run run = mask->runs[index];
        const int next = past_obstacle(p, y + run.y, x + run.from, x + run.to);
        if (next >= 0) {
            x = next - run.from;
            clear = 0;
            *blocked = index;
        } else if (++clear == mask->run_count) {
            return x;
        } else {
            index = (index ? index : mask->run_count) - 1;
        }
    }
    return -1;
}

/* Looks for a place whose box ends by row `bottom`. */
static bool find_place(packer *p, const kiln_mask *mask, int bottom, kiln_chart_placement *place)
{
    const int small = p->size / SMALL_PER_PAGE;
    int from_top = 0;
    int *y = mask->width * mask->height <= small * small + 16
                 ? &p->first_row[class_of(mask->width)][class_of(mask->height)]
                 : &from_top;
    const int step = 1 + (int)kiln_min(mask->height / 32.0, p->size / 2048.0);
    for (size_t blocked = 0; *y + mask->height <= bottom; *y += step) {
        if (*y % p->size + mask->height > p->size)
            *y += p->size - *y % p->size;
        const int x = *y + mask->height <= bottom ? find_column(p, mask, *y, &blocked) : -1;
        if (x >= 0) {
            place->x = x;
            place->y = *y;
            return true;
        }
    }
    return false;
}

static void take(packer *p, const kiln_mask *mask, const kiln_chart_placement *place)
{
    for (const kiln_run *run = mask->runs; run < mask->runs + mask->run_count; run++) {
        uint64_t *row = p->taken + (size_t)(place->y + run->y) * p->words;
        const int from = place->x + run->from, to = place->x + run->to;
        for (int word = from / 64; word <= (to - 1) / 64; word++)
            row[word] |= bits_of(word, from, to);
    }
}

/* Of the ways to turn the chart, takes the one whose middle comes nearest the top. */
static bool place_chart(packer *p, size_t chart, kiln_chart_placement *place, bool *fits)
{
    kiln_chart_placement trial = *place;
    *fits = false;
    for (int turns = 4; trial.turns < turns; trial.turns++) {
        if (!kiln_mask_draw(p->ctx, p->atlas, chart, &trial, &p->trial))
            return false;
        const double box = (double)p->trial.width * p->trial.height;
        if ((double)p->trial.area > 0.9 * box)
            turns = trial.width == trial.height ? 1 : 2;
        const int bottom = place->y + (p->best.height + p->trial.height) / 2 - 1;
        if (!find_place(p, &p->trial, *fits && bottom < p->rows ? bottom : p->rows, &trial))
            continue;
        const kiln_mask spare = p->best;
        p->best = p->trial;
        p->trial = spare;
        *place = trial;
        *fits = true;
    }
    if (*fits)
        take(p, &p->best, place);
    return true;
}

typedef struct {
    int extent;
    uint32_t first_side, chart;
} queued_chart;

/* Ties keep the mesh's order. Charts that mipmaps blend are then mostly of one object. */
static int largest_first(const void *left, const void *right)
{
    const queued_chart *a = left, *b = right;
    return a->extent != b->extent ? b->extent - a->extent
                                  : kiln_compare(a->first_side, b->first_side);
}

static bool open_packer(kiln_context *ctx, int size, size_t most_pages, packer *p)
{
    *p = (packer){
        .ctx = ctx, .size = size, .rows = (int)most_pages * size, .words = (size_t)size / 64 + 2};
    return KILN_NEW(ctx, p->taken, p->words * (size_t)p->rows);
}

bool kiln_pack(kiln_context *ctx, const kiln_atlas *atlas, const kiln_chart_bounds *bounds,
               kiln_spacing spacing, size_t most_pages, kiln_chart_placement *places, bool *fits)
{
    packer p;
    queued_chart *queue = NULL;
    bool ok =
        open_packer(ctx, atlas->size, most_pages, &p) && KILN_NEW(ctx, queue, atlas->chart_count);
    p.atlas = atlas;
    for (uint32_t chart = 0; ok && chart < atlas->chart_count; chart++) {
        const kiln_chart_placement place = places[chart] =
            kiln_placement_for(&bounds[chart], spacing, p.size);
        const int extent = place.width + place.height + (int)(2 * sqrt(place.width * place.height));
        queue[chart] = (queued_chart){extent, atlas->sides.items[atlas->sides.first[chart]], chart};
    }
    if (ok)
        qsort(queue, atlas->chart_count, sizeof *queue, largest_first);
    *fits = true;
    for (size_t i = 0; ok && *fits && i < atlas->chart_count; i++)
        ok = place_chart(&p, queue[i].chart, &places[queue[i].chart], fits) &&
             (i % 256 != 0 || kiln_still_wanted(ctx));
    kiln_mask_free(&p.best);
    kiln_mask_free(&p.trial);
    kiln_free(queue);
    kiln_free(p.taken);
    return ok;
}

static bool place_rectangle(packer *p, kiln_rectangle *rectangle)
{
    kiln_mask *mask = &p->trial;
    mask->width = rectangle->width;
    mask->height = rectangle->height;
    mask->run_count = (size_t)mask->height;
    for (int y = 0; y < mask->height; y++)
        mask->runs[y] = (kiln_run){y, 0, mask->width};
    kiln_chart_placement place = {0};
    if (!find_place(p, mask, p->rows, &place))
        return false;
    take(p, mask, &place);
    rectangle->x = place.x;
    rectangle->y = place.y;
    return true;
}

bool kiln_pack_rectangles(kiln_context *ctx, int size, size_t most_pages,
                          kiln_rectangle *rectangles, size_t count, bool *fits)
{
    packer p;
    queued_chart *queue = NULL;
    bool ok = open_packer(ctx, size, most_pages, &p) && KILN_NEW(ctx, queue, count) &&
              KILN_NEW(ctx, p.trial.runs, (size_t)size);
    for (uint32_t i = 0; ok && i < count; i++)
        queue[i] = (queued_chart){rectangles[i].width + rectangles[i].height, i, i};
    if (ok)
        qsort(queue, count, sizeof *queue, largest_first);
    *fits = true;
    for (size_t i = 0; ok && *fits && i < count && queue[i].extent > 0; i++) {
        *fits = place_rectangle(&p, &rectangles[queue[i].chart]);
        ok = i % 256 != 0 || kiln_still_wanted(ctx);
    }
    kiln_mask_free(&p.trial);
    kiln_free(queue);
    kiln_free(p.taken);
    return ok;
}
