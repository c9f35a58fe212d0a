/* The folders stand in one order, and a file includes only what comes before it. */
#include "tests/support/check.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* clang-format off */
static const char *const order[] = {
    "include/kiln",
    "base",
    "mesh", "mesh/spatial", "mesh/triangulate", "mesh/refine", "mesh/repair", "mesh/flush", "mesh/atlas",
    "image",
    "scene/sky", "scene", "scene/build",
    "visibility", "visibility/raster",
    "light/sources", "light/scattering", "light", "light/estimate",
    "solution",
    "gather",
    "solver/transport", "solver/linear", "solver/radiosity", "solver/importance", "solver/refine", "solver/filter",
    "solver/patches", "solver/gather", "solver/direct", "solver/caustics", "solver/vertices", "solver/lightmap", "solver/view_factors", "solver",
    "tracer/hyper", "tracer/framing", "tracer/preview", "tracer/wavefront", "tracer/integrators",
    "tracer",
    "measure", "measure/rooms", "measure/daylight",
    "measure/engine", "measure/verify",
    "io/files", "io/tables", "io/weather", "io/image", "io/export", "io/obj", "io/ply", "io/gltf", "io/gltf/read", "io/gltf/back", "io/lua", "io/photometry", "io/assembly",
    "io/saved", "io/view3d", "io/viewer", "io/animation", "io/report", "io",
    "api",
    "cli", "examples",
};
/* clang-format on */

/* What a top folder may not include, although it comes before. */
static const char *const barred[][2] = {
    {"tracer", "solver"}, {"solution", "visibility"}, {"solution", "light"}, {"io", "visibility"},
    {"io", "light"},      {"io", "solver"},           {"io", "gather"},      {"io", "tracer"},
    {"io", "measure"}};

enum { PATH_SIZE = 256, MOST_FILES = 2048 };

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_under(const char *path, const char *folder)
{
    return starts_with(path, folder) && path[strlen(folder)] == '/';
}

static bool is_in(const char *path, const char *folder)
{
    return is_under(path, folder) && !strchr(path + strlen(folder) + 1, '/');
}

/* The place of a file's folder in the order, or -1. */
static int rank_of(const char *path)
{
    int rank = COUNT(order) - 1;
    while (rank >= 0 && !is_in(path, order[rank]))
        rank--;
    return rank;
}

static bool is_client(const char *path)
{
    return is_under(path, "cli") || is_under(path, "examples");
}

/* Whether the line is an include that the rules apply to, and then of which file. */
static bool read_include(const char *line, char header[PATH_SIZE])
{
    char opening, name[200], copy[PATH_SIZE]; /* sscanf would measure the whole rest of the file */
    snprintf(copy, sizeof copy, "%.*s", (int)strcspn(line, "\n"), line);
    if (sscanf(copy, " # include %c%199[^\">]", &opening, name) != 2)
        return false;
    snprintf(header, PATH_SIZE, "%s%s", is_under(name, "kiln") ? "include/" : "", name);
    return opening == '"' || rank_of(header) >= 0 || starts_with(header, "embree");
}

static bool permits(const char *path, const char *header)
{
    if (starts_with(header, "embree"))
        return is_under(path, "visibility");
    if (is_client(path))
        return rank_of(header) == rank_of(path) || strcmp(header, "include/kiln/kiln.h") == 0;
    for (int i = 0; i < COUNT(barred); i++)
        if (is_under(path, barred[i][0]) && is_under(header, barred[i][1]))
            return false;
    return rank_of(header) >= 0 && rank_of(header) <= rank_of(path);
}

typedef struct {
    char path[PATH_SIZE]; /* from the top of the project */
    char *text;
} source;

typedef struct {
    int count;
    source files[MOST_FILES];
} project;

static const char *next_line(const char *line)
{
    const char *end = strchr(line, '\n');
    return end && end[1] ? end + 1 : NULL;
}

static void add_file(project *p, const char *path, size_t size)
{
    assert_true(p->count < MOST_FILES);
    source *added = &p->files[p->count++];
    snprintf(added->path, PATH_SIZE, "%s", path);
    added->text = calloc(size + 1, 1);
    FILE *file = fopen(path, "r");
    assert_true(file && added->text && fread(added->text, 1, size, file) == size);
    fclose(file);
}

static bool is_left_out(const char *path)
{
    char cache[2 * PATH_SIZE];
    snprintf(cache, sizeof cache, "%s/CMakeCache.txt", path);
    return !strcmp(path, "tests") || !strcmp(path, "bench") || !strcmp(path, "scripts") ||
           starts_with(path, "build") || access(cache, F_OK) == 0;
}

/* `folder` is empty, or ends in a slash. */
static void add_folder(project *p, const char *folder)
{
    DIR *listing = opendir(*folder ? folder : ".");
    assert_non_null(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_SIZE];
        struct stat status;
        const int length = snprintf(path, sizeof path, "%s%s", folder, entry->d_name);
        if (entry->d_name[0] == '.' || length > PATH_SIZE - 2 || lstat(path, &status) != 0)
            continue;
        const char *extension = strrchr(entry->d_name, '.');
        if (S_ISDIR(status.st_mode) && !is_left_out(path)) {
            memcpy(path + length, "/", 2);
            add_folder(p, path);
        } else if (extension && (!strcmp(extension, ".c") || !strcmp(extension, ".h"))) {
            add_file(p, path, (size_t)status.st_size);
        }
    }
    closedir(listing);
}

static int read_project(void **state)
{
    project *p = *state = calloc(1, sizeof *p);
    if (!p || chdir(KILN_SOURCE_DIR) != 0)
        return -1;
    add_folder(p, "");
    return 0;
}

