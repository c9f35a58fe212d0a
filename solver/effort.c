#include "solver/effort.h"

#include "base/vec.h"

#define PLAIN_ROOM 20.0          /* its importance */
#define ROOM_TRIANGLES 48000.0   /* what a plain room gets */
#define TOWN_TRIANGLES 20000.0   /* what each room gets past the tenth, if there are very many */
#define USUAL_TRIANGLES 760000.0 /* the most, unless the scene has many rooms or triangles */

kiln_effort kiln_effort_for(kiln_quality quality, double importance, size_t elements,
                            bool has_lamps)
{
    const double detail = quality == KILN_QUALITY_DRAFT   ? 0.15
                          : quality == KILN_QUALITY_FINAL ? 3.5
                                                          : 1;
    /* Much of a large scene is far from any one viewer, so it gets a little less than its share. */
    const double rooms = pow(kiln_max(importance / PLAIN_ROOM, 1), 0.75), own = (double)elements;
    const double records = 4000 * detail * rooms, depth = sqrt(detail);
    const double for_many = TOWN_TRIANGLES * (importance / PLAIN_ROOM - 10);
    const double most =
        kiln_max(detail * USUAL_TRIANGLES - own, detail * kiln_max(0.5 * own, for_many));
    const double wanted = kiln_max(ROOM_TRIANGLES * rooms + 1100 * sqrt(own), for_many);
    const double added = kiln_min(detail * wanted, most);
    return (kiln_effort){
        .patches = 700 * (detail * (rooms + 0.5) + 0.7), /* too few would carry light round doors */
        .patch_rays = 320 * depth,
        .records = records,
        /* Without lamps the light samples have little to do, and the sky makes the gather noisy. */
        .rays = (has_lamps ? 1400 : 2200) * depth * records + 20 * detail * own,
        .light_samples = 2000 * depth * records,
        .noise = 0.01 / depth,
        .triangles = elements + (size_t)added,
    };
}

void kiln_effort_add_texels(kiln_effort *effort, size_t elements, int size)
{
    const double texels_per_triangle = 4, added = (double)(effort->triangles - elements);
    const double factor = kiln_clamp((double)size * size / (texels_per_triangle * added), 1, 2);
    effort->triangles = elements + (size_t)(factor * added);
    effort->light_samples *= factor;
}

/* Measured: the peak comes in the vertex fit, with the form factors still held. */
double kiln_effort_memory(const kiln_effort *effort, size_t group_count)
{
    return (400 + 200 * kiln_max((double)group_count - 1, 0)) * (double)effort->triangles +
           40 * effort->patches * effort->patch_rays;
}
