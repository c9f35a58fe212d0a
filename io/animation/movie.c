/* A movie. The frames go to ffmpeg as a stream of PPM pictures, and its standard output is the
 * temporary file of an ordinary output, so it never sees the user's path or touches an old file. */
#include "base/memory.h"
#include "io/animation/frame_writer.h"
#include "io/files/path.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MOST_WORDS = 40 };

/* Players want 4:2:0 colour, which needs even sides. MP4 is finished by seeking back, which ffmpeg
 * does only in a file that it has opened by name. */
static const char mp4_filter[] =
    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p";
static const char *const mp4_words[] = {
    "-vf",   mp4_filter,   "-crf",         "18", "-colorspace", "bt709", "-color_primaries",
    "bt709", "-color_trc", "iec61966-2-1", "-f", "mp4",         "-y",    "file:/dev/stdout",
    NULL};

/* One palette, fitted to all frames. */
static const char *const gif_words[] = {
    "-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse", "-f", "gif", "pipe:1", NULL};

/* A GIF counts in hundredths of a second, and players show a frame of one hundredth for ten. */
#define FASTEST_GIF 50.0

typedef struct {
    char *path;
    kiln_output *file;
    FILE *complaints; /* the encoder's standard error */
    int feed;         /* a socket, since a write to a broken pipe would raise SIGPIPE */
    pid_t encoder;    /* 0 unless it runs */
    int count, kept;  /* of frames; those that are kept are evenly spaced */
} movie;

/* Returns 0, or an errno. */
static int spawn(movie *self, int input, double rate, const char *const *format_words)
{
    char fraction[32];
    snprintf(fraction, sizeof fraction, "%ld/1000", lround(1000 * rate));
    const char *words[MOST_WORDS] = {"ffmpeg",  "-nostdin", "-loglevel", "error",
                                     "-xerror", "-f",       "ppm_pipe",  "-framerate",
                                     fraction,  "-i",       "pipe:0"};
    size_t count = 0;
    while (words[count])
        count++;
    while (*format_words)
        words[count++] = *format_words++;
    const int streams[3] = {input, kiln_output_descriptor(self->file), fileno(self->complaints)};
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    for (int i = 0; !cause && i < 3; i++)
        cause = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t encoder;
    if (!cause)
        cause = posix_spawnp(&encoder, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    self->encoder = cause ? 0 : encoder;
    return cause;
}

static bool open_movie(kiln_context *ctx, void *state, const char *path,
                       const kiln_reel_options *options, kiln_outputs *outputs)
{
    movie *self = state;
    const bool is_gif = kiln_has_extension(path, ".gif");
    const double fastest = is_gif ? FASTEST_GIF : INFINITY;
    self->feed = -1;
    self->count = options->frame_count;
    self->kept = (int)fmax(1, floor(self->count * fmin(1, fastest / options->rate) + 1e-9));
    const double rate = fmin(fastest, options->rate * self->kept / self->count);
    if (self->kept < self->count)
        kiln_report(ctx, KILN_NOTE_WARNING, "gif-rate",
                    "%s: a GIF shows at most %g frames a second, so it keeps %d of the %d frames "
                    "to play at the speed of --fps %g",
                    path, fastest, self->kept, self->count, options->rate);
    self->path = kiln_copy_text(ctx, path);
    self->file = self->path ? kiln_output_open(ctx, outputs, path) : NULL;
    if (!self->file)
        return false;
    self->complaints = tmpfile();
    int ends[2], cause;
    if (self->complaints && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        self->feed = ends[0];
        cause = spawn(self, ends[1], rate, is_gif ? gif_words : mp4_words);
        close(ends[1]);
    } else {
        cause = errno;
    }
    if (cause == ENOENT && self->complaints)
        return kiln_fail(ctx, KILN_ERR_OUTPUT,
                         "%s: a movie needs the program ffmpeg, which is not on PATH; install it, "
                         "or name a folder to get the frames",
                         path);
    return !cause ||
           kiln_fail(ctx, KILN_ERR_OUTPUT, "%s: cannot start ffmpeg: %s", path, strerror(cause));
}

/* Ends the input, and returns whether the encoder then ended well. */
static bool await_encoder(movie *self)
{
    if (self->feed >= 0)
        close(self->feed);
    self->feed = -1;
    int status = 0;
    pid_t ended = 0;
    while (self->encoder && (ended = waitpid(self->encoder, &status, 0)) < 0 && errno == EINTR)
        continue;
    self->encoder = 0;
    return ended > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static bool blame_encoder(kiln_context *ctx, const movie *self)
{
    char line[400];
    rewind(self->complaints);
    if (!fgets(line, sizeof line, self->complaints))
        snprintf(line, sizeof line, "it gave no reason");
    return kiln_fail(ctx, KILN_ERR_OUTPUT, "%s: ffmpeg failed: %.*s", self->path,
                     (int)strcspn(line, "\r\n"), line);
}

static bool feed(const movie *self, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t sent =
            send(self->feed, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool add_to_movie(kiln_context *ctx, void *state, const kiln_still *frame)
{
    movie *self = state;
    if (frame->index * self->kept % self->count >= self->kept)
        return true;
    char header[64];
    snprintf(header, sizeof header, "P6\n%d %d\n255\n", frame->width, frame->height);
    if (feed(self, header, strlen(header)) &&
        feed(self, frame->bytes, 3 * (size_t)frame->width * (size_t)frame->height))
        return true;
    await_encoder(self);
    return blame_encoder(ctx, self);
}

static bool finish_movie(kiln_context *ctx, void *state)
{
    movie *self = state;
    return await_encoder(self) ? kiln_output_close(ctx, self->file) : blame_encoder(ctx, self);
}

static void close_movie(void *state)
{
    movie *self = state;
    if (self->encoder)
        kill(self->encoder, SIGKILL);
    await_encoder(self);
    if (self->complaints)
        fclose(self->complaints);
    kiln_free(self->path);
}

const kiln_frame_writer kiln_frame_writer_movie = {sizeof(movie), open_movie, add_to_movie,
                                                   finish_movie, close_movie};
