/* What a picture of a scene should show. Rays from points spread through it tell what kind of thing
 * that is. */
#pragma once

#include "light/world.h"

enum { KILN_SETTING_PROBES = 256 };

typedef enum {
    KILN_SETTING_OBJECT,
    KILN_SETTING_YARD,   /* hollow, and open in no one direction */
    KILN_SETTING_ALCOVE, /* hollow, and open on one side */
    KILN_SETTING_ROOM,
} kiln_setting_kind;

typedef struct {
    kiln_setting_kind kind;
    kiln_box box;
    size_t place_count;
    kiln_vec3 places[KILN_SETTING_PROBES]; /* in free air, with walls on most sides */
    kiln_vec3 opening;                     /* the way in which rays escape from them */
} kiln_setting;

/* The bounds of the scene, without a wide ground or other backdrop. */
kiln_box kiln_setting_bounds(const kiln_world *world);

/* Looks through those bounds. */
kiln_setting kiln_setting_find(const kiln_world *world, kiln_box box);
