/* Small models for tests of repair, and checks of the meshes that come of them. */
#pragma once

#include "mesh/edges.h"
#include "mesh/repair/repair.h"

enum { PLAIN, OTHER, LAMP, GLASS, HIDDEN, DRAFT_MATERIALS };
enum { DRAFT_OBJECTS = 64 };

/* Points are given in the draft's own space; the model holds them turned, scaled and moved. */
typedef struct {
    kiln_context *ctx;
    kiln_model model;
    kiln_repair_options options;
    kiln_mesh mesh;
    kiln_edges edges;
    uint32_t material, object; /* of the faces that are added next */
    kiln_frame turn;
    double scale;
    kiln_vec3 offset;
    bool rounds; /* to six decimals, as exporters do */
    uint64_t random;
    size_t first_note;
} draft;

/* Seed 0 leaves the points as they are. */
draft draft_open(kiln_context *ctx, unsigned seed);
void draft_close(draft *d);
double draft_random(draft *d, double low, double high);
kiln_frame draft_random_frame(draft *d);

uint32_t draft_point(draft *d, kiln_vec3 point);
void draft_face(draft *d, uint32_t a, uint32_t b, uint32_t c);
void draft_triangle(draft *d, kiln_vec3 a, kiln_vec3 b, kiln_vec3 c);
/* A parallelogram of `cells` by `cells` pairs of triangles that faces u x v, as a new object. */
void draft_sheet(draft *d, kiln_vec3 corner, kiln_vec3 u, kiln_vec3 v, int cells);
/* The same at height y, facing up. */
void draft_floor(draft *d, double x, double y, double z, double width, double depth, int cells);
/* Twelve triangles that face outward if u, v and w are right-handed, as a new object. */
void draft_box(draft *d, kiln_vec3 corner, kiln_vec3 u, kiln_vec3 v, kiln_vec3 w);
void draft_flip(draft *d, size_t face);
void draft_give_normal(draft *d, size_t face, kiln_vec3 normal);

/* Repairs the model, and checks what must hold of every result. */
void draft_repair(draft *d);
/* The text of the one note with this code, or NULL. NULL `code` stands for any. */
const char *draft_note(const draft *d, const char *code);

/* These answer in the draft's own space. */
kiln_vec3 draft_vertex(const draft *d, uint32_t vertex);
kiln_vec3 draft_centre(const draft *d, size_t element);
kiln_vec3 draft_normal(const draft *d, size_t element);
double draft_element_area(const draft *d, size_t element);
/* Of one object, or of all for KILN_NONE. */
double draft_area(const draft *d, uint32_t object);
double draft_twinned_area(const draft *d, uint32_t object);
/* Counts an edge once for each of the object's elements that has it walled. */
double draft_walled_length(const draft *d, uint32_t object, int side);
double draft_open_length(const draft *d);

/* Per element: the lowest one of its object that its side reaches without crossing a wall. Only
 * edges that two elements share can be crossed. The caller frees the array. */
uint32_t *draft_flood(const draft *d, int side);

/* Defines a cmocka test whose body runs on a fresh draft `d` for each of `seeds` seeds. */
#define DRAFT_TEST(name, seeds)                                                                    \
    static void name##_once(draft *d);                                                             \
    static void name(void **state)                                                                 \
    {                                                                                              \
        for (unsigned seed = 0; seed < (seeds); seed++) {                                          \
            draft d = draft_open(*state, seed);                                                    \
            name##_once(&d);                                                                       \
            draft_close(&d);                                                                       \
        }                                                                                          \
    }                                                                                              \
    static void name##_once(draft *d)

#define V(x, y, z) ((kiln_vec3){x, y, z})
