/* The luminaires of a scene. */
#pragma once

#include "kiln/luminaires.h"
#include "scene/scene.h"

/* The work of kiln_scene_luminaire_count and kiln_scene_luminaires. */
size_t kiln_luminaire_count(const kiln_scene *scene);
void kiln_luminaires_list(const kiln_scene *scene, kiln_luminaire_facts *list);

/* The directions of C0, C90 and gamma 180 that `data` asks for. East is +X. */
kiln_frame kiln_luminaire_frame(const kiln_luminaire_data *data, kiln_vec3 up);

/* Makes the lamp a luminaire of that photometry, in the frame that it has: sets its body and its
 * axis. */
void kiln_luminaire_fit(const kiln_scene *scene, const kiln_photometry *photometry,
                        kiln_point_lamp *lamp);

/* Moves each luminaire that is set in a ceiling, a wall or a floor just clear of it, since a model
 * seldom has the hole that a real one is fitted in. */
bool kiln_luminaires_mount(kiln_context *ctx, kiln_scene *scene);

/* Where no unit is stated, finds luminaires that are too high above their floors for a metre to be
 * a safe guess. That is a failure if it `refuses`, and else a warning. */
bool kiln_luminaires_check_unit(kiln_context *ctx, const kiln_scene *scene, bool refuses);
