/* Makes a scene from a file or from memory, and applies the options to it. */
#include "scene/scene.h"

#include "api/hyper.h"
#include "api/mesh_data.h"
#include "base/memory.h"
#include "io/assembly/assemble.h"
#include "io/environment_read.h"
#include "io/finder.h"
#include "io/lua/read.h"
#include "io/names.h"
#include "io/obj_read.h"
#include "scene/glass.h"

#include <string.h>
#include <strings.h>

/* The default daylight, with Y up. The sun stands 68 degrees high and mostly along X, so that it
 * reaches the floor of a narrow court. Grey ground then has a radiance of
 * 0.6 (4.2 sin(68 degrees) / pi + 0.52) = 1.06. */
static const kiln_vec3 daylight_sun = {0.355, 0.927, 0.12};
static const kiln_rgb daylight_sun_irradiance = {4.4f, 4.2f, 3.8f};
static const kiln_rgb daylight_sky = {0.44f, 0.53f, 0.68f};
static const kiln_rgb gradient_nadir = {1, 1, 1}, gradient_zenith = {0.5f, 0.7f, 1};
static const double sun_radius = 0.53 / 2 * KILN_PI / 180;

static bool check_light(kiln_context *ctx, const char *option, const double rgb[3])
{
    for (int i = 0; i < 3; i++)
        if (!(rgb[i] >= 0 && rgb[i] <= KILN_MAX_RADIANCE))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT, "%s has %g; each value lies between 0 and %g",
                             option, rgb[i], KILN_MAX_RADIANCE);
    return true;
}

/* Zero if `xyz` names no direction. Dividing by the largest part first avoids overflow. */
static kiln_vec3 direction_of(const double xyz[3])
{
    const double largest = fmax(fabs(xyz[0]), fmax(fabs(xyz[1]), fabs(xyz[2])));
    const kiln_vec3 scaled = {xyz[0] / largest, xyz[1] / largest, xyz[2] / largest};
    return isfinite(kiln_length(scaled)) ? kiln_unit(scaled) : (kiln_vec3){0, 0, 0};
}

static bool check_options(kiln_context *ctx, const kiln_scene_options *options)
{
    if (options->has_sun && kiln_length(direction_of(options->sun)) == 0)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--sun is %g,%g,%g; give the direction toward the sun, such as 1,2,1",
                         options->sun[0], options->sun[1], options->sun[2]);
    for (size_t i = 0; i < options->override_count; i++)
        if (!options->overrides || !options->overrides[i].name ||
            (unsigned)options->overrides[i].kind > KILN_MATERIAL_HIDDEN)
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "material override %zu needs a name and a kind of material", i);
    return (!options->has_sky || check_light(ctx, "--sky", options->sky)) &&
           (!options->has_sun_irradiance ||
            check_light(ctx, "--sun-irradiance", options->sun_irradiance));
}

static size_t convert_matches(kiln_context *ctx, kiln_scene *scene,
                              const kiln_material_override *override, bool exactly)
{
    char wanted_key[KILN_FOLDED_SIZE], key[KILN_FOLDED_SIZE];
    const char *wanted = exactly ? override->name : kiln_name_fold(override->name, wanted_key);
    size_t count = 0;
    for (size_t i = 0; i < scene->material_count; i++) {
        const char *name = scene->materials[i].name;
        if (strcmp(wanted, exactly ? name : kiln_name_fold(name, key)) == 0) {
            if (!kiln_material_convert(&scene->materials[i], override->kind))
                kiln_report(
                    ctx, KILN_NOTE_INFO, "unchanged-material",
                    "--material changes nothing in \"%.200s\", which is of that kind already",
                    name);
            count++;
        }
    }
    return count;
}

static bool apply_overrides(kiln_context *ctx, const kiln_scene_options *options, kiln_scene *scene)
{
    for (size_t i = 0; i < options->override_count; i++) {
        const kiln_material_override *override = &options->overrides[i];
        if (!convert_matches(ctx, scene, override, true) &&
            !convert_matches(ctx, scene, override, false))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "--material names \"%s\", which no face uses; "
                             "`kiln check` lists the materials",
                             override->name);
    }
    return true;
}

