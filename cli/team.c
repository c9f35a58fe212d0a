#include "cli/team.h"

#include "cli/commands.h"
#include "cli/messages.h"

#include <stdio.h>
#include <stdlib.h>

static bool was_launched(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

#ifdef KILN_MPI
#include <mpi.h>

/* MPI's own state is global too. */
static struct {
    kiln_team team;
    int status; /* of the first failure that the team has agreed on */
    char reason[CLI_LINE_SIZE + 32];
} member;

/* Every exchange starts with this, and a member that has failed comes to it once on its way out. So
 * all learn of a failure at the same step, and none is left waiting. */
static const char *agree_on(int status)
{
    if (member.team.size > 1 && member.status == CLI_DONE) {
        int first = status == CLI_DONE ? member.team.size : member.team.rank;
        MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
        if (first == member.team.size)
            return NULL;
        member.status = status;
        snprintf(member.reason, sizeof member.reason, "on rank %d: %s", first, cli_last_said());
        MPI_Bcast(&member.status, 1, MPI_INT, first, MPI_COMM_WORLD);
        MPI_Bcast(member.reason, sizeof member.reason, MPI_CHAR, first, MPI_COMM_WORLD);
    }
    return member.status == CLI_DONE ? NULL : member.reason;
}

/* MPI counts in int, so a share goes in slices: each a type that spans the whole share. */
static const char *gather_all(void *user, void *all, size_t size)
{
    (void)user;
    const size_t most = (size_t)1 << 30;
    const char *failure = agree_on(CLI_DONE);
    for (size_t done = 0; !failure && done < size; done += most) {
        MPI_Datatype bytes, slice;
        MPI_Type_contiguous((int)(size - done < most ? size - done : most), MPI_BYTE, &bytes);
        MPI_Type_create_resized(bytes, 0, (MPI_Aint)size, &slice);
        MPI_Type_commit(&slice);
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, (char *)all + done, 1, slice,
                      MPI_COMM_WORLD);
        MPI_Type_free(&slice);
        MPI_Type_free(&bytes);
    }
    return failure;
}

void cli_team_join(void)
{
    if (!was_launched())
        return;
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &member.team.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &member.team.size);
    member.team.gather_all = gather_all;
    if (member.team.rank > 0 &&
        !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))
        MPI_Abort(MPI_COMM_WORLD, CLI_FAILED);
}

kiln_team cli_team(void)
{
    return member.team;
}

const char *cli_team_agree(void)
{
    return agree_on(CLI_DONE);
}

int cli_team_leave(int status)
{
    if (member.team.size == 0)
        return status;
    const char *failure = agree_on(status);
    if (failure && status == CLI_DONE)
        cli_say("%s", failure);
    MPI_Finalize();
    return failure ? member.status : status;
}

#else

void cli_team_join(void)
{
    if (!was_launched())
        return;
    cli_say("this build has no MPI, so each rank would do all the work and write the same files; "
            "configure it with -DKILN_MPI=ON");
    exit(CLI_FAILED);
}

kiln_team cli_team(void)
{
    return (kiln_team){0};
}

const char *cli_team_agree(void)
{
    return NULL;
}

int cli_team_leave(int status)
{
    return status;
}

#endif
