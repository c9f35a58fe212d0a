/* Each kind of table in a scene file, read into the description. */
#pragma once

#include "io/lua/fields.h"

/* The transform that the item's own fields give, within `outer`. */
kiln_transform kiln_read_transform(const kiln_item *item, const kiln_transform *outer);

/* Pops a material that is the field `name` of `owner`, and returns its number. */
uint32_t kiln_take_material(const kiln_item *owner, const char *name);

/* These fill in the item's list of fields. */
uint32_t kiln_read_shape(kiln_item *item, kiln_shape_kind kind);
void kiln_read_light(kiln_item *item, kiln_light_kind kind, const kiln_transform *outer,
                     const char *group_name);
void kiln_read_camera(kiln_item *item, const kiln_transform *outer, const char *key);
