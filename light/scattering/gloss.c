#include "light/scattering/gloss.h"

#include "base/sampler.h"

#define NARROWEST 5e-4
#define LOWEST_COSINE 1e-3

enum { TABLE_SAMPLES = 233, TABLE_STEP = 144 }; /* a Fibonacci lattice */

/* cos (1 + 2 Lambda), with Smith's Lambda for GGX. */
static double stretched_cosine(double width, double cosine)
{
    return sqrt(width * width + (1 - width * width) * cosine * cosine);
}

/* Of the facets that the viewer sees, the share that the light reaches too: G2 / G1. */
static double lit_share(double width, double viewing, double lighting)
{
    const double seen = stretched_cosine(width, viewing), lit = stretched_cosine(width, lighting);
    return lighting * (viewing + seen) / (lighting * seen + viewing * lit);
}

/* Mirrors the viewer in a facet that it sees. Stretched to unit width, the facets' normals are the
 * viewer plus a uniform point of a spherical cap (Dupuy and Benyoub, 2023). */
static kiln_vec3 reflect_in_facet(double width, kiln_vec3 viewer, double u, double v)
{
    const kiln_vec3 eye = kiln_unit((kiln_vec3){width * viewer.x, width * viewer.y, viewer.z});
    const kiln_vec3 disc = kiln_sample_disc(u, v);
    const double drop = kiln_dot(disc, disc) * (1 + eye.z);
    const double widening = sqrt(kiln_max((1 + eye.z) * (2 - drop), 0));
    const kiln_vec3 facet =
        kiln_unit((kiln_vec3){width * (eye.x + disc.x * widening),
                              width * (eye.y + disc.y * widening), eye.z + 1 - drop});
    return kiln_sub(kiln_scale(facet, 2 * kiln_dot(facet, viewer)), viewer);
}

static double width_for(double roughness)
{
    return kiln_max(roughness * roughness, NARROWEST);
}

void kiln_gloss_table_fill(kiln_gloss_table *table)
{
    for (int row = 0; row < KILN_GLOSS_STEPS; row++)
        for (int column = 0; column < KILN_GLOSS_STEPS; column++) {
            const double width = width_for(row / (KILN_GLOSS_STEPS - 1.0));
            const double root = column / (KILN_GLOSS_STEPS - 1.0);
            const double cosine = kiln_max(root * root, LOWEST_COSINE);
            const kiln_vec3 viewer = {sqrt(1 - cosine * cosine), 0, cosine};
            double sum = 0;
            for (int i = 0; i < TABLE_SAMPLES; i++) {
                const kiln_vec3 light =
                    reflect_in_facet(width, viewer, (i + 0.5) / TABLE_SAMPLES,
                                     (i * TABLE_STEP % TABLE_SAMPLES + 0.5) / TABLE_SAMPLES);
                sum += light.z > 0 ? lit_share(width, cosine, light.z) : 0;
            }
            table->kept[row][column] = (float)(sum / TABLE_SAMPLES);
        }
}

static double kept_share(const kiln_gloss_table *table, double roughness, double cosine)
{
    const double last = KILN_GLOSS_STEPS - 1.001;
    const double y = kiln_clamp(roughness, 0, 1) * last, x = sqrt(kiln_min(cosine, 1)) * last;
    const int row = (int)y, column = (int)x;
    double kept[2];
    for (int i = 0; i < 2; i++) {
        const float *pair = &table->kept[row + i][column];
        kept[i] = pair[0] + (pair[1] - pair[0]) * (x - column);
    }
    return kept[0] + (kept[1] - kept[0]) * (y - row);
}

kiln_lobe kiln_lobe_for(const kiln_gloss_table *table, float roughness, kiln_vec3 normal,
                        kiln_vec3 viewer)
{
    kiln_lobe lobe = {.frame = kiln_frame_about(normal), .width = width_for(roughness)};
    /* A smooth normal can face away from the viewer, who is then mirrored above its horizon. */
    lobe.viewer = kiln_to_frame(&lobe.frame, viewer);
    lobe.viewer.z = kiln_max(fabs(lobe.viewer.z), LOWEST_COSINE);
    lobe.viewer = kiln_unit(lobe.viewer);
    lobe.gain = 1 / kept_share(table, roughness, lobe.viewer.z);
    return lobe;
}

/* density = D G1 / (4 cos), with D = a^2 / (pi (a^2 cos^2 h + sin^2 h)^2) at the half vector. */
double kiln_lobe_value(const kiln_lobe *lobe, kiln_vec3 direction, double *density)
{
    const kiln_vec3 light = kiln_to_frame(&lobe->frame, direction);
    *density = 0;
    if (light.z <= 0)
        return 0;
    const kiln_vec3 half = kiln_add(light, lobe->viewer);
    const double squared = lobe->width * lobe->width, viewing = lobe->viewer.z;
    const double slope =
        (half.x * half.x + half.y * half.y + squared * half.z * half.z) / kiln_dot(half, half);
    *density = squared /
               (2 * KILN_PI * slope * slope * (viewing + stretched_cosine(lobe->width, viewing)));
    return *density * lit_share(lobe->width, viewing, light.z) * lobe->gain;
}

kiln_vec3 kiln_lobe_draw(const kiln_lobe *lobe, double u, double v)
{
    return kiln_from_frame(&lobe->frame, reflect_in_facet(lobe->width, lobe->viewer, u, v));
}
