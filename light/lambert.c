#include "light/lambert.h"

#include "mesh/clip.h"

double kiln_lambert_factor(kiln_vec3 point, kiln_vec3 normal, const kiln_vec3 corners[3])
{
    kiln_vec3 whole[3], above[4];
    double heights[3];
    for (int i = 0; i < 3; i++) {
        whole[i] = kiln_sub(corners[i], point);
        heights[i] = kiln_dot(whole[i], normal);
    }
    if (heights[0] <= 0 && heights[1] <= 0 && heights[2] <= 0)
        return 0;
    const kiln_clipper horizon = {sizeof *above, 4, 0};
    const int count = kiln_clip_polygon(horizon, whole, heights, 3, above, NULL).above;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += kiln_lambert_edge(normal, above[i], above[(i + 1) % count]);
    return kiln_max(sum / (2 * KILN_PI), 0);
}
