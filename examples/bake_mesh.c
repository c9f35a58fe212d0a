/* Bakes a mesh that lives in memory: a floor and a red wall under a lamp. It prints the light at
 * each corner of the floor, and saves the result if it is given a file's name. */
#include <kiln/kiln.h>

#include <math.h>
#include <stdio.h>

static const double positions[][3] = {
    {-1, 0, 1},      {1, 0, 1},      {1, 0, -1},    {-1, 0, -1},    /* the floor */
    {-1, 1, -1},     {-1, 1, 1},                                    /* the top of the wall */
    {-0.2, 1, -0.2}, {0.2, 1, -0.2}, {0.2, 1, 0.2}, {-0.2, 1, 0.2}, /* the lamp, facing down */
};
static const uint32_t triangles[][3] = {{0, 1, 2}, {0, 2, 3}, {0, 3, 4},
                                        {0, 4, 5}, {6, 7, 8}, {6, 8, 9}};
static const uint32_t triangle_materials[] = {0, 0, 1, 1, 2, 2};
static const kiln_material_data materials[] = {
    {.name = "floor", .albedo = {0.7, 0.7, 0.7}},
    {.name = "wall", .albedo = {0.8, 0.1, 0.1}},
    {.name = "lamp", .emission = {20, 20, 20}},
};

static bool show_progress(void *user, const char *stage, double done)
{
    int *shown = user;
    if ((int)(10 * done) != *shown)
        fprintf(stderr, "%3.0f%% %s\n", 100 * done, stage);
    *shown = (int)(10 * done);
    return true; /* false would cancel */
}

static void print_floor_corners(const kiln_lit_mesh *mesh)
{
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const kiln_lit_vertex *vertex = &mesh->vertices[i];
        const double x = vertex->position[0], z = vertex->position[2];
        if (vertex->normal[1] > 0.9 && fabs(x * z) > 0.999)
            printf("floor at x %+.0f, z %+.0f: radiance %.4f %.4f %.4f\n", x, z,
                   vertex->radiance[0], vertex->radiance[1], vertex->radiance[2]);
    }
}

int main(int argc, char **argv)
{
    int shown = -1;
    kiln_context *ctx =
        kiln_context_new(&(kiln_context_options){.on_progress = show_progress, .user = &shown});
    if (!ctx)
        return 1;
    const kiln_mesh_data data = {.vertex_count = sizeof positions / sizeof *positions,
                                 .positions = (const double *)positions,
                                 .triangle_count = sizeof triangles / sizeof *triangles,
                                 .triangles = (const uint32_t *)triangles,
                                 .triangle_materials = triangle_materials,
                                 .material_count = sizeof materials / sizeof *materials,
                                 .materials = materials};
    const kiln_bake_options options = {.quality = KILN_QUALITY_NORMAL};
    kiln_scene *scene = NULL;
    kiln_solution *solution = NULL;
    kiln_lit_mesh *mesh = NULL;

    kiln_status status = kiln_scene_from_mesh(ctx, &data, NULL, &scene);
    if (status == KILN_OK)
        status = kiln_bake(ctx, scene, &options, &solution);
    if (status == KILN_OK)
        status = kiln_solution_mesh(ctx, solution, KILN_SIDES_ONE, &mesh);
    if (status == KILN_OK)
        print_floor_corners(mesh);
    if (status == KILN_OK && argc > 1)
        status = kiln_export(ctx, solution, (const char *[]){argv[1]}, 1, NULL, NULL);
    if (status != KILN_OK)
        fprintf(stderr, "%s\n", kiln_context_error(ctx));

    kiln_lit_mesh_free(mesh);
    kiln_solution_free(solution);
    kiln_scene_free(scene);
    kiln_context_free(ctx);
    return status != KILN_OK;
}
