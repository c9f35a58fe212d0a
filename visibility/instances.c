/* Instances in the BVH. Each original is repaired once more by itself, since its elements in the
 * scene were cut to fit its own neighbours. */
#include "base/memory.h"
#include "scene/repaired.h"
#include "visibility/bvh.h"

static bool append_original(kiln_rays *rays, const kiln_placed_shape *placed, kiln_mesh *mesh)
{
    kiln_context *ctx = rays->ctx;
    kiln_scene alone = *rays->scene;
    alone.model.faces += placed->first_face;
    alone.model.face_count = placed->face_count;
    kiln_mesh own;
    const bool was_muted = ctx->muted;
    ctx->muted = true;
    const bool ok = kiln_scene_repair(ctx, &alone, true, 0, &own) &&
                    KILN_RESERVE(ctx, mesh->positions, mesh->vertex_count + own.vertex_count) &&
                    KILN_RESERVE(ctx, mesh->elements, mesh->element_count + own.element_count);
    ctx->muted = was_muted;
    for (size_t i = 0; ok && i < own.element_count; i++) {
        kiln_element element = own.elements[i];
        for (int k = 0; k < 3; k++)
            element.vertex[k] += (uint32_t)mesh->vertex_count;
        element.face += placed->first_face;
        if (element.twin != KILN_NONE)
            element.twin += placed->first_face;
        mesh->elements[mesh->element_count++] = element;
    }
    for (size_t i = 0; ok && i < own.vertex_count; i++)
        mesh->positions[mesh->vertex_count++] = own.positions[i];
    kiln_mesh_free(&own);
    return ok;
}

bool kiln_instances_extend(kiln_rays *rays, kiln_mesh *mesh)
{
    const kiln_scene *scene = rays->scene;
    if (scene->instance_count > 0 && !KILN_NEW(rays->ctx, rays->originals, scene->placed_count))
        return false;
    for (size_t i = 0; i < scene->instance_count; i++) {
        kiln_element_run *run = &rays->originals[scene->instances[i].original];
        if (run->rays)
            continue;
        *run = (kiln_element_run){.rays = rays, .first = (uint32_t)mesh->element_count};
        if (!append_original(rays, &scene->placed[scene->instances[i].original], mesh))
            return false;
        run->count = (uint32_t)mesh->element_count - run->first;
    }
    return true;
}

void kiln_instances_attach(kiln_rays *rays)
{
    for (unsigned i = 0; i < rays->scene->instance_count; i++) {
        const kiln_instance *instance = &rays->scene->instances[i];
        const kiln_element_run *run = &rays->originals[instance->original];
        RTCGeometry geometry =
            run->bvh ? rtcNewGeometry(rays->device, RTC_GEOMETRY_TYPE_INSTANCE) : NULL;
        if (!geometry)
            continue;
        float columns[4][3];
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                columns[column][k] = (float)kiln_component(
                    column < 3 ? instance->matrix.axes[column] : instance->matrix.origin, k);
        rtcSetGeometryInstancedScene(geometry, run->bvh);
        rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
        rtcSetGeometryMask(geometry, ~0u);
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(rays->own.bvh, geometry, FIRST_INSTANCE + i);
        rtcReleaseGeometry(geometry);
    }
}
