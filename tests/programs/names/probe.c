/* probe [LIBRARY]: prints which optional functions exist, as each way of asking tells it; and again
 * after opening LIBRARY globally. With -DPLUGIN, it is a library that does so as it is loaded. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define NAMES(each)                                                                             \
	each(MPI_Init) each(PMPI_Send) each(MPI_Isend_c) each(mpi_init_) each(GOMP_parallel)    \
		each(omp_set_lock) each(__kmpc_fork_call) each(ompt_start_tool) each(io_submit) \
			each(io_uring_queue_init)

#define DECLARE(name) extern void name(void) __attribute__((weak));
NAMES(DECLARE)

static const char *library_of(const void *function)
{
	Dl_info info;

	return function && dladdr(function, &info) ? strrchr(info.dli_fname, '/') : "none";
}

static void show(const char *name, const void *weak)
{
	void *found = dlsym(RTLD_DEFAULT, name);
	const char *error = dlerror();

	printf("%s: weak %s, default %s (%s), ", name, library_of(weak), library_of(found),
	       error ?: "no error");
	printf("%s, ", weak == found ? "equal" : "different");
	printf("program %s, ", library_of(dlsym(dlopen(NULL, RTLD_LAZY), name)));
	printf("next %s\n", library_of(dlsym(RTLD_NEXT, name)));
}

#define SHOW(name) show(#name, name);

#ifdef PLUGIN
__attribute__((constructor))
#endif
static void
show_all(void)
{
	NAMES(SHOW)
}

#ifndef PLUGIN
int main(int argc, char **argv)
{
	show_all();
	for (int i = 1; i < argc; i++) {
		if (!dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL))
			puts(dlerror());
		show_all();
	}
	return 0;
}
#endif
