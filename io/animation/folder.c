/* A folder of frames, with a contact sheet and a page that plays them. */
#include "base/memory.h"
#include "io/animation/sheet.h"
#include "io/image/image_write.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SHEET_NAME "spin.png"
#define PAGE_NAME "index.html"
#define PAGE_MARK "<meta name=\"generator\" content=\"kiln animate\">"

enum { NAME_SIZE = 32 };

extern const char kiln_frames_html[], kiln_frames_script[];

typedef struct {
    const kiln_reel_options *options;
    kiln_outputs *outputs;
    char *path; /* the folder's, a slash, and room for a name */
    size_t length;
    int digits;
    kiln_contact_sheet sheet;
} folder;

/* Both are valid until the next call. */
static const char *path_of(const folder *self, const char *name)
{
    snprintf(self->path + self->length, NAME_SIZE, "%s", name);
    return self->path;
}

static const char *frame_path(const folder *self, int index)
{
    snprintf(self->path + self->length, NAME_SIZE, "frame%0*d.png", self->digits, index);
    return self->path;
}

static bool make_folders(kiln_context *ctx, folder *self)
{
    for (size_t end = 1; end < self->length; end++) {
        if (self->path[end] != '/')
            continue;
        self->path[end] = '\0';
        struct stat status;
        if (stat(self->path, &status) == 0) {
            if (!S_ISDIR(status.st_mode))
                return kiln_fail(ctx, KILN_ERR_OUTPUT, "%s: is a file; the frames need a folder",
                                 self->path);
        } else if (!kiln_output_make_folder(ctx, self->outputs, self->path)) {
            return false;
        }
        self->path[end] = '/';
    }
    return true;
}

/* The user named the folder, not the page, and may have one of that very common name. */
static bool spares_other_page(kiln_context *ctx, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    char start[512] = "";
    FILE *file = fopen(path, "rb");
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    return strstr(start, PAGE_MARK) ||
           kiln_fail(ctx, KILN_ERR_OUTPUT,
                     "%s: is not a page that `kiln animate` made, so it is left as it is; choose "
                     "another folder",
                     path);
}

static bool open_folder(kiln_context *ctx, void *state, const char *path,
                        const kiln_reel_options *options, kiln_outputs *outputs)
{
    folder *self = state;
    const size_t length = strlen(path);
    if (!KILN_NEW(ctx, self->path, length + 1 + NAME_SIZE))
        return false;
    self->options = options;
    self->outputs = outputs;
    self->length = (size_t)sprintf(self->path, "%s%s", path, path[length - 1] == '/' ? "" : "/");
    self->digits = snprintf(NULL, 0, "%02d", options->frame_count - 1);
    bool ok = make_folders(ctx, self) && spares_other_page(ctx, path_of(self, PAGE_NAME)) &&
              kiln_output_expect(ctx, outputs, path_of(self, PAGE_NAME)) &&
              kiln_output_expect(ctx, outputs, path_of(self, SHEET_NAME));
    for (int i = 0; ok && i < options->frame_count; i++)
        ok = kiln_output_expect(ctx, outputs, frame_path(self, i));
    return ok;
}

static bool write_picture(kiln_context *ctx, kiln_outputs *outputs, const char *path,
                          const kiln_still *still)
{
    const kiln_image_format *format = kiln_image_format_of(ctx, path);
    const kiln_image size = {.width = still->width, .height = still->height};
    kiln_output *file = kiln_output_open(ctx, outputs, path);
    return file && format->write(ctx, &(kiln_image_job){&size, still->bytes}, file) &&
           kiln_output_close(ctx, file);
}

static bool add_to_folder(kiln_context *ctx, void *state, const kiln_still *frame)
{
    folder *self = state;
    return write_picture(ctx, self->outputs, frame_path(self, frame->index), frame) &&
           kiln_contact_sheet_add(ctx, &self->sheet, self->options, frame);
}

static bool write_page(kiln_context *ctx, const folder *self)
{
    const char *end = strstr(kiln_frames_html, "</body>");
    kiln_output *file = kiln_output_open(ctx, self->outputs, path_of(self, PAGE_NAME));
    if (file)
        kiln_output_print(file,
                          "%.*s<script id=\"player\" type=\"module\" data-count=\"%d\" "
                          "data-digits=\"%d\" data-rate=\"%g\">\n%s</script>\n%s",
                          (int)(end - kiln_frames_html), kiln_frames_html,
                          self->options->frame_count, self->digits, self->options->rate,
                          kiln_frames_script, end);
    return file && kiln_output_close(ctx, file);
}

static bool finish_folder(kiln_context *ctx, void *state)
{
    const folder *self = state;
    const kiln_still sheet = {0, self->sheet.width, self->sheet.height, self->sheet.bytes};
    return write_picture(ctx, self->outputs, path_of(self, SHEET_NAME), &sheet) &&
           write_page(ctx, self);
}

static void close_folder(void *state)
{
    folder *self = state;
    kiln_free(self->sheet.bytes);
    kiln_free(self->path);
}

const kiln_frame_writer kiln_frame_writer_folder = {sizeof(folder), open_folder, add_to_folder,
                                                    finish_folder, close_folder};
