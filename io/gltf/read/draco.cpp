#include "io/gltf/read/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <list>

struct kiln_draco_mesh {
    std::unique_ptr<draco::Mesh> decoded;
    std::list<std::vector<uint8_t>> arrays;
};

namespace
{

template <typename F> kiln_draco_status guarded(F succeeds)
{
    try {
        return succeeds() ? KILN_DRACO_DONE : KILN_DRACO_DAMAGED;
    } catch (const std::bad_alloc &) {
        return KILN_DRACO_NO_MEMORY;
    } catch (const std::exception &) {
        return KILN_DRACO_DAMAGED;
    }
}

/* Version 2.2 of the bitstream, which the extension names. Its connectivity starts with the counts:
 * faces and points if it is sequential, and a traversal, vertices and faces under Edgebreaker. */
bool read_counts(draco::DecoderBuffer &buffer, uint32_t &triangles, uint32_t &vertices)
{
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        header.encoder_type != draco::TRIANGULAR_MESH || header.version_major != 2 ||
        header.version_minor != 2)
        return false;
    draco::GeometryMetadata metadata;
    if (header.flags & METADATA_FLAG_MASK &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return false;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return draco::DecodeVarint(&triangles, &buffer) && draco::DecodeVarint(&vertices, &buffer);
    uint8_t traversal;
    return buffer.Decode(&traversal) && draco::DecodeVarint(&vertices, &buffer) &&
           draco::DecodeVarint(&triangles, &buffer);
}

bool copy_attribute(kiln_draco_mesh &mesh, const draco::PointAttribute &from,
                    kiln_draco_array &values)
{
    const draco::DataType type = from.data_type();
    const bool is_signed = type == draco::DT_INT8 || type == draco::DT_INT16;
    const bool is_unsigned =
        type == draco::DT_UINT8 || type == draco::DT_UINT16 || type == draco::DT_UINT32;
    const size_t count = mesh.decoded->num_points();
    const size_t stride = size_t(draco::DataTypeLength(type)) * from.num_components();
    if ((!is_signed && !is_unsigned && type != draco::DT_FLOAT32) || !from.buffer() ||
        (!from.is_mapping_identity() && from.indices_map_size() < count))
        return false;
    std::vector<uint8_t> &bytes = mesh.arrays.emplace_back(count * stride);
    for (uint32_t point = 0; point < count; point++) {
        const size_t entry = from.mapped_index(draco::PointIndex(point)).value();
        if ((entry + 1) * stride > from.buffer()->data_size())
            return false;
        from.buffer()->Read(int64_t(entry * stride), bytes.data() + point * stride, stride);
    }
    values = {bytes.data(), count, stride, from.num_components(),
              is_signed     ? kiln_draco_array::KILN_DRACO_SIGNED
              : is_unsigned ? kiln_draco_array::KILN_DRACO_UNSIGNED
                            : kiln_draco_array::KILN_DRACO_FLOAT};
    return true;
}

} // namespace

kiln_draco_status kiln_draco_measure(const uint8_t *bytes, size_t size, size_t *triangles,
                                     size_t *vertices)
{
    return guarded([&] {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        uint32_t faces = 0, points = 0;
        const bool ok = read_counts(buffer, faces, points);
        *triangles = faces;
        *vertices = points;
        return ok;
    });
}

kiln_draco_status kiln_draco_decode(const uint8_t *bytes, size_t size, kiln_draco_mesh **mesh,
                                    kiln_draco_array *indices)
{
    return guarded([&] {
        *mesh = new kiln_draco_mesh;
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (!result.ok() || result.value()->num_faces() == 0)
            return false;
        const draco::Mesh &decoded = *((*mesh)->decoded = std::move(result).value());
        static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t));
        *indices = {reinterpret_cast<const uint8_t *>(&decoded.face(draco::FaceIndex(0))),
                    3 * size_t(decoded.num_faces()), sizeof(uint32_t), 1,
                    kiln_draco_array::KILN_DRACO_UNSIGNED};
        return true;
    });
}

kiln_draco_status kiln_draco_attribute(kiln_draco_mesh *mesh, uint32_t id, kiln_draco_array *values)
{
    return guarded([&] {
        const draco::PointAttribute *attribute = mesh->decoded->GetAttributeByUniqueId(id);
        return attribute && copy_attribute(*mesh, *attribute, *values);
    });
}

void kiln_draco_free(kiln_draco_mesh *mesh)
{
    delete mesh;
}
