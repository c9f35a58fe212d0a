/* The controls of objects and lamps as a file states them. A group or a node hands them down to its
 * members, which may state their own. */
#pragma once

#include "mesh/model.h"

/* All zeros are the defaults. */
typedef struct {
    kiln_controls object;
    bool is_left_out;
    double radius; /* of a lamp, as is the next */
    bool is_bounce_only;
} kiln_stated_controls;

/* What neither light nor the eye meets is not there. */
static inline bool kiln_object_is_left_out(const kiln_stated_controls *stated)
{
    return stated->is_left_out || (stated->object.casts_no_shadow && stated->object.is_shadow_only);
}

/* Those of a mesh file's own object, within those of the scene file's object that places it. */
kiln_controls kiln_controls_within(kiln_controls own, kiln_controls outer);

/* For the object of that name, which the model need not hold yet. */
bool kiln_controls_set(kiln_context *ctx, kiln_model *model, uint32_t name, kiln_controls controls);