static int free_project(void **state)
{
    project *p = *state;
    for (int i = 0; i < p->count; i++)
        free(p->files[i].text);
    free(p);
    return 0;
}

static void the_order_lists_just_the_folders_that_hold_code(void **state)
{
    const project *p = *state;
    bool has_code[COUNT(order)] = {0};
    for (const source *file = p->files; file < p->files + p->count; file++) {
        const int rank = rank_of(file->path);
        if (rank < 0)
            fail_msg("the folder of %s is missing from the order", file->path);
        else
            has_code[rank] = true;
    }
    for (int rank = 0; rank < COUNT(order); rank++)
        if (!has_code[rank])
            fail_msg("%s/ is in the order, but holds no code", order[rank]);
}

static void every_include_keeps_the_order(void **state)
{
    const project *p = *state;
    char header[PATH_SIZE];
    for (const source *file = p->files; file < p->files + p->count; file++)
        for (const char *line = file->text; line; line = next_line(line))
            if (read_include(line, header) && !permits(file->path, header))
                fail_msg("%s may not include %s", file->path, header);
}

/* A module is x.c with x.h, and goes by the number of whichever was read first. -1 if neither is
 * there. */
static int module_of(const project *p, const char *path)
{
    const size_t length = strlen(path);
    for (int i = 0; i < p->count; i++)
        if (strncmp(p->files[i].path, path, length - 1) == 0 && strlen(p->files[i].path) == length)
            return i;
    return -1;
}

typedef enum { UNSEEN, OPEN, DONE } visit;

/* A depth-first search. Returns a file whose include closes a circle, or NULL. */
static const char *find_circle(const project *p, int module, visit *visits)
{
    const char *own = p->files[module].path, *found = NULL;
    char header[PATH_SIZE];
    visits[module] = OPEN;
    for (const source *file = p->files + module; file < p->files + p->count; file++) {
        if (strncmp(file->path, own, strlen(own) - 1) != 0 || module_of(p, file->path) != module)
            continue;
        for (const char *line = file->text; line && !found; line = next_line(line)) {
            const int next = read_include(line, header) ? module_of(p, header) : -1;
            if (next >= 0 && next != module && visits[next] != DONE)
                found = visits[next] == OPEN ? file->path : find_circle(p, next, visits);
        }
    }
    visits[module] = DONE;
    return found;
}

static void no_modules_include_each_other_in_a_circle(void **state)
{
    const project *p = *state;
    visit visits[MOST_FILES] = {UNSEEN};
    for (int i = 0; i < p->count; i++) {
        const char *found = visits[i] == UNSEEN ? find_circle(p, i, visits) : NULL;
        if (found)
            fail_msg("an include in %s leads back to its own module", found);
    }
}

/* The public headers come first in the order, so a call of one of their functions would reach back
 * into api/ with no include to show it. */
static void public_functions_appear_in_api_alone(void **state)
{
    const project *p = *state;
    int checked = 0;
    for (const source *header = p->files; header < p->files + p->count; header++)
        for (const char *at = header->text; !rank_of(header->path) && (at = strstr(at, "kiln_"));
             at++) {
            const int length = (int)strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_");
            if (at[length] != '(')
                continue;
            char call[PATH_SIZE];
            snprintf(call, sizeof call, "%.*s(", length, at);
            for (const source *file = p->files; file < p->files + p->count; file++)
                if (rank_of(file->path) > 0 && !is_in(file->path, "api") &&
                    !is_client(file->path) && strstr(file->text, call))
                    fail_msg("%s defines or calls the public %s)", file->path, call);
            checked++;
        }
    assert_true(checked > 50);
}

static bool breaks_the_order(const char *path, const char *line)
{
    char header[PATH_SIZE];
    return read_include(line, header) && !permits(path, header);
}

static void breaches_are_noticed(void **state)
{
    (void)state;
    assert_false(breaks_the_order("mesh/repair/a.c", "#include \"mesh/spatial/b.h\""));
    assert_false(breaks_the_order("mesh/a.c", "#include <sys/stat.h>"));
    assert_true(breaks_the_order("mesh/spatial/a.c", "#include \"mesh/repair/b.h\""));
    assert_true(breaks_the_order("mesh/a.c", "#  include <scene/b.h>"));
    assert_true(breaks_the_order("light/a.c", "#include <embree3/rtcore.h>"));
    assert_true(breaks_the_order("mesh/a.c", "#include \"base/../io/b.h\""));
    assert_true(breaks_the_order("solver/a.c", "#include \"tracer/b.h\""));
    assert_true(breaks_the_order("tracer/preview/a.c", "#include \"solver/linear/b.h\""));
    assert_true(breaks_the_order("io/obj/a.c", "#include \"light/b.h\""));
    assert_true(breaks_the_order("cli/a.c", "#include \"kiln/bake.h\""));

    static project circle = {3,
                             {{"base/a.c", "#include \"base/a.h\"\n#include \"base/b.h\"\n"},
                              {"base/a.h", ""},
                              {"base/b.h", "#include \"base/a.h\"\n"}}};
    assert_string_equal(find_circle(&circle, 0, (visit[3]){UNSEEN}), "base/b.h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_lists_just_the_folders_that_hold_code),
        cmocka_unit_test(every_include_keeps_the_order),
        cmocka_unit_test(no_modules_include_each_other_in_a_circle),
        cmocka_unit_test(public_functions_appear_in_api_alone),
        cmocka_unit_test(breaches_are_noticed),
    };
    return cmocka_run_group_tests(tests, read_project, free_project);
}
