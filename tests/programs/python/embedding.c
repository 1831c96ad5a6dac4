/* embedding LIBRARY plugin|reload: loads Python privately, as a host of plug-ins does. It runs a
 * function, or else loads and unloads Python many times. */
#include <dlfcn.h>
#include <string.h>

static void *python;

static int run_plugin(void)
{
	int (*run)(const char *) = dlsym(python, "PyRun_SimpleString");

	return run("import time\n"
		   "def plugin():\n"
		   "    end = time.thread_time() + 0.3\n"
		   "    while time.thread_time() < end: sum(range(999))\n"
		   "plugin()\n");
}

int main(int argc, char **argv)
{
	int reloads = argc == 3 && !strcmp(argv[2], "reload");

	for (int left = reloads ? 20 : 1; left; left--) {
		if (argc != 3 || !(python = dlopen(argv[1], RTLD_NOW)))
			return 1;
		((void (*)(void))dlsym(python, "Py_Initialize"))();
		if (!reloads && run_plugin())
			return 1;
		((void (*)(void))dlsym(python, "Py_Finalize"))();
		if (dlclose(python))
			return 1;
	}
	return 0;
}
