/* An MPI program that runs five steps. Its argument names a fault for the last rank to commit. */

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void commit(const char *fault)
{
	if (!strcmp(fault, "kill"))
		raise(SIGKILL);
	if (!strcmp(fault, "crash"))
		raise(SIGSEGV);
	if (!strcmp(fault, "assert"))
		abort();
	if (!strcmp(fault, "exit"))
		exit(3);
	if (!strcmp(fault, "leave"))
		exit(0);
	if (!strcmp(fault, "abort")) {
		fprintf(stderr, "error: cannot read mesh.dat\n");
		MPI_Abort(MPI_COMM_WORLD, 2);
	}
	if (!strcmp(fault, "misuse"))
		MPI_Send(fault, 1, MPI_CHAR, 99, 0, MPI_COMM_WORLD);
}

static void fill_shared_window(void)
{
	const MPI_Aint size = 100 << 20;
	MPI_Comm host;
	MPI_Win window;
	char *memory;
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
	MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, host, &memory, &window);
	memset(memory, 1, size);
	MPI_Win_free(&window);
}

int main(int count, char **arguments)
{
	const char *fault = count > 1 ? arguments[1] : "";
	char host[256];
	int rank, size;
	setvbuf(stdout, NULL, _IOLBF, 0);
	MPI_Init(&count, &arguments);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	gethostname(host, sizeof(host));
	printf("rank %d of %d on %s\n", rank, size, host);
	if (!strcmp(fault, "window"))
		fill_shared_window();
	for (int step = 1; step <= 5; step++) {
		double share = 1.0 / step, sum;
		if (step == 4 && rank == size - 1)
			commit(fault);
		sleep(step == 4 && !strcmp(fault, "long") ? 4 : 0);
		MPI_Allreduce(&share, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
		if (!rank)
			printf("step %d residual %.4f\n", step, sum);
	}
	MPI_Finalize();
	return 0;
}
