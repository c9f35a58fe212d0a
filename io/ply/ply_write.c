#include "io/export/export.h"

#include "base/memory.h"
#include "io/files/bytes.h"

enum { BATCH = 8192, LARGEST_RECORD = 3 * sizeof(double) + 6 * sizeof(float) + 3 };

typedef struct {
    const kiln_export_job *job;
    bool doubles;
    kiln_rgb *colors;
    kiln_srgb_table srgb;
    uint8_t batch[BATCH * LARGEST_RECORD];
} ply_writer;

static void write_header(const ply_writer *writer, kiln_output *file)
{
    const kiln_lit_mesh *mesh = writer->job->mesh;
    const char *real = writer->doubles ? "double" : "float";
    kiln_output_print(file, "ply\nformat binary_little_endian 1.0\n");
    kiln_export_describe(writer->job, file, "comment");
    kiln_output_print(file,
                      "element vertex %zu\n"
                      "property %s x\nproperty %s y\nproperty %s z\n"
                      "property float nx\nproperty float ny\nproperty float nz\n"
                      "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                      "property float radiance_r\nproperty float radiance_g\n"
                      "property float radiance_b\n"
                      "element face %zu\n"
                      "property list uchar int vertex_indices\n"
                      "end_header\n",
                      mesh->vertex_count, real, real, real, mesh->triangle_count);
}

static uint8_t *put_vertex(const ply_writer *writer, size_t index, uint8_t *at)
{
    const kiln_lit_vertex *vertex = &writer->job->mesh->vertices[index];
    const float narrow[3] = {vertex->position[0], vertex->position[1], vertex->position[2]};
    at = writer->doubles ? kiln_put(at, vertex->position, sizeof vertex->position)
                         : kiln_put(at, narrow, sizeof narrow);
    at = kiln_put(at, vertex->normal, sizeof vertex->normal);
    kiln_srgb_bytes(&writer->srgb, writer->colors[index], at);
    return kiln_put(at + 3, writer->job->light_only ? vertex->light : vertex->radiance,
                    sizeof vertex->radiance);
}

static uint8_t *put_triangle(const kiln_lit_triangle *triangle, uint8_t *at)
{
    *at = 3;
    return kiln_put(at + 1, triangle->vertex, sizeof triangle->vertex);
}

static bool write_records(kiln_context *ctx, ply_writer *writer, kiln_output *file)
{
    const kiln_lit_mesh *mesh = writer->job->mesh;
    const size_t count = mesh->vertex_count + mesh->triangle_count;
    for (size_t begin = 0; begin < count; begin += BATCH) {
        uint8_t *at = writer->batch;
        for (size_t i = begin; i < begin + BATCH && i < count; i++)
            at = i < mesh->vertex_count
                     ? put_vertex(writer, i, at)
                     : put_triangle(&mesh->triangles[i - mesh->vertex_count], at);
        kiln_output_write(file, writer->batch, (size_t)(at - writer->batch));
        if (!kiln_output_progress(ctx, file, (double)begin / (double)count))
            return false;
    }
    return true;
}

bool kiln_write_ply(kiln_context *ctx, const kiln_export_job *job, kiln_outputs *outputs,
                    const char *path)
{
    ply_writer *writer;
    if (!KILN_NEW(ctx, writer, 1))
        return false;
    kiln_vec3 centre;
    writer->job = job;
    writer->doubles = kiln_export_is_far(job, &centre);
    writer->colors = kiln_export_colors(ctx, job);
    kiln_srgb_table_fill(&writer->srgb);
    kiln_output *file = writer->colors ? kiln_output_open(ctx, outputs, path) : NULL;
    if (file)
        write_header(writer, file);
    const bool written = file && write_records(ctx, writer, file) && kiln_output_close(ctx, file);
    kiln_free(writer->colors);
    kiln_free(writer);
    return written;
}
