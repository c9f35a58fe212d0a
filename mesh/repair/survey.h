/* What cutting needs to know of each element, and of the surfaces that it belongs to. */
#pragma once

#include "mesh/repair/job.h"
#include "mesh/spatial/box_tree.h"

/* The gaps that count as contact, as shares of the size of the surface that stops short. */
#define KILN_WALL_GAP 0.002
#define KILN_SHEET_GAP 0.005

typedef struct {
    kiln_vec3 normal; /* of its flat surface, which is steadier than a sliver's own */
    double offset;    /* normal . p on its plane */
    float size;       /* its longest edge, or the root of its flat surface's area if that is more */
    int32_t rank;     /* the lowest wins among coincident faces */
    uint32_t panel;   /* flat, and joined in the file, so that it cannot overlap itself */
    uint32_t sheet;   /* joined smoothly */
    uint32_t body;    /* joined by any edge */
    uint8_t rims;     /* bit i: edge i is a rim */
    uint8_t borders;  /* bit i: edge i belongs to no other element, but for its own back */
    bool sheer, emits;
} kiln_facts;

typedef struct {
    const kiln_repair_job *job;
    kiln_facts *facts;  /* per element */
    uint32_t *across;   /* see kiln_joins_find */
    kiln_box_tree tree; /* of the elements, each grown by the gap that it can cut across */
} kiln_survey;

/* Free it after failure too. */
bool kiln_survey_make(kiln_repair_job *job, kiln_survey *survey);
void kiln_survey_free(kiln_survey *survey);

static inline double kiln_height_over(const kiln_facts *plane, kiln_vec3 point)
{
    return kiln_dot(plane->normal, point) - plane->offset;
}
