/* Bakes stage by stage. It finds a room's form factors once, and then tries three colours on one
 * material, each for the price of a solve. The last is gathered and saved.
 *
 * Usage: repaint SCENE MATERIAL OUTPUT */
#include <kiln/kiln.h>

#include <stdio.h>

static const double paints[][3] = {{0.1, 0.1, 0.1}, {0.85, 0.85, 0.85}, {0.7, 0.25, 0.1}};

/* Of the patches that are indoors, which are those whose row of form factors is nearly full. */
static void print_mean_irradiance(const kiln_stages *stages, const double paint[3])
{
    size_t count;
    const kiln_patch *patches = kiln_stages_patches(stages, &count);
    const kiln_matrix matrix = kiln_stages_matrix(stages);
    double area = 0, power[3] = {0};
    for (size_t i = 0; i < count; i++) {
        double enclosed = 0;
        for (size_t k = matrix.first[i]; k < matrix.first[i + 1]; k++)
            enclosed += matrix.factors[k].factor;
        if (enclosed < 0.5)
            continue;
        area += patches[i].area;
        for (int c = 0; c < 3; c++)
            power[c] += patches[i].area * patches[i].irradiance[c];
    }
    if (area > 0)
        printf("albedo %.2f %.2f %.2f: irradiance %.4f %.4f %.4f\n", paint[0], paint[1], paint[2],
               power[0] / area, power[1] / area, power[2] / area);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "Usage: repaint SCENE MATERIAL OUTPUT\n");
        return 2;
    }
    kiln_context *ctx = kiln_context_new(NULL);
    if (!ctx)
        return 1;
    const kiln_bake_options options = {.quality = KILN_QUALITY_DRAFT};
    kiln_scene *scene = NULL;
    kiln_stages *stages = NULL;
    kiln_solution *solution = NULL;

    bool ok = kiln_scene_load(ctx, argv[1], NULL, &scene) == KILN_OK &&
              kiln_stages_subdivide(ctx, scene, &options, &stages) == KILN_OK &&
              kiln_stages_form_factors(ctx, stages, NULL) == KILN_OK;
    for (size_t i = 0; ok && i < sizeof paints / sizeof *paints; i++) {
        ok = kiln_stages_set_material(ctx, stages, argv[2], paints[i], NULL) == KILN_OK &&
             kiln_stages_solve(ctx, stages, NULL) == KILN_OK;
        if (ok)
            print_mean_irradiance(stages, paints[i]);
    }
    ok = ok && kiln_stages_gather(ctx, stages, &solution) == KILN_OK &&
         kiln_export(ctx, solution, (const char *[]){argv[3]}, 1, NULL, NULL) == KILN_OK;
    if (!ok)
        fprintf(stderr, "%s\n", kiln_context_error(ctx));

    kiln_solution_free(solution);
    kiln_stages_free(stages);
    kiln_scene_free(scene);
    kiln_context_free(ctx);
    return !ok;
}
