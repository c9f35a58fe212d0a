#include "tests/support/draco_file.h"

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

size_t draco_pack_square(bool is_sequential, uint8_t *bytes, size_t room)
{
    const float points[4][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    const uint8_t colors[4][3] = {{0, 0, 51}, {255, 0, 51}, {255, 255, 51}, {0, 255, 51}};
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2);
    const int position =
        builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const int color = builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8);
    for (uint32_t i = 0; i < 2; i++) {
        const draco::FaceIndex face(i);
        builder.SetAttributeValuesForFace(position, face, points[0], points[i + 1], points[i + 2]);
        builder.SetAttributeValuesForFace(color, face, colors[0], colors[i + 1], colors[i + 2]);
    }
    draco::Encoder encoder;
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 14);
    encoder.SetEncodingMethod(is_sequential ? draco::MESH_SEQUENTIAL_ENCODING
                                            : draco::MESH_EDGEBREAKER_ENCODING);
    draco::EncoderBuffer buffer;
    if (!encoder.EncodeMeshToBuffer(*builder.Finalize(), &buffer).ok() || buffer.size() > room)
        return 0;
    memcpy(bytes, buffer.data(), buffer.size());
    return buffer.size();
}
