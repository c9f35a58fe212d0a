#include "tests/support/stills.h"

#include "tests/support/obj_text.h"

static void expect_ok(const studio *set, kiln_status status)
{
    if (status != KILN_OK)
        fail_msg("%s", kiln_context_error(set->space->ctx));
}

studio studio_open(workspace *space, const char *mtl)
{
    const studio set = {.space = space, .obj = obj_open(space, "set", mtl)};
    fputs("vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n", set.obj);
    return set;
}

void studio_close(studio *set)
{
    kiln_image_free(set->image);
    kiln_renderer_free(set->plain);
    kiln_renderer_free(set->solved);
    kiln_solution_free(set->solution);
    kiln_scene_free(set->scene);
}

void studio_quad(studio *set, const char *material, kiln_vec3 centre, kiln_vec3 u, kiln_vec3 v)
{
    for (int i = 0; i < 4; i++)
        obj_vector(set->obj, "v",
                   kiln_add_scaled(kiln_add_scaled(centre, u, i == 1 || i == 2 ? 1 : -1), v,
                                   i > 1 ? 1 : -1));
    fprintf(set->obj, "usemtl %s\nf -4/1 -3/2 -2/3 -1/4\n", material);
}

void studio_cube(studio *set, const char *material, kiln_vec3 centre, double half, unsigned missing)
{
    const kiln_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 6; i++) {
        const double sign = i < 3 ? 1 : -1;
        if (!(missing >> i & 1))
            studio_quad(set, material, kiln_add_scaled(centre, axes[i % 3], sign * fabs(half)),
                        kiln_scale(axes[(i + 1) % 3], sign * half),
                        kiln_scale(axes[(i + 2) % 3], fabs(half)));
    }
}

void studio_ball(studio *set, const char *material, kiln_vec3 centre, double radius)
{
    obj_ball(set->obj, material, centre, radius, 8, false);
}

void studio_load(studio *set, const kiln_scene_options *options)
{
    assert_int_equal(fclose(set->obj), 0);
    const kiln_scene_options night = {.has_sky = true};
    expect_ok(set, kiln_scene_load(set->space->ctx, workspace_path(set->space, "set.obj"),
                                   options ? options : &night, &set->scene));
}

const kiln_renderer *studio_renderer(studio *set, kiln_method method)
{
    kiln_context *ctx = set->space->ctx;
    if (method != KILN_METHOD_RADIOSITY) {
        if (!set->plain)
            expect_ok(set, kiln_renderer_from_scene(ctx, set->scene, &set->plain));
        return set->plain;
    }
    if (!set->solved) {
        const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT,
                                         .max_triangles = 2 * set->scene->model.face_count + 600};
        expect_ok(set, kiln_bake(ctx, set->scene, &quick, &set->solution));
        expect_ok(set, kiln_renderer_from_solution(ctx, set->solution, &set->solved));
    }
    return set->solved;
}

const kiln_image *studio_render(studio *set, const kiln_render_options *options)
{
    kiln_image_free(set->image);
    expect_ok(set, kiln_render(set->space->ctx, studio_renderer(set, options->method), options,
                               &set->image));
    return set->image;
}

kiln_camera camera_at(kiln_vec3 eye, kiln_vec3 target, double fov)
{
    return (kiln_camera){.has_eye = true,
                         .has_look_at = true,
                         .eye = {eye.x, eye.y, eye.z},
                         .look_at = {target.x, target.y, target.z},
                         .fov = fov};
}

kiln_rgb image_at(const kiln_image *image, int x, int y)
{
    return kiln_image_pixel(image, (size_t)y * (size_t)image->width + (size_t)x);
}

kiln_rgb image_mean(const kiln_image *image)
{
    const size_t count = (size_t)image->width * (size_t)image->height;
    kiln_rgb sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = kiln_rgb_add(sum, kiln_image_pixel(image, i));
    return kiln_rgb_scale(sum, 1 / (float)count);
}
