/* The limits of cgroups, on mock /proc and /sys folders. */
#include "base/machine.h"
#include "tests/support/contents.h"

#include <limits.h>

#define OTHER_MOUNT "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"

static void assert_limits(const workspace *space, size_t bytes, int cores)
{
    const kiln_memory_limit limit = kiln_machine_memory(space->folder);
    assert_int_equal(limit.bytes, bytes);
    assert_contains(limit.source, "cgroup");
    assert_int_equal(kiln_machine_cpu_quota(space->folder), cores);
}

static void the_tightest_group_above_a_slurm_task_holds(void **state)
{
    workspace_write(*state, "proc/self/mountinfo",
                    OTHER_MOUNT "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
    workspace_write(*state, "proc/self/cgroup", "0::/slurm/job 7/task\n");
    workspace_write(*state, "sys/fs/cgroup/slurm/memory.max", "9000000\n");
    workspace_write(*state, "sys/fs/cgroup/slurm/job 7/memory.max", "5000000\n");
    workspace_write(*state, "sys/fs/cgroup/slurm/job 7/cpu.max", "250000 100000\n");
    workspace_write(*state, "sys/fs/cgroup/slurm/job 7/task/memory.max", "max\n");
    workspace_write(*state, "sys/fs/cgroup/slurm/job 7/task/cpu.max", "max 100000\n");
    workspace_write(*state, "sys/fs/cgroup/slurm/job 8/memory.max", "1000\n");
    workspace_write(*state, "sys/fs/memory.max", "1000\n");
    assert_limits(*state, 5000000, 3);

    workspace_write(*state, "proc/self/cgroup", "0::/\n"); /* a container with a namespace */
    workspace_write(*state, "sys/fs/cgroup/memory.max", "7000000\n");
    assert_limits(*state, 7000000, INT_MAX);
}

static void a_container_of_version_1_mounts_its_own_group(void **state)
{
    workspace_write(*state, "proc/self/mountinfo",
                    OTHER_MOUNT "31 22 0:27 /docker/a /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                                "32 22 0:28 /docker/a /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
                                "33 22 0:29 /docker/a /cg/memory rw - cgroup cgroup rw,memory\n"
                                "34 22 0:29 /docker/ab /cg/other rw - cgroup cgroup rw,memory\n"
                                "35 22 0:30 / /cg/unified rw - cgroup2 cgroup2 rw\n");
    workspace_write(*state, "proc/self/cgroup",
                    "4:memory:/docker/a/b\n3:cpu,cpuacct:/docker/a\n2:cpuset:/x\n0::/\n");
    workspace_write(*state, "cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
    workspace_write(*state, "cg/memory/b/memory.limit_in_bytes", "6000000\n");
    workspace_write(*state, "cg/other/memory.limit_in_bytes", "1000\n");
    workspace_write(*state, "cg/cpu/cpu.cfs_period_us", "100000\n");
    workspace_write(*state, "cg/cpu/cpu.cfs_quota_us", "-1\n");
    assert_limits(*state, 6000000, INT_MAX);
    workspace_write(*state, "cg/cpu/cpu.cfs_quota_us", "50000\n");
    assert_limits(*state, 6000000, 1);
}

static void missing_or_garbled_files_set_no_limit(void **state)
{
    const workspace *space = *state;
    const size_t machine = kiln_machine_memory(space->folder).bytes;
    assert_true(machine > 10000000);
    workspace_write(*state, "proc/self/mountinfo", " - cgroup\n1 2 3 / /cg - cgroup2 a b\n");
    workspace_write(*state, "proc/self/cgroup", "nonsense\n:\n0::/a\n");
    workspace_write(*state, "cg/a/memory.max", "");
    workspace_write(*state, "cg/cpu.max", "much\n");
    assert_int_equal(kiln_machine_memory(space->folder).bytes, machine);
    assert_int_equal(kiln_machine_cpu_quota(space->folder), INT_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_tightest_group_above_a_slurm_task_holds),
        workspace_test(a_container_of_version_1_mounts_its_own_group),
        workspace_test(missing_or_garbled_files_set_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
