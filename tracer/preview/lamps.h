/* The lamps of a preview are points and directions, since only those cast sharp shadows. */
#pragma once

#include "tracer/preview/draw_list.h"

enum { KILN_MOST_POINT_LAMPS = 64, KILN_MOST_AREA_POINTS = 64 };

typedef struct {
    bool is_distant;
    kiln_vec3 place;    /* its position or, if it is distant, the unit direction toward it */
    kiln_rgb intensity; /* or irradiance, if it is distant */
    const kiln_point_lamp *spot; /* may be NULL */
    bool is_area;                /* it stands for a part of the glowing faces, */
    kiln_vec3 facing;            /* which has this mean normal */
} kiln_preview_lamp;

typedef struct {
    size_t count;
    kiln_preview_lamp lamps[1 + KILN_MOST_POINT_LAMPS + KILN_MOST_AREA_POINTS];
} kiln_preview_lamps;

/* All glowing faces together become at most `area_points` lamps. There is always one lamp. */
bool kiln_preview_lamps_find(kiln_context *ctx, const kiln_draw_list *list, size_t area_points,
                             kiln_preview_lamps *found);

/* From a point to the lamp; of unit length if that is distant. */
static inline kiln_vec3 kiln_toward_lamp(const kiln_preview_lamp *lamp, kiln_vec3 point)
{
    return lamp->is_distant ? lamp->place : kiln_sub(lamp->place, point);
}

/* The share of its light that the lamp sends in a unit direction. */
float kiln_preview_lamp_spread(const kiln_preview_lamp *lamp, kiln_vec3 direction);

/* The traits of the triangles that cast no shadow from this lamp. */
static inline unsigned kiln_lamp_passes(const kiln_preview_lamp *lamp)
{
    return lamp->is_area ? KILN_DRAW_EMITS : 0;
}
