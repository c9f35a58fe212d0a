/* What glass does to light. */
#pragma once

#include "scene/scene.h"

/* A pane is glass that every method crosses in a straight line. */
static inline bool kiln_face_is_pane(const kiln_scene *scene, size_t face)
{
    return kiln_face_material(scene, face)->kind == KILN_MATERIAL_GLASS;
}

typedef struct {
    kiln_rgb through, back;
} kiln_pane_shares;

/* What one face of a pane lets through and mirrors, for the cosine of the angle of incidence. */
static inline kiln_pane_shares kiln_pane_optics(const kiln_scene *scene, size_t face, double cosine)
{
    (void)cosine;
    return (kiln_pane_shares){kiln_face_material(scene, face)->tint, kiln_grey(0)};
}
