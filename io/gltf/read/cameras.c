/* A camera looks along its node's -Z, with +Y at the top of the picture. */
#include "base/memory.h"
#include "io/gltf/read/reader.h"
#include "scene/camera.h"

enum { PERSPECTIVE, ORTHOGRAPHIC };

#define WIDEST_FOV 179

static bool read_lens(const kiln_asset *asset, const cJSON *json, kiln_camera *camera)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    const int type = kiln_gltf_choice(asset, json, "type", types);
    const cJSON *lens = kiln_gltf_object(asset, json, types[type]);
    if (type == ORTHOGRAPHIC) {
        camera->orthographic = true;
        camera->view_height = 2 * fabs(kiln_gltf_number(asset, lens, "ymag", 0));
    } else {
        camera->fov =
            kiln_clamp(kiln_gltf_number(asset, lens, "yfov", 0) / KILN_DEGREE, 0, WIDEST_FOV);
    }
    return kiln_asset_ok(asset);
}

/* glTF gives no target, but turntables and depth of field need one. It is put at the depth of the
 * scene's middle, or some way ahead of a camera that has passed that. */
static void aim(const kiln_gltf_reader *reader, const kiln_affine *matrix, kiln_vec3 forward,
                kiln_camera *camera)
{
    const kiln_vec3 eye = matrix->origin, middle = kiln_box_centre(reader->bounds);
    const double least = kiln_max(kiln_box_diagonal(reader->bounds) / 10, kiln_length(eye) / 1e6);
    const kiln_vec3 target =
        kiln_add_scaled(eye, forward, kiln_max(kiln_dot(kiln_sub(middle, eye), forward), least));
    const bool z_up = reader->options->z_up;
    camera->has_eye = camera->has_look_at = true;
    kiln_vec3_store(eye, camera->eye);
    kiln_vec3_store(target, camera->look_at);
    camera->roll = kiln_camera_roll_for(camera, (kiln_vec3){0, !z_up, z_up}, matrix->axes[1]);
}

static bool read_camera(kiln_gltf_reader *reader, uint32_t index, kiln_name_set *names)
{
    const kiln_asset *asset = reader->asset;
    kiln_scene *scene = reader->scene;
    const cJSON *node = kiln_asset_item(asset, KILN_ASSET_NODES, index);
    const cJSON *json = kiln_gltf_referent(asset, node, "camera", KILN_ASSET_CAMERAS);
    const kiln_affine *matrix = &reader->nodes[index].matrix;
    if (!json || kiln_affine_handedness(matrix) == 0)
        return kiln_asset_ok(asset);
    kiln_named_camera added = {0};
    const char *name = kiln_gltf_name(node) ? kiln_gltf_name(node) : kiln_gltf_name(json);
    uint32_t number;
    if (!read_lens(asset, json, &added.camera) ||
        !kiln_gltf_check_reach(asset, node, matrix->origin) ||
        !kiln_name_set_add_unique(reader->ctx, names, name ? name : "camera", &number) ||
        !KILN_RESERVE(reader->ctx, scene->cameras, scene->camera_count + 1))
        return false;
    aim(reader, matrix, kiln_scale(kiln_unit(matrix->axes[2]), -1), &added.camera);
    added.name = kiln_copy_text(reader->ctx, names->texts[number]);
    scene->cameras[scene->camera_count++] = added;
    return added.name != NULL;
}

bool kiln_gltf_read_cameras(kiln_gltf_reader *reader)
{
    kiln_name_set names = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < reader->asset->counts[KILN_ASSET_NODES]; i++)
        ok = !reader->nodes[i].is_shown || read_camera(reader, i, &names);
    kiln_name_set_free(&names);
    return ok;
}
