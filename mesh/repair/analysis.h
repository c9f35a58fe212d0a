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
    float tolerance, far_tolerance; /* kiln_cut_tolerance, and that of its farthest corner */
    int32_t rank;                   /* the lowest wins among coincident faces */
    uint32_t planar_region; /* flat, and joined in the file, so that it cannot overlap itself */
    uint32_t smooth_group;  /* joined smoothly */
    uint32_t body;          /* joined by any edge */
    uint8_t rims;           /* bit i: edge i is a rim */
    uint8_t borders;        /* bit i: edge i belongs to no other element, but for its own back */
    bool transmits, emits;
} kiln_element_info;

typedef struct {
    const kiln_repair_job *job;
    kiln_element_info *info; /* per element */
    uint32_t *across;        /* see kiln_joins_find */
    kiln_box_tree tree;      /* of the elements, each grown by the gap that it can cut across */
} kiln_analysis;

/* Free it after failure too. */
bool kiln_analysis_make(kiln_repair_job *job, kiln_analysis *analysis);
void kiln_analysis_free(kiln_analysis *analysis);

static inline double kiln_height_over(const kiln_element_info *plane, kiln_vec3 point)
{
    return kiln_dot(plane->normal, point) - plane->offset;
}

/* Within the smaller tolerance of the two. */
static inline bool kiln_lies_in(const kiln_analysis *analysis, const kiln_element_info *plane,
                                kiln_vec3 point)
{
    const double height = fabs(kiln_height_over(plane, point));
    return height <= plane->far_tolerance &&
           height <= kiln_tolerance_at(analysis->job->model, point);
}
