/* host PLUGIN...: has no MPI, and asks whether there is one. Then runs each plugin's main(). */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

int MPI_Initialized(int *flag) __attribute__((weak));

int main(int argc, char **argv)
{
	int flag = 0;

	if (MPI_Initialized && (MPI_Initialized(&flag) || flag))
		errx(1, "MPI seems to be there");
	for (int i = 1; i < argc; i++) {
		void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);

		if (!plugin)
			errx(1, "%s", dlerror());

		int (*run)(int, char **) = dlsym(plugin, "main");

		if (run(1, argv))
			errx(1, "%s failed", argv[i]);
	}
	return 0;
}
