/* by_handle LIBRARY: starts and ends MPI through dlsym(), as bindings for other languages do. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	void *library = dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL);
	int (*init)(int *, char ***) = (int (*)(int *, char ***))dlsym(library, "MPI_Init");
	int (*finalize)(void) = (int (*)(void))dlsym(library, "MPI_Finalize");

	return init(NULL, NULL) || finalize();
}