static bool read_sky(kiln_context *ctx, const char *path, kiln_scene *scene)
{
    if (!kiln_environment_read(ctx, path, &scene->sky.picture) ||
        !KILN_RESERVE(ctx, scene->files, scene->file_count + 1))
        return false;
    scene->sky.radiance = scene->sky.picture->mean;
    scene->files[scene->file_count] = kiln_copy_text(ctx, path);
    return scene->files[scene->file_count++] != NULL;
}

static bool light_sky(kiln_context *ctx, const kiln_scene_options *options, kiln_scene *scene)
{
    const bool sun_given = options->has_sun || options->has_sun_irradiance;
    const bool sky_given = options->has_sky || options->sky_gradient || options->sky_file;
    const kiln_vec3 sun = kiln_unit(daylight_sun);
    kiln_sky *sky = &scene->sky;
    *sky = (kiln_sky){
        .sun = options->z_up ? (kiln_vec3){sun.x, -sun.z, sun.y} : sun,
        .sun_radius = sun_radius,
        .is_default =
            !options->daylight && !sky_given && !sun_given && !kiln_scene_has_lamps(scene),
    };
    const bool daylight = options->daylight || sky->is_default;
    if (daylight)
        sky->radiance = daylight_sky;
    if (daylight || sun_given)
        sky->sun_irradiance = daylight_sun_irradiance;
    if (options->has_sky)
        sky->radiance = kiln_rgb_from(options->sky);
    if (options->sky_gradient) {
        sky->rise = kiln_rgb_scale(kiln_rgb_sub(gradient_zenith, gradient_nadir), 0.5f);
        sky->radiance = kiln_rgb_add(gradient_nadir, sky->rise);
    }
    if (options->has_sun)
        sky->sun = direction_of(options->sun);
    if (options->has_sun_irradiance)
        sky->sun_irradiance = kiln_rgb_from(options->sun_irradiance);
    if (sky->is_default)
        kiln_report(ctx, KILN_NOTE_INFO, "default-daylight",
                    "no face emits light, so the default daylight is used; "
                    "give a material a Ke, or set --sky or --sun, to replace it");
    return !options->sky_file || read_sky(ctx, options->sky_file, scene);
}

static bool place_model(kiln_context *ctx, kiln_scene *scene)
{
    if (!kiln_scene_recentre(ctx, scene))
        return false;
    const double diagonal = kiln_box_diagonal(scene->model.bounds);
    return diagonal >= KILN_MIN_DIAGONAL ||
           kiln_fail(ctx, scene->file_count ? KILN_ERR_INPUT : KILN_ERR_ARGUMENT,
                     "%s: the faces span %g units; a scene must span at least %g",
                     scene->file_count ? scene->files[0] : "the mesh", diagonal, KILN_MIN_DIAGONAL);
}

static bool finish_scene(kiln_context *ctx, const kiln_scene_options *options, kiln_scene *scene)
{
    scene->up = options->z_up ? (kiln_vec3){0, 0, 1} : (kiln_vec3){0, 1, 0};
    return place_model(ctx, scene) && apply_overrides(ctx, options, scene) &&
           light_sky(ctx, options, scene) && kiln_glass_classify(ctx, scene) &&
           kiln_stage(ctx, "reading", 1) && kiln_progress(ctx, 1);
}

static const kiln_light *find_light(const kiln_description *description, kiln_light_kind kind)
{
    for (size_t i = 0; i < description->light_count; i++)
        if (description->lights[i].kind == kind)
            return &description->lights[i];
    return NULL;
}

static void store_rgb(kiln_rgb color, double rgb[3])
{
    rgb[0] = color.r;
    rgb[1] = color.g;
    rgb[2] = color.b;
}

