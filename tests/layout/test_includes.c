/* Each folder may include only the folders beneath it, so the layers stay apart. */
#include "tests/support/check.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *folder;
    const char *allowed; /* besides itself, each between spaces */
} rule;

/* "kiln" is include/kiln, whose types all folders share. */
static const rule rules[] = {
    {"include", " kiln "},
    {"base", " kiln "},
    {"mesh", " kiln base "},
    {"image", " kiln base "},
    {"scene", " kiln base mesh image "},
    {"solution", " kiln base mesh image scene "},
    {"io", " kiln base mesh image scene solution "},
    {"visibility", " kiln base mesh image scene embree3 embree4 "},
    {"light", " kiln base mesh image scene visibility "},
    {"solver", " kiln base mesh image scene solution visibility light "},
    {"tracer", " kiln base mesh image scene solution visibility light "},
    {"measure", " kiln base mesh image scene solution visibility light tracer "},
    {"api", " kiln base mesh image scene solution io visibility light solver tracer measure "},
    {"cli", " kiln/kiln.h "},
    {"examples", " kiln/kiln.h "},
};

/* Those that may come in angle brackets and are still subject to the rules. */
static const char guarded[] = " kiln base mesh image scene solution io visibility light solver "
                              "tracer measure api cli tests embree3 embree4 ";

static bool lists(const char *list, const char *name)
{
    char word[300];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word) != NULL;
}

static bool permits(const rule *layer, const char *line)
{
    char opening, header[256], folder[256] = "";
    if (sscanf(line, " # include %c%255[^\">]", &opening, header) != 2)
        return true;
    sscanf(header, "%255[^/]", folder);
    if (opening == '<' && !lists(guarded, folder))
        return true;
    return !strstr(header, "..") &&
           (strcmp(folder, layer->folder) == 0 || lists(layer->allowed, folder) ||
            lists(layer->allowed, header));
}

static void check_file(const rule *layer, const char *path)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    for (char line[512]; fgets(line, sizeof line, file);)
        if (!permits(layer, line))
            fail_msg("%s has %s%s/ may include only:%s", path, line, layer->folder, layer->allowed);
    fclose(file);
}

/* Returns how many files it read. */
static int check_tree(const rule *layer, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder) {
        const char *extension = strrchr(path, '.');
        if (!extension || !lists(" .c .h ", extension))
            return 0;
        check_file(layer, path);
        return 1;
    }
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char inner[4096];
        snprintf(inner, sizeof inner, "%s/%s", path, entry->d_name);
        if (entry->d_name[0] != '.')
            count += check_tree(layer, inner);
    }
    closedir(folder);
    return count;
}

static void every_folder_keeps_its_rule(void **state)
{
    (void)state;
    int count = 0;
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", KILN_SOURCE_DIR, rules[i].folder);
        count += check_tree(&rules[i], path);
    }
    assert_true(count > 50);
}

static void breaches_are_noticed(void **state)
{
    (void)state;
    const rule mesh = {"mesh", " base "}, cli = {"cli", " kiln/kiln.h "};
    assert_true(permits(&mesh, "#include \"base/vec.h\""));
    assert_true(permits(&mesh, "#include <sys/stat.h>"));
    assert_false(permits(&mesh, "#include \"scene/scene.h\""));
    assert_false(permits(&mesh, "#  include <embree3/rtcore.h>"));
    assert_false(permits(&mesh, "#include \"base/../io/output.h\""));
    assert_false(permits(&cli, "#include \"kiln/bake.h\""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_folder_keeps_its_rule),
        cmocka_unit_test(breaches_are_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
