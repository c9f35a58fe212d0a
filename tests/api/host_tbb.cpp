extern "C" {
#include "tests/api/host_tbb.h"
}

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

size_t host_tbb_allowed_threads(void)
{
    return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

void host_tbb_run(int threads, void (*work)(void *user), void *user)
{
    const tbb::global_control most(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute([=] { work(user); });
}
