/* What the steps of a repair share. mesh/repair/repair.c runs them in order. */
#pragma once

#include "base/memory.h"
#include "mesh/edges.h"
#include "mesh/repair/options.h"

/* In tolerances: a point this close to an edge or to the end of another cut lies on it. */
#define KILN_SNAP 2

typedef enum {
    KILN_FAULT_NO_AREA,
    KILN_FAULT_AGAINST_NORMALS,
    KILN_FAULT_AGAINST_SURFACE,
    KILN_FAULT_COINCIDENT,
    KILN_FAULT_T_JUNCTION,
    KILN_FAULT_COUNT,
} kiln_fault;

typedef struct {
    kiln_context *ctx;
    const kiln_model *model;
    const kiln_repair_options *options;
    kiln_mesh *mesh;
    kiln_edges edges; /* of the mesh as it is now, or empty: see kiln_repair_edges */
    uint8_t *faults;  /* per face: a bit for each kiln_fault */
    size_t contacts_left_out;
} kiln_repair_job;

/* Fills the mesh with the welded faces that have an area, each turned as its normals say. */
bool kiln_take_faces(kiln_repair_job *job);
/* Keeps the first of the elements that have the same vertices, winding and material. */
bool kiln_drop_copies(kiln_repair_job *job);
/* Where dozens of elements lie on one spot, keeps only those that add to the area covered. */
bool kiln_thin_stacks(kiln_repair_job *job);
/* Splits each rim at the vertices of other rims that lie on it. */
bool kiln_stitch(kiln_repair_job *job);
/* Joins what a dropped overlap has left open, among the vertices marked in `on_seam`. Those from
 * `first_new` on may be welded to others. */
bool kiln_stitch_seams(kiln_repair_job *job, const bool *on_seam, size_t first_new);
/* Turns the elements that are wound against their connected surface. */
bool kiln_orient(kiln_repair_job *job);
/* Cuts where surfaces meet or overlap, drops what is covered, and sets `walled` and `twin`. */
bool kiln_cut(kiln_repair_job *job);
/* Gives a walled edge to both its elements, and closes the gaps that rounding leaves in walls. */
bool kiln_seal_walls(kiln_repair_job *job);

/* Finds job->edges unless they are at hand. A step that changes the elements frees them. */
bool kiln_repair_edges(kiln_repair_job *job);
/* Removes the elements whose face was set to KILN_NONE. */
void kiln_sweep_elements(kiln_repair_job *job);
/* False if its corners lie on one line, but for rounding. */
bool kiln_has_area(const kiln_repair_job *job, const kiln_element *element);
void kiln_turn_element(kiln_element *element);
/* 1 if the face's normals say that its winding is right, -1 if they say it is wrong, else 0. */
int kiln_stated_front(const kiln_model *model, size_t face);
/* Whether the file itself joins two elements: their faces share two position indices. */
bool kiln_joined_in_file(const kiln_repair_job *job, size_t a, size_t b);

/* An element is cut as finely as its part nearest the origin needs, so that a wide ground follows
 * the walls that stand on it. The floor keeps that well above the rounding of its doubles. */
static inline double kiln_cut_tolerance(const kiln_repair_job *job, const kiln_vec3 corners[3])
{
    return kiln_max(kiln_box_least_tolerance(job->model, kiln_triangle_box(corners)),
                    1e-5 * kiln_triangle_tolerance(job->model, corners));
}

static inline double kiln_snap_at(const kiln_repair_job *job, kiln_vec3 point)
{
    return KILN_SNAP * kiln_tolerance_at(job->model, point);
}

static inline const kiln_face *kiln_face_of(const kiln_repair_job *job, size_t element)
{
    return &job->model->faces[job->mesh->elements[element].face];
}

static inline kiln_controls kiln_controls_of(const kiln_repair_job *job, size_t element)
{
    return kiln_face_controls(job->model, job->mesh->elements[element].face);
}

/* What lets either light or the eye through hides nothing, just as glass does not. */
static inline kiln_material_role kiln_role_of(const kiln_repair_job *job, size_t element)
{
    const kiln_controls controls = kiln_controls_of(job, element);
    kiln_material_role role = job->options->roles[kiln_face_of(job, element)->material];
    role.transmits |= (controls.casts_no_shadow && !role.emits) || controls.is_shadow_only;
    return role;
}

static inline void kiln_mark_fault(kiln_repair_job *job, size_t element, kiln_fault fault)
{
    job->faults[job->mesh->elements[element].face] |= 1 << fault;
}

/* For every turn of a long serial loop: false once the call has failed or was cancelled. */
static inline bool kiln_repair_goes_on(const kiln_repair_job *job, size_t turn)
{
    return turn % 16384 != 0 || kiln_progress(job->ctx, 0);
}

static inline uint32_t kiln_edge_uses(const kiln_edges *edges, size_t edge)
{
    return edges->first[edge + 1] - edges->first[edge];
}

/* Whether two half-edges of one edge run the same way, as they do where windings differ. */
static inline bool kiln_run_alike(const kiln_mesh *mesh, uint32_t a, uint32_t b)
{
    return kiln_half_from(mesh, a) == kiln_half_from(mesh, b);
}

static inline double kiln_distance_to_segment(kiln_vec3 point, kiln_vec3 a, kiln_vec3 b)
{
    const kiln_vec3 run = kiln_sub(b, a);
    const double along = kiln_dot(kiln_sub(point, a), run) / kiln_dot(run, run);
    return kiln_distance(point, kiln_lerp(a, b, kiln_clamp(along, 0, 1))); /* 0 for NaN */
}
