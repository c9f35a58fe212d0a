/* Both projections keep lines straight, so a solid's image lies within the hull of the images of
 * its box's corners. Strips along that box's edges fit the hull closely, even for a long rod. */
#include "tracer/hyper/retina.h"

/* The point's place in the picture, as x and y. False if it is not in front of both eyes. */
static bool project(const kiln_gaze *gaze, kiln_vec4 point, kiln_vec3 *pixel)
{
    const kiln_observer *observer = &gaze->observer;
    const kiln_view *view = &gaze->view;
    const kiln_vec4 offset = kiln_sub4(point, observer->eye);
    const double depth = kiln_dot4(offset, observer->forward);
    const kiln_vec3 seen =
        kiln_sub(kiln_scale(kiln_observer_across(observer, offset), 1 / (depth * observer->spread)),
                 view->eye);
    const double side = view->pixel * (view->orthographic ? 1 : kiln_dot(seen, view->forward));
    *pixel = (kiln_vec3){0.5 * view->width + kiln_dot(seen, view->right) / side,
                         0.5 * view->height - kiln_dot(seen, view->up) / side, 0};
    return depth > 0 && side > 0 && kiln_length(*pixel) < 1e9;
}

static void add_strip(kiln_strips *outline, const kiln_vec3 *corners, kiln_vec3 along)
{
    if (kiln_length(along) == 0)
        return;
    const kiln_vec3 normal = kiln_unit((kiln_vec3){-along.y, along.x, 0});
    kiln_span range = kiln_span_empty();
    for (int i = 0; i < KILN_SOLID_CORNERS; i++)
        range = kiln_span_with(range, kiln_dot(normal, corners[i]));
    outline->strips[outline->count].x = normal.x;
    outline->strips[outline->count].y = normal.y;
    outline->strips[outline->count++].range = range;
}

kiln_strips kiln_strips_of(const kiln_gaze *gaze, const kiln_solid *solid)
{
    kiln_strips outline = {0};
    kiln_vec3 corners[KILN_SOLID_CORNERS];
    for (int i = 0; i < KILN_SOLID_CORNERS; i++)
        if (!project(gaze, kiln_solid_corner(solid, i), &corners[i]))
            return outline;
    for (int k = KILN_AXES - 1; k >= 0; k--) { /* a cylinder's own axis comes first */
        kiln_vec3 along = {0, 0, 0};
        for (int i = 0; i < KILN_SOLID_CORNERS; i++)
            along = kiln_add_scaled(along, corners[i], i >> k & 1 ? 1 : -1);
        add_strip(&outline, corners, along);
    }
    add_strip(&outline, corners, (kiln_vec3){1, 0, 0});
    add_strip(&outline, corners, (kiln_vec3){0, 1, 0});
    return outline;
}
