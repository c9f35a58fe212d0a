/* Divides elements at points on their edges and along cuts across them. */
#pragma once

#include "mesh/repair/job.h"

/* Where on its element the end of a cut lies: on the edge 0, 1 or 2, or at one of these. */
enum { KILN_AT_CORNER = 3 /* plus the corner */, KILN_AT_INSIDE = 6 };

enum { KILN_WALLS_FRONT = 1, KILN_WALLS_BACK = 2 };

typedef struct {
    kiln_vec3 ends[2];
    uint32_t element;
    uint32_t body; /* of the surface that makes the cut */
    uint8_t places[2];
    uint8_t walls; /* none along the outline of an overlap */
} kiln_cut_line;

typedef struct {
    uint32_t edge, vertex;
    double along; /* from 0 at the edge's lower vertex to 1 at its higher one */
} kiln_edge_point;

typedef struct {
    kiln_edge_point *points; /* sorted by kiln_edge_point_order, and apart */
    size_t point_count;
    kiln_cut_line *cuts; /* sorted by element; their ends on edges are among the points */
    size_t cut_count;
    size_t most_added; /* the split stops unfinished once it has added more elements */
} kiln_split_plan;

typedef struct {
    kiln_element *elements;
    uint32_t *parents; /* per piece: the element that it is part of */
    size_t count, added;
} kiln_pieces;

int kiln_edge_point_order(const void *a, const void *b);
void kiln_edge_ends(const kiln_repair_job *job, size_t edge, uint32_t ends[2]);
double kiln_along_edge(const kiln_repair_job *job, size_t edge, kiln_vec3 point);
/* The edge of its element that a cut runs along, or -1. */
int kiln_cut_edge(const kiln_cut_line *cut);

/* Adds vertices to the mesh but leaves its elements. Free the pieces after failure too. */
bool kiln_split(kiln_repair_job *job, const kiln_split_plan *plan, kiln_pieces *pieces);
/* Makes the pieces the mesh's elements. */
void kiln_pieces_adopt(kiln_repair_job *job, kiln_pieces *pieces);
void kiln_pieces_free(kiln_pieces *pieces);
