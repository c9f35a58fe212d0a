#include "io/gltf/read/meshopt.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"
#include "mesh/model.h"

#include <meshoptimizer.h>

enum { ATTRIBUTES, TRIANGLES, INDICES };
enum { NO_FILTER, OCTAHEDRAL, QUATERNION, EXPONENTIAL };
enum { WIDEST_STRIDE = 256 };

/* The densest stream takes two bits for a group of 16 equal bytes. */
enum { MOST_EXPANSION = 64 };

/* The library asserts these, and so would end the process. */
static bool is_allowed(int mode, int filter, size_t count, size_t stride)
{
    if (mode != ATTRIBUTES)
        return (stride == 2 || stride == 4) && filter == NO_FILTER &&
               (mode == INDICES || count % 3 == 0);
    return filter == OCTAHEDRAL   ? stride == 4 || stride == 8
           : filter == QUATERNION ? stride == 8
                                  : stride > 0 && stride % 4 == 0;
}

bool kiln_meshopt_decode(const kiln_asset *asset, const cJSON *extension, kiln_slice packed,
                         kiln_bytes *bytes)
{
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    const int mode = kiln_gltf_choice(asset, extension, "mode", modes);
    const int filter = kiln_gltf_choice(asset, extension, "filter", filters);
    const size_t count = kiln_gltf_whole(asset, extension, "count", 0, KILN_MAX_VERTICES);
    const size_t stride = kiln_gltf_whole(asset, extension, "byteStride", 0, WIDEST_STRIDE);
    if (!kiln_asset_ok(asset))
        return false;
    if (!is_allowed(mode, filter, count, stride))
        return kiln_asset_fail(
            asset, extension,
            "the mode %s and the filter %s do not allow %zu elements of %zu bytes", modes[mode],
            filters[filter], count, stride);
    bytes->size = count * stride;
    if (bytes->size / MOST_EXPANSION > packed.size)
        return kiln_asset_fail(asset, extension, "%zu bytes cannot hold %zu elements of %zu bytes",
                               packed.size, count, stride);
    if (!KILN_NEW(asset->ctx, bytes->data, bytes->size))
        return false;
    int (*const decode)(void *, size_t, size_t, const unsigned char *, size_t) =
        mode == ATTRIBUTES  ? meshopt_decodeVertexBuffer
        : mode == TRIANGLES ? meshopt_decodeIndexBuffer
                            : meshopt_decodeIndexSequence;
    if (decode(bytes->data, count, stride, packed.data, packed.size) != 0)
        return kiln_asset_fail(asset, extension, "the compressed data is damaged");
    if (filter == OCTAHEDRAL)
        meshopt_decodeFilterOct(bytes->data, count, stride);
    else if (filter == QUATERNION)
        meshopt_decodeFilterQuat(bytes->data, count, stride);
    else if (filter == EXPONENTIAL)
        meshopt_decodeFilterExp(bytes->data, count, stride);
    return true;
}
