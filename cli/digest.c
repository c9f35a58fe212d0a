#include "cli/digest.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

static uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
    return (uint64_t)adler32_z(digest >> 32, bytes, size) << 32 |
           crc32_z((uint32_t)digest, bytes, size);
}

uint64_t cli_digest_text(uint64_t digest, const char *text)
{
    return text ? digest_bytes(digest, text, strlen(text) + 1) : digest_bytes(digest, "", 1);
}

uint64_t cli_digest_file(uint64_t digest, const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (file) {
        char block[1 << 16];
        for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
            digest = digest_bytes(digest, block, size);
        fclose(file);
    }
    return cli_digest_text(digest, NULL);
}
