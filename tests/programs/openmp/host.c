/* Loads each plugin privately, as Python does, and then runs them all. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	int (*runs[argc])(void);

	for (int i = 1; i < argc; i++)
		runs[i] =
			(int (*)(void))dlsym(dlopen(argv[i], i % 2 ? RTLD_NOW : RTLD_LAZY), "run");
	for (int i = 1; i < argc; i++)
		printf("%d\n", runs[i]());
	return 0;
}
