#include "solver/linear/blas.h"

#include "base/machine.h"

#include <omp.h>
#include <pthread.h>

/* OpenBLAS maps 128 MiB for each thread that is in it, keeps them, and retries for ever if the
 * system refuses. */
#define BUFFER_SPACE ((size_t)130 << 20)

/* OpenBLAS's state is the process's, so this is too. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t user_left = PTHREAD_COND_INITIALIZER;
static size_t user_count;
static int hosts_threads;
static bool has_buffer;

/* The smallest call that maps a buffer. */
static bool take_first_buffer(void)
{
    return kiln_machine_has_room(BUFFER_SPACE) &&
           LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', 1, &(float){1}, 1) == 0;
}

bool kiln_blas_begin(kiln_context *ctx, kiln_blas_use *use)
{
    use->openmp_threads = omp_get_max_threads();
    pthread_mutex_lock(&mutex);
    while (user_count > 0 && !kiln_machine_has_room(user_count * BUFFER_SPACE))
        pthread_cond_wait(&user_left, &mutex);
    if (user_count++ == 0) {
        hosts_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    omp_set_num_threads(1);
    const bool ok = has_buffer = has_buffer || take_first_buffer();
    pthread_mutex_unlock(&mutex);
    if (ok)
        return true;
    kiln_blas_end(use);
    return kiln_fail(ctx, KILN_ERR_MEMORY,
                     "out of memory: OpenBLAS needs %zu MiB more of address space, and the system "
                     "refuses it; raise ulimit -v",
                     BUFFER_SPACE >> 20);
}

void kiln_blas_end(const kiln_blas_use *use)
{
    pthread_mutex_lock(&mutex);
    if (--user_count == 0)
        openblas_set_num_threads(hosts_threads);
    pthread_cond_broadcast(&user_left);
    pthread_mutex_unlock(&mutex);
    omp_set_num_threads(use->openmp_threads);
}
