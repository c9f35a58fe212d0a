#define _DEFAULT_SOURCE /* for MAP_ANONYMOUS */
#include "base/machine.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LINE_SIZE = 2 * PATH_MAX };

/* glibc gives a thread a stack of 8 MiB, and reserves 64 MiB for its heap. */
#define THREAD_SPACE ((size_t)72 << 20)

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number at `index` on the file's first line. No file, "max" and -1 all give infinity. */
static double number_in(const char *folder, const char *name, int index)
{
    char line[64] = "", *end = line;
    FILE *file = open_in(folder, name);
    if (file) {
        (void)!fgets(line, sizeof line, file);
        fclose(file);
    }
    long long number = 0;
    for (int i = 0; i <= index; i++)
        number = strtoll(end, &end, 10);
    return number > 0 ? (double)number : INFINITY;
}

static double memory_limit_in(const char *group)
{
    return fmin(number_in(group, "memory.max", 0), number_in(group, "memory.limit_in_bytes", 0));
}

/* fmin passes over the NaN of a group with no quota. */
static double cpu_quota_in(const char *group)
{
    return fmin(number_in(group, "cpu.max", 0) / number_in(group, "cpu.max", 1),
                number_in(group, "cpu.cfs_quota_us", 0) / number_in(group, "cpu.cfs_period_us", 0));
}

/* Whether `word` is one of the words between the commas of `list`. */
static bool lists(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (;; list += strcspn(list, ",") + 1) {
        if (strcspn(list, ",") == length && strncmp(list, word, length) == 0)
            return true;
        if (!strchr(list, ','))
            return false;
    }
}

/* A line of /proc/self/cgroup is `ID:CONTROLLERS:PATH`; version 2 names no controllers. Leaves
 * `group` empty if no line fits. */
static void find_own_group(const char *root, const char *controller, char group[PATH_MAX])
{
    *group = '\0';
    FILE *file = open_in(root, "proc/self/cgroup");
    for (char line[LINE_SIZE]; file && fgets(line, sizeof line, file);) {
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(++controllers, ':') : NULL;
        if (path)
            *path++ = '\0';
        if (path && lists(controllers, controller))
            snprintf(group, PATH_MAX, "%.*s", (int)strcspn(path, "\n"), path);
    }
    if (file)
        fclose(file);
}

typedef double limit_reader(const char *group);

/* The limit of a group binds all groups below it, and Slurm sets it on the job, not on the task. A
 * container mounts its own group, `mounted`, and not the top of the hierarchy. */
static double least_in_mount(const char *root, const char *mount_point, const char *mounted,
                             const char *group, limit_reader *limit_in)
{
    const size_t shared = strcmp(mounted, "/") == 0 ? 0 : strlen(mounted);
    const bool is_below = strncmp(group, mounted, shared) == 0 && strchr("/", group[shared]);
    char folder[PATH_MAX];
    if (!*group || !is_below ||
        snprintf(folder, sizeof folder, "%s%s%s", root, mount_point, group + shared) >= PATH_MAX)
        return INFINITY;
    const char *top = folder + strlen(root) + strlen(mount_point);
    double least = limit_in(folder);
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= top;) {
        *slash = '\0';
        least = fmin(least, limit_in(folder));
    }
    return least;
}

/* A line of mountinfo is `ID PARENT DEVICE MOUNTED MOUNT_POINT ... - TYPE SOURCE OPTIONS`. */
static double cgroup_limit(const char *root, const char *controller, limit_reader *limit_in)
{
    double least = INFINITY;
    FILE *file = open_in(root, "proc/self/mountinfo");
    for (char line[LINE_SIZE]; file && fgets(line, sizeof line, file);) {
        char mounted[1024], mount_point[1024], type[16], options[256], group[PATH_MAX];
        const char *tail = strstr(line, " - cgroup");
        if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", mounted, mount_point) != 2 ||
            sscanf(tail, " - %15s %*s %255s", type, options) != 2)
            continue;
        const bool is_unified = strcmp(type, "cgroup2") == 0;
        if (!is_unified && !lists(options, controller))
            continue;
        find_own_group(root, is_unified ? "" : controller, group);
        least = fmin(least, least_in_mount(root, mount_point, mounted, group, limit_in));
    }
    if (file)
        fclose(file);
    return least;
}

static void lower(kiln_memory_limit *limit, double bytes, const char *source)
{
    if (bytes < (double)limit->bytes)
        *limit = (kiln_memory_limit){(size_t)bytes, source};
}

static double process_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

kiln_memory_limit kiln_machine_memory(const char *root)
{
    kiln_memory_limit limit = {(size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
                               "the machine"};
    lower(&limit, process_limit(RLIMIT_AS), "ulimit -v");
    lower(&limit, process_limit(RLIMIT_DATA), "ulimit -d");
    lower(&limit, cgroup_limit(root, "memory", memory_limit_in),
          "the cgroup of this container or job");
    return limit;
}

int kiln_machine_cpu_quota(const char *root)
{
    return (int)fmin(ceil(cgroup_limit(root, "cpu", cpu_quota_in)), INT_MAX);
}

bool kiln_machine_has_room(size_t bytes)
{
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

/* OpenMP ends the process if it cannot start a thread. */
int kiln_machine_fit_threads(int wanted)
{
    while (wanted > 1 && !kiln_machine_has_room(2 * (size_t)wanted * THREAD_SPACE))
        wanted -= 1 + wanted / 16;
    return wanted;
}
