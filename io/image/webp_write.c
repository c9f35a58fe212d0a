#include "io/image/webp_write.h"

#include "base/memory.h"

#include <string.h>
#include <webp/encode.h>

enum { WORKING_BYTES = 32 }; /* about what the library takes for each texel */

static int append(const uint8_t *bytes, size_t size, const WebPPicture *picture)
{
    kiln_bytes *file = picture->custom_ptr;
    if (size == 0)
        return true;
    if (!KILN_RESERVE(picture->user_data, file->data, file->size + size))
        return false;
    memcpy(file->data + file->size, bytes, size);
    file->size += size;
    return true;
}

bool kiln_webp_encode(kiln_context *ctx, const kiln_texture_level *image, int quality,
                      kiln_bytes *file)
{
    *file = (kiln_bytes){0};
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return kiln_fail(ctx, KILN_ERR_UNSUPPORTED, "libwebp is not the version that Kiln needs");
    config.lossless = quality == 0;
    if (quality > 0)
        config.quality = (float)quality;
    config.exact = true;
    /* Colour is stored at half the resolution, and this keeps its edges where they are. */
    config.use_sharp_yuv = picture.use_argb = true;
    picture.width = image->width;
    picture.height = image->height;
    picture.writer = append;
    picture.custom_ptr = file;
    picture.user_data = ctx;
    const size_t working = WORKING_BYTES * (size_t)image->width * (size_t)image->height;
    if (!kiln_memory_claim(ctx, working))
        return false;
    const bool encoded = WebPPictureImportRGBA(&picture, image->rgba, 4 * image->width) &&
                         WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    kiln_memory_release(ctx, working);
    return encoded || (picture.error_code == VP8_ENC_ERROR_PARTITION0_OVERFLOW ||
                               picture.error_code == VP8_ENC_ERROR_PARTITION_OVERFLOW
                           ? kiln_fail(ctx, KILN_ERR_OUTPUT,
                                       "an image of %d by %d has more detail than a WebP file "
                                       "holds; leave out --compress",
                                       image->width, image->height)
                           : kiln_memory_refused(ctx));
}
