/* Classifies a scene for automatic framing, by rays from points spread through it. */
#pragma once

#include "light/world.h"

enum { KILN_CLASS_PROBES = 256 };

typedef enum {
    KILN_CLASS_OBJECT,
    KILN_CLASS_COURTYARD, /* hollow, and open in no one direction */
    KILN_CLASS_OPEN_BOX,  /* hollow, and open on one side */
    KILN_CLASS_ROOM,
} kiln_scene_class_kind;

typedef struct {
    kiln_scene_class_kind kind;
    kiln_box box;
    size_t place_count;
    kiln_vec3 places[KILN_CLASS_PROBES]; /* in free air, with walls on most sides */
    kiln_vec3 opening;                   /* the way in which rays escape from them */
} kiln_scene_class;

/* The bounds of the scene, without a wide ground or other backdrop. */
kiln_box kiln_subject_bounds(const kiln_world *world);

/* Looks through those bounds. */
kiln_scene_class kiln_scene_classify(const kiln_world *world, kiln_box box);
