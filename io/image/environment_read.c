/* On damaged files tinyexr overruns its buffers or aborts, and stb_image can loop for ever. So both
 * run in a child process with a time limit, which sends the texels back through a pipe. */
#include "io/image/environment_read.h"

#include "base/memory.h"
#include "io/files/input.h"
#include "io/files/path.h"
#include "scene/material.h"

#include <errno.h>
#include <signal.h>
#include <stb/stb_image.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tinyexr.h>
#include <unistd.h>

#define LARGEST_HALF 65504.0f

enum { MOST_CHANNELS = 16, TEXELS_PER_SECOND = 1 << 21, LEAST_SECONDS = 3 };

typedef enum { DAMAGED, READABLE, UNKNOWN, UNSUPPORTED } verdict;

/* What the child sends ahead of the rows. */
typedef struct {
    int64_t verdict, width, height;
} heading;

typedef struct {
    const uint8_t *at, *end;
} cursor;

static bool fits(const heading *head)
{
    return head->width <= KILN_MAX_SKY_WIDTH && head->height <= KILN_MAX_SKY_HEIGHT;
}

static bool is_exr(const kiln_environment *map)
{
    return map->file_size >= 4 && memcmp(map->file, "\x76\x2f\x31\x01", 4) == 0;
}

static heading measure_exr(const kiln_environment *map)
{
    EXRVersion version;
    EXRHeader header;
    InitEXRHeader(&header);
    if (ParseEXRVersionFromMemory(&version, map->file, map->file_size) != TINYEXR_SUCCESS)
        return (heading){DAMAGED, 0, 0};
    const char *error = "";
    const int status =
        ParseEXRHeaderFromMemory(&header, &version, map->file, map->file_size, &error);
    if (version.multipart || version.non_image || header.num_channels > MOST_CHANNELS ||
        strstr(error, "ompression type"))
        return (heading){UNSUPPORTED, 0, 0};
    const EXRBox2i *window = &header.data_window;
    const bool sound = status == TINYEXR_SUCCESS && header.tile_size_x <= KILN_MAX_SKY_WIDTH &&
                       header.tile_size_y <= KILN_MAX_SKY_HEIGHT;
    return (heading){sound ? READABLE : DAMAGED, (int64_t)window->max_x - window->min_x + 1,
                     (int64_t)window->max_y - window->min_y + 1};
}

static heading measure_hdr(const kiln_environment *map)
{
    int width = 0, height = 0, channels;
    if (!stbi_is_hdr_from_memory(map->file, (int)map->file_size))
        return (heading){UNKNOWN, 0, 0};
    const bool sound =
        stbi_info_from_memory(map->file, (int)map->file_size, &width, &height, &channels);
    return (heading){sound ? READABLE : DAMAGED, width, height};
}

/* stb would take a cut file to go on with zeros. */
static int read_or_exit(void *user, char *bytes, int wanted)
{
    cursor *file = user;
    const int count = file->end - file->at < wanted ? (int)(file->end - file->at) : wanted;
    if (count == 0)
        _exit(1);
    memcpy(bytes, file->at, (size_t)count);
    file->at += count;
    return count;
}

static int at_end(void *user)
{
    const cursor *file = user;
    return file->at == file->end;
}

/* Red, green and blue of each texel, or NULL. */
static const float *decode(const kiln_environment *map, const heading *head)
{
    int width = 0, height = 0, channels;
    float *values = NULL;
    if (!is_exr(map)) {
        static const stbi_io_callbacks callbacks = {read_or_exit, NULL, at_end};
        cursor file = {map->file, map->file + map->file_size};
        values = stbi_loadf_from_callbacks(&callbacks, &file, &width, &height, &channels, 3);
    } else if (LoadEXRFromMemory(&values, &width, &height, map->file, map->file_size, NULL) ==
               TINYEXR_SUCCESS) {
        for (size_t i = 0; i < (size_t)width * (size_t)height; i++)
            memmove(values + 3 * i, values + 4 * i, 3 * sizeof *values);
    }
    return width == head->width && height == head->height ? values : NULL;
}

static void limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){most, most});
}

static void send_all(int pipe_end, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        const ssize_t count = write(pipe_end, (const char *)bytes + sent, size - sent);
        if (count <= 0)
            _exit(1);
        sent += (size_t)count;
    }
}

static _Noreturn void serve(const kiln_environment *map, int pipe_end)
{
    sigset_t all; /* the parent's handlers must not run here */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    if (pipe_end != STDERR_FILENO)
        close(STDERR_FILENO);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_CPU, LEAST_SECONDS + KILN_MAX_SKY_WIDTH * KILN_MAX_SKY_HEIGHT / TEXELS_PER_SECOND);
    const heading head = is_exr(map) ? measure_exr(map) : measure_hdr(map);
    send_all(pipe_end, &head, sizeof head);
    if (head.verdict == READABLE && head.width > 0 && head.height > 0 && fits(&head)) {
        const size_t count = (size_t)(head.width * head.height);
        limit(RLIMIT_CPU, LEAST_SECONDS + count / TEXELS_PER_SECOND);
        const float *values = decode(map, &head);
        if (values)
            send_all(pipe_end, values, 3 * count * sizeof *values);
    }
    _exit(0);
}

