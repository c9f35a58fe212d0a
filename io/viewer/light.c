#include "io/viewer/sections.h"

#include "base/memory.h"
#include "scene/outdoors.h"
#include "solution/backlight.h"
#include "solution/mix.h"

enum { WIDEST_PANORAMA = 1024, STANDARD_SKY_ROWS = 128 };

/* Adds the layers that a pass holds of one light group at a node, times `weight`. */
static kiln_rgb add_node(const kiln_solution *solution, size_t node, size_t group, kiln_pass pass,
                         kiln_rgb weight, kiln_rgb sum)
{
    const kiln_rgb *layers = kiln_node_layers(solution, node, group);
    for (int layer = 0; layer < KILN_LAYER_COUNT; layer++)
        if (pass == KILN_PASS_AO || kiln_pass_holds(pass, (kiln_layer)layer))
            sum = kiln_rgb_add(sum, kiln_rgb_mul(layers[layer], weight));
    return sum;
}

/* Irradiance / pi: what falls on the spot, or else what it shows of the light behind it. */
static kiln_rgb light_at(const kiln_viewer_layout *layout, kiln_spot spot, bool is_backlight,
                         size_t group, kiln_pass pass)
{
    const kiln_solution *solution = layout->solution;
    const float shares[3] = {1 - spot.at.u - spot.at.v, spot.at.u, spot.at.v};
    const kiln_rgb ratio =
        is_backlight ? kiln_side_backlighting(solution, spot.side) : kiln_grey(1);
    kiln_rgb sum = {0};
    for (size_t i = 0, corner = 3 * (size_t)spot.side; i < 3; i++, corner++) {
        const uint32_t node =
            is_backlight ? kiln_node_behind(solution, corner) : layout->disguise->nodes[corner];
        if (node != KILN_NONE)
            sum = add_node(solution, node, group, pass,
                           kiln_rgb_scale(ratio, shares[i] / (float)KILN_PI), sum);
    }
    return sum;
}

static void fill_set(const kiln_viewer_layout *layout, size_t group, kiln_pass pass,
                     kiln_rgb *light)
{
    for (size_t i = 0; i < layout->spot_count; i++)
        light[i] = light_at(layout, layout->spots[i], false, group, pass);
    for (const kiln_part *part = layout->parts; part < layout->parts + layout->part_count; part++)
        for (size_t i = 0; part->first_backlight && i < part->vertex_count; i++)
            light[part->first_backlight + i] =
                light_at(layout, layout->spots[part->first_spot + i], true, group, pass);
}

void kiln_viewer_add_light(kiln_payload *payload, const kiln_viewer_layout *layout, kiln_pass pass)
{
    const kiln_solution *solution = layout->solution;
    kiln_json_number(&payload->json, payload->json.root, "setCount", (double)solution->group_count);
    kiln_rgb *light;
    if (!KILN_NEW(payload->ctx, light, layout->light_count))
        return;
    for (size_t group = 0; group < solution->group_count && kiln_still_wanted(payload->ctx);
         group++) {
        fill_set(layout, group, pass, light);
        kiln_payload_light(payload, light, layout->light_count);
    }
    kiln_free(light);
}

/* Each texel is the mean of a square of the environment map's. */
static void add_panorama(kiln_payload *payload, cJSON *sky, const kiln_environment *environment)
{
    const int longer =
        environment->width > environment->height ? environment->width : environment->height;
    const size_t side = 1 + (size_t)(longer - 1) / WIDEST_PANORAMA;
    const size_t columns = (size_t)environment->width, rows = (size_t)environment->height;
    const size_t width = (columns + side - 1) / side, height = (rows + side - 1) / side;
    kiln_rgb *texels;
    if (!KILN_NEW(payload->ctx, texels, width * height))
        return;
    for (size_t y = 0; y < height * side; y++)
        for (size_t x = 0; x < width * side; x++) {
            const size_t row = y * rows / (height * side), column = x * columns / (width * side);
            kiln_rgb *sum = &texels[y / side * width + x / side];
            *sum = kiln_rgb_add_scaled(*sum, environment->texels[row * columns + column],
                                       1 / (float)(side * side));
        }
    kiln_json_numbers(&payload->json, sky, "size", (double[]){(double)width, (double)height}, 2);
    kiln_json_number(&payload->json, sky, "turns", environment->turns);
    kiln_payload_light(payload, texels, width * height);
    kiln_free(texels);
}

/* The page shows a standard sky as a panorama. The page's own axes have Y up. */
static void add_standard_sky(kiln_payload *payload, cJSON *sky, const kiln_scene *scene)
{
    kiln_environment map = {.width = 2 * STANDARD_SKY_ROWS, .height = STANDARD_SKY_ROWS};
    if (!KILN_NEW(payload->ctx, map.texels, (size_t)map.width * (size_t)map.height))
        return;
    const kiln_frame axes = kiln_scene_axes(scene);
    kiln_rgb *texel = map.texels;
    for (int row = 0; row < map.height; row++)
        for (int column = 0; column < map.width; column++) {
            const double down = KILN_PI * (row + 0.5) / map.height;
            const double round = KILN_PI * ((column + 0.5) / map.height - 1);
            const kiln_vec3 direction = kiln_from_frame(
                &axes, (kiln_vec3){sin(down) * cos(round), cos(down), sin(down) * sin(round)});
            *texel++ = kiln_rgb_add(kiln_outdoors_skylight(scene, direction),
                                    kiln_sunlit_ground(scene, direction));
        }
    add_panorama(payload, sky, &map);
    kiln_free(map.texels);
}

void kiln_viewer_add_sky(kiln_payload *payload, const kiln_solution *solution)
{
    const kiln_sky *sky = &solution->scene->sky;
    cJSON *item = kiln_json_object(&payload->json, payload->json.root, "sky");
    kiln_payload_rgb(payload, item, "radiance", sky->radiance);
    kiln_payload_rgb(payload, item, "rise", sky->rise);
    kiln_json_number(&payload->json, item, "set", solution->groups.sky);
    if (sky->environment)
        add_panorama(payload, item, sky->environment);
    else if (sky->type)
        add_standard_sky(payload, item, solution->scene);
}
