/* How repair's time and memory grow when the input grows tenfold, on awkward kinds of input.
 * Usage: bench_repair [TRIANGLES [KIND]], with 100,000 triangles and every kind by default. */
#include "mesh/repair/repair.h"
#include "base/memory.h"
#include "mesh/origin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MOST_TIME_RATIO 20
#define MOST_MEMORY_RATIO 12

typedef struct {
    kiln_model model;
    uint64_t random;
} builder;

static double uniform(builder *b)
{
    b->random = b->random * 6364136223846793005u + 1442695040888963407u;
    return (double)(b->random >> 11) / 0x1p53;
}

/* Everything is tilted, so that nothing gains from lying along the axes. */
static uint32_t add_point(builder *b, double x, double y, double z)
{
    const kiln_frame tilt = kiln_frame_about(kiln_unit((kiln_vec3){0.3, 0.5, 0.8}));
    b->model.positions[b->model.position_count] = kiln_from_frame(&tilt, (kiln_vec3){x, y, z});
    return (uint32_t)b->model.position_count++;
}

static void add_face(builder *b, uint32_t p, uint32_t q, uint32_t r)
{
    b->model.faces[b->model.face_count++] = (kiln_face){.position = {p, q, r},
                                                        .normal = {KILN_NONE, KILN_NONE, KILN_NONE},
                                                        .uv = {KILN_NONE, KILN_NONE, KILN_NONE}};
}

static uint32_t add_on_circle(builder *b, double turns)
{
    return add_point(b, cos(2 * KILN_PI * turns), sin(2 * KILN_PI * turns), 0);
}

static void terrain(builder *b, size_t count)
{
    const uint32_t row = (uint32_t)sqrt((double)count / 2);
    for (uint32_t j = 0; j < row; j++)
        for (uint32_t i = 0; i < row; i++) {
            const uint32_t last = add_point(b, i, j, sin(0.3 * i) * cos(0.2 * j));
            if (i > 0 && j > 0) {
                add_face(b, last - row - 1, last - row, last);
                add_face(b, last - row - 1, last, last - 1);
            }
        }
}

/* Small boxes, some of which cross, on a floor of two triangles. */
static void boxes(builder *b, size_t count)
{
    static const uint32_t quads[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const double width = sqrt((double)count);
    for (int i = 0; i < 4; i++)
        add_point(b, (i & 1) * (width + 1), (i >> 1) * (width + 1), 0);
    add_face(b, 0, 1, 3);
    add_face(b, 0, 3, 2);
    while (b->model.face_count + 12 <= count) {
        const double x = width * uniform(b), y = width * uniform(b), height = 1 + uniform(b);
        const uint32_t first = (uint32_t)b->model.position_count;
        for (int i = 0; i < 8; i++)
            add_point(b, x + (i & 1), y + (i >> 1 & 1), (i >> 2) * height);
        for (int i = 0; i < 6; i++)
            for (int j = 1; j < 3; j++)
                add_face(b, first + quads[i][0], first + quads[i][j], first + quads[i][j + 1]);
    }
}

static void fan(builder *b, size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (add_on_circle(b, (double)i / (double)count) >= 2)
            add_face(b, 0, i - 1, i);
}

/* The same disc with its ears clipped ring by ring, as a polygon of many corners is. */
static void ears(builder *b, size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_on_circle(b, (double)i / (double)count);
    for (uint32_t step = 1; 2 * step < count; step *= 2)
        for (uint32_t i = 0; i + step < count; i += 2 * step)
            add_face(b, i, i + step, i + 2 * step < count ? i + 2 * step : 0);
}

static void copies(builder *b, size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++)
            add_on_circle(b, k / 3.0);
        add_face(b, 3 * i, 3 * i + 1, 3 * i + 2);
    }
}

/* One square many times, each as four triangles about a different point. */
static void retriangulated(builder *b, size_t count)
{
    for (int k = 0; k < 4; k++)
        add_on_circle(b, k / 4.0);
    for (size_t i = 0; i < count / 4; i++) {
        const double x = uniform(b) - 0.5;
        const uint32_t centre = add_point(b, x, uniform(b) - 0.5, 0);
        for (uint32_t k = 0; k < 4; k++)
            add_face(b, centre, k, (k + 1) % 4);
    }
}

static void turned(builder *b, size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++)
            add_on_circle(b, (k + (double)i / (double)count) / 3);
        add_face(b, 3 * i, 3 * i + 1, 3 * i + 2);
    }
}

static void scatter(builder *b, size_t count, double depth)
{
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            const double x = uniform(b), y = uniform(b);
            add_point(b, x, y, depth * uniform(b));
        }
        add_face(b, 3 * i, 3 * i + 1, 3 * i + 2);
    }
}

static void flat_tangle(builder *b, size_t count)
{
    scatter(b, count, 0);
}

static void solid_tangle(builder *b, size_t count)
{
    scatter(b, count, 1);
}

typedef struct {
    const char *name;
    void (*build)(builder *b, size_t count);
} kind;

typedef struct {
    double seconds, bytes;
    size_t elements;
} cost;

static bool measure(const kind *k, size_t count, cost *result)
{
    kiln_context *ctx = kiln_context_new(&(kiln_context_options){.threads = 1});
    if (!ctx)
        return false;
    builder b = {0};
    kiln_mesh mesh = {0};
    bool ok = KILN_NEW(ctx, b.model.positions, 3 * count) && KILN_NEW(ctx, b.model.faces, count);
    if (ok) {
        k->build(&b, count);
        kiln_model_recentre(&b.model);
        const kiln_repair_options options = {.roles = &(kiln_material_role){0},
                                             .max_elements = SIZE_MAX};
        const clock_t start = clock();
        ok = kiln_repair(ctx, &b.model, &options, &mesh);
        *result = (cost){(double)(clock() - start) / CLOCKS_PER_SEC,
                         (double)kiln_context_peak_memory(ctx), mesh.element_count};
    }
    if (!ok)
        fprintf(stderr, "%s: %s\n", k->name, kiln_context_error(ctx));
    kiln_mesh_free(&mesh);
    kiln_model_free(&b.model);
    kiln_context_free(ctx);
    return ok;
}

int main(int argc, char **argv)
{
    static const kind kinds[] = {{"terrain", terrain},
                                 {"boxes", boxes},
                                 {"fan", fan},
                                 {"ears", ears},
                                 {"copies", copies},
                                 {"retriangulated", retriangulated},
                                 {"turned", turned},
                                 {"flat-tangle", flat_tangle},
                                 {"solid-tangle", solid_tangle}};
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 100000;
    if (count < 1000) {
        fprintf(stderr, "usage: bench_repair [TRIANGLES [KIND]], with at least 1000 triangles\n");
        return 2;
    }
    bool within = true;
    printf("%-15s %9s %8s %6s %8s %8s\n", "kind", "elements", "CPU s", "MiB", "x time", "x memory");
    for (const kind *k = kinds; k < kinds + sizeof kinds / sizeof *kinds; k++) {
        cost small, large;
        if (argc > 2 && strcmp(argv[2], k->name) != 0)
            continue;
        if (!measure(k, count / 10, &small) || !measure(k, count, &large))
            return 1;
        const double time = large.seconds / small.seconds, memory = large.bytes / small.bytes;
        const bool holds = time <= MOST_TIME_RATIO && memory <= MOST_MEMORY_RATIO;
        printf("%-15s %9zu %8.3f %6.0f %8.1f %8.1f%s\n", k->name, large.elements, large.seconds,
               large.bytes / 0x1p20, time, memory, holds ? "" : "  over the limit");
        within &= holds;
    }
    return !within;
}
