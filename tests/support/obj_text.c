#include "tests/support/obj_text.h"

FILE *obj_open(workspace *space, const char *name, const char *mtl)
{
    char file[64];
    snprintf(file, sizeof file, "%s.mtl", name);
    workspace_write(space, file, mtl);
    snprintf(file, sizeof file, "%s.obj", name);
    FILE *obj = fopen(workspace_path(space, file), "w");
    assert_non_null(obj);
    fprintf(obj, "mtllib %s.mtl\n", name);
    return obj;
}

void obj_vector(FILE *obj, const char *keyword, kiln_vec3 a)
{
    fprintf(obj, "%s %.17g %.17g %.17g\n", keyword, a.x, a.y, a.z);
}

void obj_ball(FILE *obj, const char *material, kiln_vec3 centre, double radius, int rings,
              bool faces_inward)
{
    fprintf(obj, "usemtl %s\n", material);
    for (int cell = 0; cell < 2 * rings * rings; cell++) {
        const int ring = cell % rings, slice = cell / rings;
        for (int i = 0; i < 4; i++) {
            const int k = faces_inward ? 3 - i : i;
            const double down = KILN_PI * (ring + (k >= 2)) / rings;
            const double around = KILN_PI * (slice + (k == 1 || k == 2)) / rings;
            const kiln_vec3 normal = {sin(down) * cos(around), cos(down), sin(down) * sin(around)};
            obj_vector(obj, "v", kiln_add_scaled(centre, normal, radius));
            obj_vector(obj, "vn", kiln_scale(normal, faces_inward ? -1 : 1));
        }
        /* Beside a pole, one of the two triangles would have no area. */
        const int band = faces_inward ? rings - 1 - ring : ring;
        if (band > 0)
            fputs("f -4//-4 -3//-3 -2//-2\n", obj);
        if (band < rings - 1)
            fputs("f -4//-4 -2//-2 -1//-1\n", obj);
    }
}
