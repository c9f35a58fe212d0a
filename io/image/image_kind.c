#include "io/image/image_kind.h"

#include <string.h>

#define IS(what) "it is " what ", which Kiln does not read as a texture; convert it to PNG"
#define AT(offset, bytes) offset, sizeof(bytes) - 1, bytes

static const struct {
    size_t offset, length;
    const char *bytes;
    kiln_image_kind kind;
    const char *problem;
} signatures[] = {
    {AT(0, "\x89PNG"), KILN_IMAGE_PNG, NULL},
    {AT(0, "\xff\xd8"), KILN_IMAGE_JPEG, NULL},
    {AT(0, "BM"), KILN_IMAGE_BMP, NULL},
    {AT(8, "WEBPVP8"), KILN_IMAGE_WEBP, NULL},
    {AT(0, "\x76\x2f\x31\x01"), KILN_IMAGE_EXR, IS("an OpenEXR image")},
    {AT(0, "#?"), KILN_IMAGE_RGBE, IS("a Radiance HDR image")},
    {AT(0, "II*\0"), KILN_IMAGE_UNSUPPORTED, IS("a TIFF image")},
    {AT(0, "MM\0*"), KILN_IMAGE_UNSUPPORTED, IS("a TIFF image")},
    {AT(0, "II+\0"), KILN_IMAGE_UNSUPPORTED, IS("a TIFF image")},
    {AT(0, "MM\0+"), KILN_IMAGE_UNSUPPORTED, IS("a TIFF image")},
    {AT(0, "DDS "), KILN_IMAGE_UNSUPPORTED, IS("a DDS image")},
    {AT(0, "\xabKTX"), KILN_IMAGE_UNSUPPORTED, IS("a KTX image")},
    {AT(0, "GIF8"), KILN_IMAGE_UNSUPPORTED, IS("a GIF image")},
    {AT(0, "8BPS"), KILN_IMAGE_UNSUPPORTED, IS("a Photoshop document")},
    {AT(0, "gimp xcf"), KILN_IMAGE_UNSUPPORTED, IS("a GIMP document")},
    {AT(4, "ftypavi"), KILN_IMAGE_UNSUPPORTED, IS("an AVIF image")},
    {AT(4, "ftyphe"), KILN_IMAGE_UNSUPPORTED, IS("a HEIF image")},
    {AT(4, "ftypmif1"), KILN_IMAGE_UNSUPPORTED, IS("a HEIF image")},
    {AT(4, "ftyp"), KILN_IMAGE_UNSUPPORTED, IS("a video")},
    {AT(0, "\xff\x0a"), KILN_IMAGE_UNSUPPORTED, IS("a JPEG XL image")},
    {AT(4, "JXL "), KILN_IMAGE_UNSUPPORTED, IS("a JPEG XL image")},
    {AT(4, "jP  "), KILN_IMAGE_UNSUPPORTED, IS("a JPEG 2000 image")},
    {AT(0, "\xff\x4f\xff\x51"), KILN_IMAGE_UNSUPPORTED, IS("a JPEG 2000 image")},
    {AT(0, "\x01\xda"), KILN_IMAGE_UNSUPPORTED, IS("an SGI image")},
    {AT(0, "FOR4"), KILN_IMAGE_UNSUPPORTED, IS("a Maya IFF image")},
    {AT(0, "qoif"), KILN_IMAGE_UNSUPPORTED, IS("a QOI image")},
    {AT(0, "<svg"), KILN_IMAGE_UNSUPPORTED, IS("an SVG drawing")},
    {AT(0, "<?xml"), KILN_IMAGE_UNSUPPORTED, IS("an SVG drawing or other XML")},
    {AT(0, "%PDF"), KILN_IMAGE_UNSUPPORTED, IS("a PDF document")},
    {AT(0, "version https://git-lfs"), KILN_IMAGE_UNSUPPORTED,
     "it is a Git LFS pointer, not the image; run git lfs pull"},
};

static const char *bmp_problem(const uint8_t *file, size_t size)
{
    enum { HEADER_SIZE_AT = 14, COMPRESSION_AT = 30, OLDEST_HEADER = 12 };
    if (size <= COMPRESSION_AT || file[HEADER_SIZE_AT] == OLDEST_HEADER)
        return NULL;
    const uint8_t compression = file[COMPRESSION_AT];
    return compression == 1 || compression == 2   ? IS("a run-length encoded BMP image")
           : compression == 4 || compression == 5 ? IS("a BMP file around a JPEG or PNG image")
                                                  : NULL;
}

/* The first frame marker, 0xc0 to 0xcf but for three, names the coding (ITU T.81, table B.1). */
static const char *jpeg_problem(const uint8_t *file, size_t size)
{
    for (size_t at = 2; at + 5 <= size && file[at] == 0xff;
         at += 2 + (size_t)(file[at + 2] << 8 | file[at + 3])) {
        const uint8_t marker = file[at + 1];
        if (marker >> 4 != 0xc || marker == 0xc4 || marker == 0xc8 || marker == 0xcc)
            continue;
        return marker > 0xc8        ? IS("an arithmetic-coded JPEG image")
               : marker > 0xc2      ? IS("a lossless or hierarchical JPEG image")
               : file[at + 4] == 12 ? IS("a 12-bit JPEG image")
                                    : NULL;
    }
    return NULL;
}

kiln_image_kind kiln_image_kind_of(const uint8_t *file, size_t size, const char **problem)
{
    enum { WEBP_FLAGS_AT = 20, ANIMATED = 2 };
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        if (size < signatures[i].offset + signatures[i].length ||
            memcmp(file + signatures[i].offset, signatures[i].bytes, signatures[i].length) != 0)
            continue;
        const kiln_image_kind kind = signatures[i].kind;
        const bool is_animated = kind == KILN_IMAGE_WEBP && size > WEBP_FLAGS_AT &&
                                 file[15] == 'X' && file[WEBP_FLAGS_AT] & ANIMATED;
        *problem = kind == KILN_IMAGE_BMP    ? bmp_problem(file, size)
                   : kind == KILN_IMAGE_JPEG ? jpeg_problem(file, size)
                   : is_animated             ? IS("an animated WebP image")
                                             : signatures[i].problem;
        return kind;
    }
    const bool is_netpbm =
        size > 2 && file[0] == 'P' && file[1] && strchr("1234567Ff", file[1]) && file[2] <= ' ';
    *problem = is_netpbm ? IS("a PPM, PGM or PFM image") : NULL;
    return is_netpbm ? KILN_IMAGE_UNSUPPORTED : KILN_IMAGE_OTHER;
}
