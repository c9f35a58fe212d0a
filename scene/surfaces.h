/* The named surfaces that view factors are computed between, gathered from a scene or a file. */
#pragma once

#include "base/name_set.h"
#include "mesh/polygon.h"
#include "scene/scene.h"

/* Two surfaces that lie against each other, so that each sees only the other there. */
typedef struct {
    uint32_t first, second;
    double area;
} kiln_contact;

/* Start with zeros, and free it after failure too. */
typedef struct {
    kiln_name_set names; /* one per surface */
    double *areas;
    double *emittances; /* each times the area */
    kiln_polygons polygons;
    size_t contact_count;
    kiln_contact *contacts;
} kiln_surfaces;

void kiln_surfaces_free(kiln_surfaces *surfaces);

/* Adds a surface of no area yet. A name that is taken gets a number in brackets. */
bool kiln_surfaces_add(kiln_context *ctx, kiln_surfaces *surfaces, const char *name,
                       uint32_t *index);

/* Refuses a `count` past KILN_MOST_SURFACES. */
bool kiln_surfaces_expect(kiln_context *ctx, const char *source, size_t count, bool per_face);

/* `source` is for messages. */
bool kiln_surfaces_of_scene(kiln_context *ctx, const char *source, const kiln_scene *scene,
                            bool per_face, kiln_surfaces *surfaces);
