#include "image/primaries.h"

static const double rec_709[4][2] = {{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}, {0.3127, 0.329}};

/* From XYZ to the cone responses of the Bradford transform (Lam, 1985). */
static const kiln_affine to_cones = {
    .axes = {{0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}}};

static kiln_vec3 xyz_of(const double xy[2])
{
    return (kiln_vec3){xy[0], xy[1], 1 - xy[0] - xy[1]};
}

static kiln_vec3 white_of(const double xy[4][2])
{
    return kiln_scale(xyz_of(xy[3]), 1 / xy[3][1]);
}

/* Scales the columns of `basis` so that they add up to `sum`. */
static kiln_affine balanced(kiln_affine basis, kiln_vec3 sum)
{
    const kiln_affine inverse = kiln_affine_inverse(&basis);
    const kiln_vec3 shares = kiln_affine_vector(&inverse, sum);
    for (int i = 0; i < 3; i++)
        basis.axes[i] = kiln_scale(basis.axes[i], kiln_component(shares, i));
    return basis;
}

static kiln_affine to_xyz(const double xy[4][2])
{
    return balanced((kiln_affine){.axes = {xyz_of(xy[0]), xyz_of(xy[1]), xyz_of(xy[2])}},
                    white_of(xy));
}

/* Von Kries adaptation: each cone's response is scaled by the ratio of the two whites'. */
static kiln_affine adaptation(kiln_vec3 from, kiln_vec3 to)
{
    const kiln_affine cones = kiln_affine_inverse(&to_cones);
    const kiln_affine source = balanced(cones, from), target = balanced(cones, to);
    const kiln_affine to_shares = kiln_affine_inverse(&source);
    return kiln_affine_compose(&target, &to_shares);
}

bool kiln_primaries_conversion(const double xy[4][2], kiln_affine *matrix)
{
    bool differs = false;
    for (int i = 0; i < 8; i++)
        differs |= fabs(xy[i / 2][i % 2] - rec_709[i / 2][i % 2]) > 1e-3;
    kiln_affine source = to_xyz(xy);
    const bool is_xyz = xy[0][0] == 1 && xy[1][1] == 1;
    if (!is_xyz) {
        const kiln_affine adapt = adaptation(white_of(xy), white_of(rec_709));
        source = kiln_affine_compose(&adapt, &source);
    }
    const kiln_affine target = to_xyz(rec_709), from_xyz = kiln_affine_inverse(&target);
    *matrix = kiln_affine_compose(&from_xyz, &source);
    double size = 0;
    for (int i = 0; i < 3; i++)
        size += kiln_length(matrix->axes[i]);
    return differs && xy[3][1] > 0 && size > 0.1 && size < 1000;
}
