#include "mesh/flush/plane_fit.h"

/* Before the first point, the plane may lie anywhere, with slopes of 0 give or take 1. */
kiln_plane_fit kiln_plane_fit_start(kiln_vec3 origin, kiln_frame frame, bool keeps_bitangent)
{
    return (kiln_plane_fit){origin, frame, {{1e-30}, {0, 1}, {0, 0, keeps_bitangent ? 1e30 : 1}}};
}

/* With R^T w = (1, x, y), the fitted z is w . Q^T z, and its variance is w . w. */
kiln_plane_offset kiln_plane_fit_offset(const kiln_plane_fit *fit, kiln_vec3 point)
{
    const double(*r)[4] = fit->rows;
    const kiln_vec3 at = kiln_to_frame(&fit->frame, kiln_sub(point, fit->origin));
    kiln_vec3 w;
    w.x = 1 / r[0][0];
    w.y = (at.x - r[0][1] * w.x) / r[1][1];
    w.z = (at.y - r[0][2] * w.x - r[1][2] * w.y) / r[2][2];
    return (kiln_plane_offset){at.z - kiln_dot(w, (kiln_vec3){r[0][3], r[1][3], r[2][3]}),
                               kiln_length(w)};
}

void kiln_plane_fit_offer(kiln_plane_fit *fit, kiln_vec3 point, double error)
{
    if (2 * kiln_plane_fit_offset(fit, point).error <= error)
        return;
    const kiln_vec3 at = kiln_to_frame(&fit->frame, kiln_sub(point, fit->origin));
    double row[4] = {1 / error, at.x / error, at.y / error, at.z / error};
    for (int i = 0; i < 3; i++) {
        double *upper = fit->rows[i];
        const double length = sqrt(upper[i] * upper[i] + row[i] * row[i]);
        const double cosine = upper[i] / length, sine = row[i] / length;
        for (int k = i; k < 4; k++) {
            const double above = upper[k];
            upper[k] = cosine * above + sine * row[k];
            row[k] = cosine * row[k] - sine * above;
        }
    }
}

kiln_vec3 kiln_plane_fit_gradient(const kiln_plane_fit *fit)
{
    const double(*r)[4] = fit->rows;
    const double c = r[2][3] / r[2][2], b = (r[1][3] - r[1][2] * c) / r[1][1];
    return kiln_from_frame(&fit->frame, (kiln_vec3){-b, -c, 1});
}
