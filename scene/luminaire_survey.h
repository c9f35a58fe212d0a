/* Shows each luminaire of a scene the faces around it, above it and below it. */
#pragma once

#include "mesh/spatial/box_tree.h"
#include "scene/scene.h"

/* In metres. */
#define KILN_CLEARANCE 0.001 /* that is left between a body and a surface */
#define KILN_FLUSH 0.005 /* a middle this close to a surface is on it, whichever side it is on */
#define KILN_DEEPEST_RECESS 0.3 /* of a middle above the underside of its ceiling */

/* What the faces around one luminaire have shown. */
typedef struct {
    kiln_point_lamp *lamp;
    /* Along the vertical through its middle. The ceiling is the lowest face within
     * KILN_DEEPEST_RECESS below it, and the floor the highest that is farther down. */
    double to_ceiling, to_floor, to_above;
    double floor_area;     /* of that face */
    double past_furniture; /* to the floor, if `to_floor` ends on a desk */
    kiln_vec3 pushes[3]
                    [2]; /* the longest that any face asks for, mainly along each axis and back */
} kiln_luminaire_survey;

typedef struct kiln_survey_job kiln_survey_job;
typedef void kiln_face_visitor(const kiln_survey_job *job, kiln_luminaire_survey *found);

struct kiln_survey_job {
    kiln_context *ctx;
    const kiln_scene *scene;
    double metre; /* in the scene's units */
    kiln_luminaire_survey *surveys;
    kiln_box_tree tree; /* of the places where the luminaires look for faces */
    kiln_face_visitor *visit;
    kiln_vec3 corners[3], normal; /* of the face in hand */
};

/* Finds what lies above and below each of the `count` luminaires. Free job->surveys, after failure
 * too. */
bool kiln_survey_start(kiln_context *ctx, const kiln_scene *scene, size_t count,
                       kiln_survey_job *job);

/* Shows each luminaire the opaque faces that come near its body, or within `height` above or below
 * that. */
bool kiln_survey_faces(kiln_survey_job *job, size_t count, double height, kiln_face_visitor *visit);

/* Whether a point in the plane of the face in hand lies in it, or on its edge. */
bool kiln_surveyed_face_holds(const kiln_survey_job *job, kiln_vec3 point);

/* How far that face is below the luminaire's middle; NAN if it is steep, or to one side. */
double kiln_surveyed_face_depth(const kiln_survey_job *job, const kiln_luminaire_survey *found);
