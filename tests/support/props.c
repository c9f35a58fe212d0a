#include "tests/support/props.h"

#include "scene/repaired.h"
#include "tests/support/obj_text.h"

static const char materials[] = "newmtl grey\nKd 0.5\n"
                                "newmtl white\nKd 1\n"
                                "newmtl black\nKd 0\n"
                                "newmtl lamp\nKd 0\nKe 100\n"
                                "newmtl mirror\nKd 0\nKs 1\nillum 3\n"
                                "newmtl brass\nKd 0\nKs 0.9 0.6 0.3\nillum 3\n"
                                "newmtl satin\nKd 0\nKs 1\nPr 0.3\nillum 3\n"
                                "newmtl glass\nNi 1.5\nillum 7\n"
                                "newmtl green\nNi 1.5\nTf 0.25 0.81 0.49\nillum 7\n"
                                "newmtl film\nNi 1\nTf 0.25 0.81 0.49\nillum 7\n"
                                "newmtl water\nNi 1.33\nillum 7\n";

props props_open(workspace *space)
{
    return (props){space, .file = obj_open(space, "props", materials)};
}

void props_close(props *p)
{
    kiln_world_free(&p->world);
    kiln_solution_free(p->solution);
    kiln_scene_free(p->scene);
}

void props_square(props *p, const char *material, kiln_vec3 corner, kiln_vec3 u, kiln_vec3 v)
{
    for (int i = 0; i < 4; i++)
        obj_vector(p->file, "v",
                   kiln_add_scaled(kiln_add_scaled(corner, u, i == 1 || i == 2), v, i >= 2));
    fprintf(p->file, "usemtl %s\nf %s\n", material, p->flips ? "-1 -2 -3 -4" : "-4 -3 -2 -1");
}

void props_level(props *p, const char *material, double y, double half)
{
    props_square(p, material, V(-half, y, -half), V(0, 0, 2 * half), V(2 * half, 0, 0));
}

void props_box(props *p, const char *material, kiln_vec3 low, kiln_vec3 high)
{
    const kiln_vec3 edges[3] = {V(high.x - low.x, 0, 0), V(0, high.y - low.y, 0),
                                V(0, 0, high.z - low.z)};
    for (int axis = 0; axis < 3; axis++) {
        const kiln_vec3 u = edges[(axis + 1) % 3], v = edges[(axis + 2) % 3];
        props_square(p, material, low, v, u);
        props_square(p, material, kiln_add(low, edges[axis]), u, v);
    }
}

void props_ball(props *p, const char *material, kiln_vec3 centre, double radius, int rings)
{
    obj_ball(p->file, material, centre, radius, rings, p->flips);
}

void props_load(props *p)
{
    if (p->scene)
        return;
    assert_int_equal(fclose(p->file), 0);
    if (kiln_scene_load(p->space->ctx, workspace_path(p->space, "props.obj"), &p->options,
                        &p->scene))
        fail_msg("%s", kiln_context_error(p->space->ctx));
}

void props_open_world(props *p)
{
    kiln_context *ctx = p->space->ctx;
    kiln_mesh mesh = {0};
    props_load(p);
    assert_true(p->solution || kiln_scene_repair(ctx, p->scene, false, SIZE_MAX, &mesh));
    assert_true(kiln_world_open(ctx, p->scene, p->solution ? &p->solution->mesh : &mesh,
                                (kiln_group_map){.count = 1}, &p->world));
    kiln_mesh_free(&mesh);
}

void props_bake(props *p, const kiln_bake_options *options)
{
    const kiln_bake_options draft = {.quality = KILN_QUALITY_DRAFT};
    props_load(p);
    if (kiln_bake(p->space->ctx, p->scene, options ? options : &draft, &p->solution))
        fail_msg("%s", kiln_context_error(p->space->ctx));
    props_open_world(p);
}

double props_irradiance(props *p, kiln_vec3 point, kiln_vec3 normal, unsigned layers)
{
    const kiln_vec3 above = kiln_add_scaled(kiln_sub(point, p->scene->model.origin), normal, 1e-3);
    kiln_hit hit;
    kiln_rays_cast(p->world.rays, &(kiln_ray){above, kiln_scale(normal, -1), 2e-3, 0}, 1, &hit);
    assert_true(hit.side != KILN_NONE);
    return kiln_rgb_mean(kiln_side_irradiance(p->solution, hit.side, hit.at, layers));
}
