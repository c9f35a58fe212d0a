#include "solver/radiosity/balance.h"

#include "base/memory.h"
#include "light/sources/sky.h"

/* Means over each patch. */
typedef struct {
    kiln_rgb *reflected, *emitted; /* radiosity */
    kiln_rgb *kept;                /* the share that is neither mirrored nor let through glass */
} patch_means;

static void add_side(const kiln_world *world, const kiln_radiosity *radiosity, size_t side,
                     size_t patch, const patch_means *means)
{
    const kiln_element *element = &world->mesh.elements[side / 2];
    const kiln_material *material = kiln_face_material(world->scene, element->face);
    const kiln_uv middle = kiln_interpolate_uv(element->at, (kiln_uv){1.0f / 3, 1.0f / 3});
    const kiln_uv uv = kiln_face_uv(&world->scene->model, element->face, middle);
    const float share =
        (float)(kiln_element_area(&world->mesh, side / 2) / radiosity->transport.areas[patch]);
    for (size_t group = 0; group < world->groups.count; group++)
        means->reflected[patch] = kiln_rgb_add_scaled(
            means->reflected[patch], radiosity->reflected[side * world->groups.count + group],
            (float)KILN_PI * share);
    if (side % 2 == 0)
        means->emitted[patch] = kiln_rgb_add_scaled(
            means->emitted[patch], kiln_material_emission(material, uv, 0), (float)KILN_PI * share);
    const kiln_rgb passed = material->kind == KILN_MATERIAL_GLASS ? kiln_grey(1)
                            : material->kind == KILN_MATERIAL_MIRROR
                                ? kiln_face_tint(world->scene, material, element->face, middle, 0)
                                : kiln_grey(0);
    means->kept[patch] =
        kiln_rgb_add_scaled(means->kept[patch], kiln_rgb_sub(kiln_grey(1), passed), share);
}

static void add_up(const kiln_radiosity *radiosity, const patch_means *means, bool has_other_light,
                   kiln_energy_balance *balance)
{
    const kiln_transport *transport = &radiosity->transport;
    for (size_t i = 0; i < transport->count; i++) {
        const kiln_rgb caught = kiln_transport_gather(transport, i, means->kept, 1);
        const kiln_rgb bounced = kiln_transport_gather(transport, i, means->reflected, 1);
        const double area = transport->solid_areas[i];
        for (int c = 0; c < 3; c++) {
            const double lamp = area * kiln_rgb_channel(means->emitted[i], c);
            const double reflected = area * kiln_rgb_channel(means->reflected[i], c);
            const double keeping = area * kiln_rgb_channel(means->kept[i], c);
            const double light = kiln_rgb_channel(radiosity->irradiance[i], c);
            const double staying = kiln_min(kiln_rgb_channel(caught, c), 1);
            balance->emitted[c] += lamp;
            balance->absorbed[c] += keeping * light - reflected;
            balance->escaped[c] += (lamp + reflected) * (1 - staying);
            /* All the direct light that lands, less that of the glowing faces. */
            balance->received[c] +=
                keeping * (light - kiln_rgb_channel(bounced, c)) - lamp * staying;
        }
    }
    for (int c = 0; c < 3; c++)
        balance->received[c] = has_other_light ? kiln_max(balance->received[c], 0) : 0;
}

bool kiln_balance_find(kiln_context *ctx, const kiln_world *world, const kiln_radiosity *radiosity,
                       kiln_energy_balance *balance)
{
    const kiln_clusters *patches = &radiosity->patches;
    patch_means means = {0};
    *balance = (kiln_energy_balance){0};
    const bool ok = KILN_NEW(ctx, means.reflected, patches->count) &&
                    KILN_NEW(ctx, means.emitted, patches->count) &&
                    KILN_NEW(ctx, means.kept, patches->count);
    for (size_t side = 0; ok && side < 2 * world->mesh.element_count; side++)
        if (patches->of_side[side] != KILN_NONE)
            add_side(world, radiosity, side, patches->of_side[side], &means);
    if (ok)
        add_up(radiosity, &means,
               world->scene->point_lamp_count > 0 || kiln_sky_emits(world->scene) ||
                   kiln_sun_shines(world->scene),
               balance);
    kiln_free(means.kept);
    kiln_free(means.emitted);
    kiln_free(means.reflected);
    return ok;
}