static bool receive_all(kiln_context *ctx, int pipe_end, void *bytes, size_t size)
{
    for (size_t got = 0; got < size;) {
        const ssize_t count = read(pipe_end, (char *)bytes + got, size - got);
        if (count == 0 || (count < 0 && errno != EINTR) || !kiln_still_wanted(ctx))
            return false;
        got += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool receive(kiln_context *ctx, const char *place, int pipe_end, kiln_environment *map)
{
    heading head = {0};
    const bool measured = receive_all(ctx, pipe_end, &head, sizeof head);
    if (head.verdict == UNKNOWN)
        return kiln_fail(ctx, KILN_ERR_INPUT, "%s: the sky is not an .hdr or .exr picture", place);
    if (head.verdict == UNSUPPORTED)
        return kiln_fail(ctx, KILN_ERR_INPUT,
                         "%s: this kind of EXR cannot be read; save the sky as one RGB layer, with "
                         "ZIP or PIZ compression",
                         place);
    if (measured && head.verdict == READABLE && head.width > 0 && head.height > 0) {
        if (!fits(&head))
            return kiln_fail(ctx, KILN_ERR_INPUT,
                             "%s: the sky has %lld by %lld pixels; the limit is %d by %d", place,
                             (long long)head.width, (long long)head.height, KILN_MAX_SKY_WIDTH,
                             KILN_MAX_SKY_HEIGHT);
        const size_t count = (size_t)(head.width * head.height), size = count * sizeof(kiln_rgb);
        map->width = (int)head.width;
        map->height = (int)head.height;
        if (kiln_memory_expect(ctx, "decoding the sky", 3.0 * (double)size) &&
            KILN_NEW(ctx, map->texels, count) && receive_all(ctx, pipe_end, map->texels, size))
            return true;
    }
    return kiln_fail(ctx, KILN_ERR_INPUT, "%s: the picture of the sky is damaged or cut short",
                     place);
}

static bool decode_apart(kiln_context *ctx, const char *place, kiln_environment *map)
{
    int ends[2] = {-1, -1};
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    const int cause = errno;
    if (child == 0) {
        close(ends[0]);
        serve(map, ends[1]);
    }
    if (ends[1] >= 0)
        close(ends[1]);
    const bool ok = child > 0 ? receive(ctx, place, ends[0], map)
                              : kiln_fail(ctx, KILN_ERR_MEMORY, "%s: cannot start to decode it: %s",
                                          place, strerror(cause));
    if (ends[0] >= 0)
        close(ends[0]);
    if (child > 0 && !ok && waitpid(child, NULL, WNOHANG) == 0)
        kill(child, SIGKILL);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return ok;
}

/* Half floats overflow to infinity in the sun, and filters leave small negative values by it. */
static float mended(float value, size_t *faults)
{
    *faults += !isfinite(value);
    return value == INFINITY ? LARGEST_HALF : (float)kiln_clamp(value, 0, KILN_MAX_RADIANCE);
}

bool kiln_environment_decode(kiln_context *ctx, const char *place, kiln_environment *map)
{
    if (!decode_apart(ctx, place, map))
        return false;
    size_t faults = 0;
    for (size_t i = 0; i < (size_t)map->width * (size_t)map->height; i++) {
        const kiln_rgb texel = map->texels[i];
        map->texels[i] = (kiln_rgb){mended(texel.r, &faults), mended(texel.g, &faults),
                                    mended(texel.b, &faults)};
    }
    if (faults > 0)
        kiln_report(ctx, KILN_NOTE_WARNING, "sky-values",
                    "%s: %zu values in the sky are not finite; infinity is read as 65504, and NaN "
                    "as 0",
                    place, faults);
    if (fabs(2.0 * map->height / map->width - 1) > 0.1)
        kiln_report(ctx, KILN_NOTE_WARNING, "sky-shape",
                    "%s: the sky has %d by %d pixels, and is stretched over all directions; an "
                    "equirectangular panorama is twice as wide as it is high",
                    place, map->width, map->height);
    return kiln_environment_finish(ctx, map);
}

bool kiln_environment_read(kiln_context *ctx, const char *path, kiln_environment **out)
{
    kiln_bytes bytes;
    if (!KILN_NEW(ctx, *out, 1) || !kiln_input_read(ctx, path, KILN_MAX_SKY_BYTES, &bytes))
        return false;
    kiln_environment *map = *out;
    map->file = bytes.data;
    map->file_size = bytes.size;
    map->name = kiln_copy_text(ctx, kiln_file_name(path));
    return map->name && kiln_environment_decode(ctx, path, map);
}
