#include "io/viewer/sections.h"
#include "scene/decals.h"

#define UV_STEP 0x1p-16

/* Rounding moves a point by under half the distance at which two points count as one. */
static void add_vertices(kiln_payload *payload, const kiln_viewer_layout *layout)
{
    const kiln_solution *solution = layout->solution;
    const double step = solution->scene->model.tolerance.low / 2;
    kiln_json_number(&payload->json, payload->json.root, "positionStep", step);
    kiln_json_number(&payload->json, payload->json.root, "uvStep", UV_STEP);
    const kiln_viewer_vertex *end = layout->vertices + layout->vertex_count;
    for (int axis = 0; axis < 3; axis++) {
        int64_t last = 0;
        for (const kiln_viewer_vertex *vertex = layout->vertices; vertex < end; vertex++) {
            const kiln_vec3 position =
                kiln_add(solution->mesh.positions[vertex->position],
                         kiln_decal_shift(&solution->scene->model, vertex->face));
            kiln_payload_step(payload, kiln_component(position, axis) / step, &last);
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        int64_t last = 0;
        for (const kiln_viewer_vertex *vertex = layout->vertices; vertex < end; vertex++)
            kiln_payload_step(payload, (axis ? vertex->uv.v : vertex->uv.u) / UV_STEP, &last);
    }
}

/* A corner is written as its distance back from the first vertex not yet used. */
static void add_triangles(kiln_payload *payload, const kiln_viewer_layout *layout)
{
    for (const kiln_part *part = layout->parts; part < layout->parts + layout->part_count; part++) {
        const uint32_t *corners = &layout->corners[3 * (size_t)part->first_triangle];
        int64_t fresh = 0;
        for (size_t i = 0; part->instance == part->owner && i < 3 * (size_t)part->triangle_count;
             i++) {
            kiln_payload_integer(payload, fresh - corners[i]);
            fresh += corners[i] == fresh;
        }
    }
}

void kiln_viewer_add_geometry(kiln_payload *payload, const kiln_viewer_layout *layout)
{
    kiln_json *json = &payload->json;
    kiln_json_number(json, json->root, "vertexCount", (double)layout->vertex_count);
    kiln_json_number(json, json->root, "spotCount", (double)layout->spot_count);
    kiln_json_number(json, json->root, "lightCount", (double)layout->light_count);
    kiln_json_number(json, json->root, "triangleCount", (double)layout->triangle_count);
    add_vertices(payload, layout);
    add_triangles(payload, layout);
}

/* For each frame, the matrix from the owner's vertices to the instance, in the model's coordinates:
 * three axes and the origin, as floats. */
static void add_track(kiln_payload *payload, const kiln_scene *scene, const kiln_motion *motion,
                      const kiln_part *part)
{
    kiln_affine to_baked = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, scene->model.origin};
    if (part->owner != part->instance) {
        const kiln_affine back = kiln_affine_inverse(&scene->placed[part->owner].matrix);
        const kiln_affine to_source = kiln_affine_compose(&back, &to_baked);
        to_baked = kiln_affine_compose(&scene->placed[part->instance].matrix, &to_source);
    }
    const kiln_affine *moves = &motion->matrices[part->instance * motion->frame_count];
    for (size_t frame = 0; frame < motion->frame_count; frame++) {
        const kiln_affine matrix = kiln_affine_compose(&moves[frame], &to_baked);
        for (int i = 0; i < 4; i++) {
            const kiln_vec3 v =
                i < 3 ? matrix.axes[i] : kiln_sub(matrix.origin, scene->model.origin);
            const float column[3] = {(float)v.x, (float)v.y, (float)v.z};
            kiln_payload_bytes(payload, column, sizeof column);
        }
    }
}

void kiln_viewer_add_parts(kiln_payload *payload, const kiln_viewer_layout *layout,
                           const kiln_motion *motion)
{
    kiln_json *json = &payload->json;
    cJSON *parts = kiln_json_array(json, json->root, "parts");
    double tracks = 0;
    for (const kiln_part *part = layout->parts; part < layout->parts + layout->part_count; part++) {
        cJSON *item = kiln_json_object(json, parts, NULL);
        kiln_json_number(json, item, "material", part->material);
        kiln_json_number(json, item, "firstVertex", part->first_vertex);
        kiln_json_number(json, item, "firstSpot", part->first_spot);
        kiln_json_number(json, item, "firstTriangle", part->first_triangle);
        kiln_json_number(json, item, "triangleCount", part->triangle_count);
        if (part->first_backlight)
            kiln_json_number(json, item, "firstBacklight", part->first_backlight);
        if (part->emits)
            kiln_json_true(json, item, "emits");
        if (part->owner != part->instance)
            kiln_json_true(json, item, "borrows");
        if (part->instance == KILN_NONE)
            continue;
        if (part == layout->parts || part->instance != part[-1].instance) {
            add_track(payload, layout->solution->scene, motion, part);
            tracks++;
        }
        kiln_json_number(json, item, "track", tracks - 1);
    }
    kiln_json_number(json, json->root, "trackCount", tracks);
    kiln_json_number(json, json->root, "frameCount", (double)motion->frame_count);
}

void kiln_viewer_add_labels(kiln_payload *payload, const kiln_viewer_layout *layout)
{
    kiln_json *json = &payload->json;
    const kiln_scene *scene = layout->solution->scene;
    cJSON *labels = kiln_json_array(json, json->root, "labels");
    const kiln_face *last = NULL;
    for (size_t i = 0; i < layout->spot_count; i++) {
        const kiln_face *face = kiln_side_face(layout->solution, layout->spots[i].side);
        if (last && face->object == last->object && face->material == last->material)
            continue;
        const char *object =
            face->object < scene->model.name_count ? scene->model.names[face->object] : "";
        const char *material = scene->materials[face->material].name;
        cJSON *label = kiln_json_object(json, labels, NULL);
        kiln_json_number(json, label, "firstSpot", (double)i);
        kiln_json_text(json, label, "object", object);
        kiln_json_text(json, label, "material", material ? material : "");
        last = face;
    }
}
