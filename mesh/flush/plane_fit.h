/* A plane z = a + b x + c y in a frame, fitted by weighted least squares to one point after
 * another. Givens rotations keep it accurate however the weights differ. */
#pragma once

#include "base/vec.h"

typedef struct {
    kiln_vec3 origin;
    kiln_frame frame;
    double rows[3][4]; /* R and Q^T z of the QR factorisation */
} kiln_plane_fit;

/* With `keeps_bitangent`, c stays 0, as it must for points on a line along the tangent. */
kiln_plane_fit kiln_plane_fit_start(kiln_vec3 origin, kiln_frame frame, bool keeps_bitangent);

/* Takes in a point that may be `error` off the plane, unless the plane is known twice as well there
 * already. So a crowd of points in one place has no more say than a few. */
void kiln_plane_fit_offer(kiln_plane_fit *fit, kiln_vec3 point, double error);

typedef struct {
    double height; /* along the frame's normal */
    double error;  /* of the plane there, as the errors of its points add up in squares */
} kiln_plane_offset;

kiln_plane_offset kiln_plane_fit_offset(const kiln_plane_fit *fit, kiln_vec3 point);

/* The gradient of the height: the plane's normal, of about unit length. */
kiln_vec3 kiln_plane_fit_gradient(const kiln_plane_fit *fit);
