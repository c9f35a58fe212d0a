#include "io/viewer/sections.h"

#include "base/memory.h"
#include "solution/mix.h"

enum { WIDEST_PANORAMA = 1024 };

/* Irradiance / pi. */
static kiln_rgb light_of_set(const kiln_viewer_layout *layout, kiln_spot spot, size_t group,
                             kiln_pass pass)
{
    const kiln_solution *solution = layout->solution;
    const float shares[3] = {1 - spot.at.u - spot.at.v, spot.at.u, spot.at.v};
    kiln_rgb sum = {0};
    for (int i = 0; i < 3; i++) {
        const size_t node = layout->disguise->nodes[3 * (size_t)spot.side + i];
        const kiln_rgb *layers =
            &solution->irradiance[(node * solution->group_count + group) * KILN_LAYER_COUNT];
        for (int layer = 0; layer < KILN_LAYER_COUNT; layer++)
            if (pass == KILN_PASS_AO || kiln_pass_holds(pass, (kiln_layer)layer))
                sum = kiln_rgb_add_scaled(sum, layers[layer], shares[i] / (float)KILN_PI);
    }
    return sum;
}

void kiln_viewer_add_light(kiln_payload *payload, const kiln_viewer_layout *layout, kiln_pass pass)
{
    const kiln_solution *solution = layout->solution;
    kiln_json_number(&payload->json, payload->json.root, "setCount", (double)solution->group_count);
    kiln_rgb *light;
    if (!KILN_NEW(payload->ctx, light, layout->spot_count))
        return;
    for (size_t group = 0; group < solution->group_count && kiln_still_wanted(payload->ctx);
         group++) {
        for (size_t i = 0; i < layout->spot_count; i++)
            light[i] = light_of_set(layout, layout->spots[i], group, pass);
        kiln_payload_light(payload, light, layout->spot_count);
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

void kiln_viewer_add_sky(kiln_payload *payload, const kiln_solution *solution)
{
    const kiln_sky *sky = &solution->scene->sky;
    cJSON *item = kiln_json_object(&payload->json, payload->json.root, "sky");
    kiln_payload_rgb(payload, item, "radiance", sky->radiance);
    kiln_payload_rgb(payload, item, "rise", sky->rise);
    kiln_json_number(&payload->json, item, "set", solution->groups.sky);
    if (sky->environment)
        add_panorama(payload, item, sky->environment);
}
