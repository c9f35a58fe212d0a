/* Shadow volumes (Crow, 1977), counted in the stencil (Heidmann, 1991).
 *
 * Every triangle, turned to face the lamp, casts a closed volume of its own, so a mesh need be
 * neither closed nor well wound. Where two of them meet, their sides cancel, and only what is left
 * is drawn. The count in a pixel is the number of triangles between it and the lamp. */
#include "tracer/preview/shadows.h"

#include "base/memory.h"
#include "mesh/edges.h"
#include "mesh/weld.h"

#define FAR_CAP 1e6 /* in scene sizes: a parallel view cannot show points at infinity */

typedef struct {
    kiln_mesh mesh; /* the draw list's triangles, welded */
    kiln_edges edges;
    kiln_clip *near, *far; /* per vertex: the ends of its shadow */
    int8_t *facing;        /* per triangle: 1 toward the lamp, -1 away, 0 if it casts nothing */
    int32_t *sides;        /* per edge: how many sides stand on it, the way of its first half */
} volumes;

static bool open_volumes(kiln_context *ctx, void *state, const kiln_viewport *view)
{
    volumes *self = state;
    return kiln_weld_model(ctx, &view->list->scene->model, &self->mesh, NULL) &&
           kiln_edges_find(ctx, &self->mesh, &self->edges) &&
           KILN_NEW(ctx, self->near, self->mesh.vertex_count) &&
           KILN_NEW(ctx, self->far, self->mesh.vertex_count) &&
           KILN_NEW(ctx, self->facing, self->mesh.element_count) &&
           KILN_NEW(ctx, self->sides, self->edges.count);
}

static void close_volumes(void *state)
{
    volumes *self = state;
    kiln_free(self->sides);
    kiln_free(self->facing);
    kiln_free(self->far);
    kiln_free(self->near);
    kiln_edges_free(&self->edges);
    kiln_mesh_free(&self->mesh);
}

/* A volume starts a little way down the light's rays, to leave its own triangle lit. */
static void extrude(volumes *self, const kiln_viewport *view, const kiln_preview_lamp *lamp)
{
    for (size_t i = 0; i < self->mesh.vertex_count; i++) {
        const kiln_vec3 point = self->mesh.positions[i];
        const kiln_vec3 away = kiln_scale(kiln_unit(kiln_toward_lamp(lamp, point)), -1);
        const double start = 4 * kiln_viewport_slack(view, kiln_distance(point, view->window.eye));
        const kiln_projection *projection = &view->projection;
        self->near[i] = kiln_project_point(projection, kiln_add_scaled(point, away, start));
        self->far[i] =
            view->window.parallel
                ? kiln_project_point(projection,
                                     kiln_add_scaled(point, away, FAR_CAP * view->list->size))
                : kiln_project_direction(projection, away);
    }
}

/* Whether the volume of a triangle that faces the lamp may reach into a ball. */
static bool may_reach(const kiln_vec3 corners[3], int facing, const kiln_preview_lamp *lamp,
                      kiln_vec3 centre, double radius)
{
    for (int i = 0; i < 4; i++) {
        const kiln_vec3 from = corners[i % 3];
        const kiln_vec3 outward =
            i == 3 ? kiln_area_normal(corners)
                   : kiln_cross(kiln_sub(corners[(i + 1) % 3], from), kiln_toward_lamp(lamp, from));
        if (facing * kiln_dot(outward, kiln_sub(centre, from)) > radius * kiln_length(outward))
            return false;
    }
    return true;
}

/* Sets `facing`. Counting from the eye (z-pass) needs no caps, but is right only if the near plane
 * is outside all volumes. Otherwise the count is from infinity (z-fail). */
static kiln_stencil_rule face_lamp(volumes *self, const kiln_viewport *view,
                                   const kiln_preview_lamp *lamp)
{
    const kiln_window *window = &view->window;
    const double film_radius = fabs(window->left) + fabs(window->top) +
                               window->pixel * (view->buffer.width + view->buffer.height);
    const double radius = window->parallel ? film_radius : view->near * (1 + film_radius);
    bool is_shaded = false;
    for (size_t i = 0; i < self->mesh.element_count; i++) {
        self->facing[i] = 0;
        if (!kiln_draw_list_has(view->list, self->mesh.elements[i].face, kiln_lamp_passes(lamp)))
            continue;
        kiln_vec3 corners[3];
        kiln_element_corners(&self->mesh, i, corners);
        const double lit = kiln_dot(kiln_area_normal(corners), kiln_toward_lamp(lamp, corners[0]));
        self->facing[i] = lit > 0 ? 1 : -1;
        is_shaded = is_shaded || may_reach(corners, self->facing[i], lamp, window->eye, radius);
    }
    return is_shaded ? KILN_Z_FAIL : KILN_Z_PASS;
}