/* The file's sun and sky fill in what the options leave open. */
static bool finish_described(kiln_context *ctx, const kiln_description *description,
                             kiln_scene_options options, kiln_scene *scene)
{
    const kiln_light *sun = find_light(description, KILN_LIGHT_SUN);
    const kiln_light *sky = find_light(description, KILN_LIGHT_SKY);
    char sky_path[KILN_PATH_SIZE];
    options.z_up = description->z_up;
    if (sun && !options.has_sun && !options.daylight) {
        options.has_sun = true;
        memcpy(options.sun, sun->direction, sizeof options.sun);
    }
    if (sun && !options.has_sun_irradiance && !options.daylight) {
        options.has_sun_irradiance = true;
        store_rgb(sun->power, options.sun_irradiance);
    }
    if (sky && !options.has_sky && !options.sky_gradient && !options.sky_file &&
        !options.daylight) {
        options.has_sky = true;
        store_rgb(sky->power, options.sky);
        options.sky_gradient = sky->gradient;
        options.sky_file = sky->file ? sky_path : NULL;
        if (sky->file && !kiln_description_find(ctx, description, sky->line, sky->file, sky_path))
            return false;
    }
    if (!finish_scene(ctx, &options, scene))
        return false;
    if (sun)
        scene->sky.sun_radius = sun->angle / 2 * KILN_PI / 180;
    return true;
}

static bool read_scene_file(kiln_context *ctx, const char *path, const kiln_scene_options *options,
                            kiln_scene *scene)
{
    kiln_description description;
    bool ok = kiln_description_read(ctx, path, options->time, options->z_up, &description);
    if (ok && description.dimensions == 4)
        ok = kiln_hyper_adopt(ctx, &description, options, scene);
    else if (ok)
        ok = kiln_assemble(ctx, &description, options->share_meshes && !options->override_count,
                           scene) &&
             finish_described(ctx, &description, *options, scene);
    kiln_description_free(&description);
    return ok;
}

/* Read as OBJ text, these would get a message about some byte or statement in them. */
static bool check_format(kiln_context *ctx, const char *path)
{
    static const char model[] = "Kiln reads OBJ, so export or convert the model to that";
    static const char packed[] = "unpack it, and name the OBJ file";
    static const char *const others[][2] = {
        {".glb", model},
        {".gltf", model},
        {".ply", model},
        {".stl", model},
        {".fbx", model},
        {".dae", model},
        {".3ds", model},
        {".blend", model},
        {".skp", model},
        {".usdz", model},
        {".gz", packed},
        {".zip", packed},
        {".mtl", "name the OBJ file that uses these materials"},
        {".vs3", "only `kiln view-factors` reads View3D's files"}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof others / sizeof *others; i++)
        if (strcasecmp(extension, others[i][0]) == 0)
            return kiln_fail(ctx, KILN_ERR_INPUT, "%s: a %s file cannot be the scene; %s", path,
                             others[i][0], others[i][1]);
    return true;
}

/* Reads `mesh` if there is one, else `path`. */
static kiln_status make_scene(kiln_context *ctx, const char *path, const kiln_mesh_data *mesh,
                              const kiln_scene_options *options, kiln_scene **out)
{
    static const kiln_scene_options defaults;
    kiln_enter(ctx);
    *out = NULL;
    if (!path && !mesh)
        return kiln_leave(ctx, kiln_fail(ctx, KILN_ERR_ARGUMENT, "no scene was given"));
    if (!options)
        options = &defaults;
    kiln_scene *scene = NULL;
    bool ok =
        check_options(ctx, options) && (mesh || check_format(ctx, path)) && KILN_NEW(ctx, scene, 1);
    if (ok && !mesh && kiln_names_scene_file(path))
        ok = read_scene_file(ctx, path, options, scene);
    else if (ok)
        ok = (mesh ? kiln_mesh_data_read(ctx, mesh, scene) : kiln_obj_read(ctx, path, scene)) &&
             finish_scene(ctx, options, scene);
    if (ok)
        *out = scene;
    else
        kiln_scene_free(scene);
    return kiln_leave(ctx, ok);
}

kiln_status kiln_scene_load(kiln_context *ctx, const char *path, const kiln_scene_options *options,
                            kiln_scene **out)
{
    return make_scene(ctx, path, NULL, options, out);
}

kiln_status kiln_scene_from_mesh(kiln_context *ctx, const kiln_mesh_data *mesh,
                                 const kiln_scene_options *options, kiln_scene **out)
{
    return make_scene(ctx, NULL, mesh, options, out);
}
