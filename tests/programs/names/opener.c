/* opener MODE LIBRARY [FUNCTION]: opens the library lazily, and calls the function if one is named.
 * MODE is "local", "deep" for RTLD_DEEPBIND, or "global". With -DLATE, it then calls a function
 * that only the library defines. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

int omp_test_lock(void *lock) __attribute__((weak));

int main(int argc, char **argv)
{
	int mode = !strcmp(argv[1], "deep")     ? RTLD_DEEPBIND
		   : !strcmp(argv[1], "global") ? RTLD_GLOBAL
						: RTLD_LOCAL;
	void *library = dlopen(argv[2], RTLD_LAZY | mode);

	if (!library)
		errx(1, "%s", dlerror());
	if (argc > 3)
		printf("%d\n", ((int (*)(void))dlsym(library, argv[3]))());
#ifdef LATE
	long lock[4] = { 0 };

	printf("%d\n", omp_test_lock(lock));
#endif
	return 0;
}
