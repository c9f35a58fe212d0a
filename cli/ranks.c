#include "cli/ranks.h"

#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/messages.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef KILN_MPI
#include <mpi.h>

/* MPI's own state is global too. */
static struct {
    kiln_team team; /* of size 0 until MPI is started */
    MPI_Comm communicator;
    int status; /* of the first failure that the team has agreed on */
    char reason[CLI_LINE_SIZE + 32];
} member;

/* Every exchange starts with this, and a member that has failed comes to it once on its way out. So
 * all learn of a failure at the same step, and none is left waiting. */
static void compare_notes(int status, uint64_t token)
{
    const int64_t half = (int64_t)(token >> 1);
    int64_t least[3] = {status == CLI_DONE ? member.team.size : member.team.rank, half, -half};
    MPI_Allreduce(MPI_IN_PLACE, least, 3, MPI_INT64_T, MPI_MIN, member.communicator);
    if (least[0] < member.team.size) {
        int rank;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        member.status = status;
        snprintf(member.reason, sizeof member.reason, "on rank %d: %s", rank, cli_last_said());
        MPI_Bcast(&member.status, 1, MPI_INT, (int)least[0], member.communicator);
        MPI_Bcast(member.reason, sizeof member.reason, MPI_CHAR, (int)least[0],
                  member.communicator);
    } else if (least[1] != -least[2]) {
        member.status = CLI_FAILED;
        snprintf(member.reason, sizeof member.reason,
                 "the ranks have the same arguments but not the same job; all need the same input "
                 "files, build and model of processor");
    }
}

const char *cli_ranks_agree(int *status, uint64_t token)
{
    if (member.team.size > 1 && member.status == CLI_DONE)
        compare_notes(*status, token);
    if (member.status == CLI_DONE)
        return NULL;
    *status = member.status;
    return member.reason;
}

/* MPI counts in int, so a share goes in slices: each a type that spans the whole share. */
static const char *gather_all(void *user, void *all, size_t size)
{
    (void)user;
    const size_t most = (size_t)1 << 30;
    const char *failure = cli_ranks_agree(&(int){CLI_DONE}, 2 * (size + 1));
    for (size_t done = 0; !failure && done < size; done += most) {
        MPI_Datatype bytes, slice;
        MPI_Type_contiguous((int)(size - done < most ? size - done : most), MPI_BYTE, &bytes);
        MPI_Type_create_resized(bytes, 0, (MPI_Aint)size, &slice);
        MPI_Type_commit(&slice);
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, (char *)all + done, 1, slice,
                      member.communicator);
        MPI_Type_free(&slice);
        MPI_Type_free(&bytes);
    }
    return failure;
}

kiln_team cli_ranks_start(uint64_t job)
{
    int provided, size, first = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    uint64_t *jobs = calloc((size_t)size, sizeof *jobs);
    if (!jobs)
        cli_abort("out of memory");
    MPI_Allgather(&job, 1, MPI_UINT64_T, jobs, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    while (jobs[first] != job)
        first++;
    free(jobs);
    MPI_Comm_split(MPI_COMM_WORLD, first, 0, &member.communicator);
    MPI_Comm_rank(member.communicator, &member.team.rank);
    MPI_Comm_size(member.communicator, &member.team.size);
    member.team.gather_all = gather_all;
    return member.team;
}

void cli_ranks_stop(void)
{
    if (member.team.size > 0)
        MPI_Finalize();
}

bool cli_ranks_any(bool holds)
{
    if (member.team.size > 0)
        MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    return holds;
}

#else

kiln_team cli_ranks_start(uint64_t job)
{
    (void)job;
    return (kiln_team){0};
}

void cli_ranks_stop(void)
{
}

bool cli_ranks_any(bool holds)
{
    return holds;
}

const char *cli_ranks_agree(int *status, uint64_t token)
{
    (void)status, (void)token;
    return NULL;
}

#endif
