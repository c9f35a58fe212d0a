#include "io/image/metadata.h"

#include "io/image/image_kind.h"

#include <string.h>

typedef struct {
    uint8_t *file;
    size_t size, at, kept;
} stripper;

/* Passes `count` bytes, and keeps the first `wanted` of them. */
static void pass(stripper *s, size_t count, size_t wanted)
{
    memmove(s->file + s->kept, s->file + s->at, wanted);
    s->kept += wanted;
    s->at += count;
}

static size_t big_endian(const uint8_t *bytes, int count)
{
    size_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* A chunk is its length, its type, its data and a checksum. A capital starts a critical type. */
static bool strip_png(stripper *s)
{
    enum { SIGNATURE = 8, FRAME = 12, COLOR_TYPE_AT = 25, PALETTED = 3 };
    if (s->size <= COLOR_TYPE_AT)
        return false;
    const bool is_paletted = s->file[COLOR_TYPE_AT] == PALETTED;
    pass(s, SIGNATURE, SIGNATURE);
    while (s->size - s->at >= FRAME) {
        const size_t length = big_endian(s->file + s->at, 4);
        char type[5] = "";
        memcpy(type, s->file + s->at + 4, 4);
        const bool is_known = strlen(type) == 4 && strstr("IHDR PLTE tRNS IDAT IEND", type);
        if (length > s->size - s->at - FRAME || (!is_known && !(type[0] & 0x20)))
            return false;
        const bool is_needed = is_known && (is_paletted || strcmp(type, "PLTE") != 0);
        pass(s, FRAME + length, is_needed ? FRAME + length : 0);
        if (strcmp(type, "IEND") == 0)
            return length == 0;
    }
    return false;
}

enum { FIRST_RESTART = 0xd0, START = 0xd8, END = 0xd9, SCAN = 0xda, JFIF = 0xe0, ADOBE = 0xee };

/* The coded pixels end at the first marker that is not a restart. */
static size_t scan_length(const stripper *s)
{
    size_t end = s->at;
    for (; end + 1 < s->size; end++) {
        const uint8_t next = s->file[end + 1];
        if (s->file[end] == 0xff && next != 0 && next != 0xff &&
            (next < FIRST_RESTART || next >= START))
            break;
    }
    return end - s->at;
}

/* JFIF's and Adobe's segments say how the channels are coded, so a bare form of each stays. */
static void pass_application_segment(stripper *s, size_t size)
{
    static const uint8_t jfif[18] = {0xff, JFIF, 0, 16, 'J', 'F', 'I', 'F', 0, 1, 1, 0, 0, 1, 0, 1};
    static const uint8_t adobe[15] = {0xff, ADOBE, 0, 14, 'A', 'd', 'o', 'b', 'e', 0, 100};
    uint8_t *segment = s->file + s->at;
    size_t wanted = 0;
    if (segment[1] == JFIF && size >= sizeof jfif && memcmp(segment + 4, "JFIF", 5) == 0) {
        memcpy(segment, jfif, sizeof jfif);
        wanted = sizeof jfif;
    } else if (segment[1] == ADOBE && size > sizeof adobe && memcmp(segment + 4, "Adobe", 6) == 0) {
        memcpy(segment, adobe, sizeof adobe);
        wanted = sizeof adobe + 1; /* its last byte is the colour transform */
    }
    pass(s, size, wanted);
}

static bool strip_jpeg(stripper *s)
{
    pass(s, 2, 2);
    while (s->size - s->at >= 2) {
        const uint8_t *segment = s->file + s->at, marker = segment[1];
        if (segment[0] != 0xff || marker == 0xff) { /* padding */
            s->at++;
            continue;
        }
        if (marker == END) {
            pass(s, 2, 2);
            return true;
        }
        const size_t size = s->size - s->at >= 4 ? 2 + big_endian(segment + 2, 2) : 0;
        if (size < 4 || size > s->size - s->at || marker < 0xc0)
            return false;
        if (marker >= JFIF)
            pass_application_segment(s, size);
        else
            pass(s, size, size);
        const size_t coded = marker == SCAN ? scan_length(s) : 0;
        pass(s, coded, coded);
    }
    return false;
}

size_t kiln_strip_metadata(uint8_t *file, size_t size)
{
    const char *problem;
    const kiln_image_kind kind = kiln_image_kind_of(file, size, &problem);
    stripper s = {.file = file, .size = size};
    const bool is_regular =
        kind == KILN_IMAGE_PNG ? strip_png(&s) : kind == KILN_IMAGE_JPEG && strip_jpeg(&s);
    return is_regular ? s.kept : 0;
}

/* RIFF: a chunk is its type, its length, and its data padded to an even length. The first byte of
 * VP8X has a flag for each kind of metadata that follows. */
static bool strip_webp(stripper *s)
{
    enum { HEADER = 12, FRAME = 8, METADATA_FLAGS = 0x2c };
    uint32_t length;
    memcpy(&length, s->file + 4, sizeof length);
    if (length < HEADER || length > s->size - FRAME)
        return false;
    const size_t end = FRAME + (size_t)length;
    pass(s, HEADER, HEADER);
    while (end - s->at >= FRAME) {
        char type[7] = "|....|";
        memcpy(type + 1, s->file + s->at, 4);
        memcpy(&length, s->file + s->at + 4, sizeof length);
        const size_t size = FRAME + (size_t)length + length % 2;
        if (size > end - s->at)
            return false;
        if (strcmp(type, "|VP8X|") == 0 && length > 0)
            s->file[s->at + FRAME] &= (uint8_t)~METADATA_FLAGS;
        const bool is_needed = strlen(type) == 6 && strstr("|VP8 |VP8L|VP8X|ALPH|ANIM|ANMF|", type);
        pass(s, size, is_needed ? size : 0);
    }
    length = (uint32_t)(s->kept - FRAME);
    memcpy(s->file + 4, &length, sizeof length);
    return true;
}

const char *kiln_strip_web_image(uint8_t *file, size_t *size)
{
    static const char ktx2[] = "\xabKTX 20\xbb\r\n\x1a\n";
    if (*size >= sizeof ktx2 && memcmp(file, ktx2, sizeof ktx2 - 1) == 0)
        return "image/ktx2";
    const char *problem;
    const kiln_image_kind kind = kiln_image_kind_of(file, *size, &problem);
    stripper s = {.file = file, .size = *size};
    *size = kind != KILN_IMAGE_WEBP ? kiln_strip_metadata(file, *size)
            : strip_webp(&s)        ? s.kept
                                    : 0;
    return *size == 0                ? NULL
           : kind == KILN_IMAGE_PNG  ? "image/png"
           : kind == KILN_IMAGE_JPEG ? "image/jpeg"
                                     : "image/webp";
}