static void find_silhouettes(volumes *self)
{
    const kiln_edges *edges = &self->edges;
    for (size_t edge = 0; edge < edges->count; edge++) {
        const uint32_t start = kiln_half_from(&self->mesh, edges->halves[edges->first[edge]]);
        self->sides[edge] = 0;
        for (uint32_t i = edges->first[edge]; i < edges->first[edge + 1]; i++) {
            const uint32_t half = edges->halves[i];
            self->sides[edge] +=
                self->facing[half / 3] * (kiln_half_from(&self->mesh, half) == start ? 1 : -1);
        }
    }
}

typedef struct {
    const volumes *self;
    const kiln_viewport *view;
    kiln_stencil_rule rule;
    float *shares;
} volume_job;

static void count_sides(const volume_job *job, const kiln_zbuffer *band)
{
    const volumes *self = job->self;
    const kiln_clip *near = self->near, *far = self->far;
    for (size_t edge = 0; edge < self->edges.count; edge++) {
        const int32_t sides = self->sides[edge];
        for (int32_t i = 0; i < (sides < 0 ? -sides : sides); i++) {
            const uint32_t half = self->edges.halves[self->edges.first[edge]];
            const uint32_t from = kiln_half_from(&self->mesh, half);
            const uint32_t to = kiln_half_to(&self->mesh, half);
            const uint32_t a = sides > 0 ? from : to, b = sides > 0 ? to : from;
            kiln_zbuffer_count(band, (kiln_clip[3]){near[b], near[a], far[a]}, job->rule);
            kiln_zbuffer_count(band, (kiln_clip[3]){near[b], far[a], far[b]}, job->rule);
        }
    }
}

/* From the eye, a near cap can be met only through a hole in its triangle. */
static void count_caps(const volume_job *job, const kiln_zbuffer *band)
{
    const volumes *self = job->self;
    const kiln_clip *near = self->near, *far = self->far;
    for (size_t i = 0; i < self->mesh.element_count; i++) {
        const kiln_element *element = &self->mesh.elements[i];
        if (self->facing[i] == 0)
            continue;
        const uint32_t a = element->vertex[0], b = element->vertex[self->facing[i] > 0 ? 1 : 2],
                       c = element->vertex[self->facing[i] > 0 ? 2 : 1];
        if (job->rule == KILN_Z_FAIL || job->view->list->traits[element->face] & KILN_DRAW_CUTOUT)
            kiln_zbuffer_count(band, (kiln_clip[3]){near[a], near[b], near[c]}, job->rule);
        if (job->rule == KILN_Z_FAIL)
            kiln_zbuffer_count(band, (kiln_clip[3]){far[a], far[c], far[b]}, job->rule);
    }
}

static void shade_band(const void *user, const kiln_zbuffer *band)
{
    const volume_job *job = user;
    kiln_zbuffer_clear_stencil(band);
    count_sides(job, band);
    count_caps(job, band);
    const size_t end = kiln_viewport_index(job->view, 0, band->end_row);
    for (size_t i = kiln_viewport_index(job->view, 0, band->first_row); i < end; i++)
        if (band->stencil[i] > 0)
            job->shares[i] = 0;
}

static bool cast_volumes(kiln_context *ctx, void *state, const kiln_viewport *view,
                         const kiln_preview_lamp *lamp, float *shares)
{
    volumes *self = state;
    extrude(self, view, lamp);
    const volume_job job = {self, view, face_lamp(self, view, lamp), shares};
    find_silhouettes(self);
    return kiln_draw_in_bands(ctx, &view->buffer, shade_band, &job);
}

const kiln_shadowing kiln_shadows_volume = {sizeof(volumes), open_volumes, cast_volumes,
                                            close_volumes, KILN_ZBUFFER_STENCIL};
