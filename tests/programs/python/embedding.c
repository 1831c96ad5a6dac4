/* embedding LIBRARY: loads Python privately, as a host of plug-ins does, and runs a function. */
#include <dlfcn.h>
#include <stddef.h>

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
	if (argc != 2 || !(python = dlopen(argv[1], RTLD_NOW)))
		return 1;
	((void (*)(void))dlsym(python, "Py_Initialize"))();

	int failed = run_plugin();
	((void (*)(void))dlsym(python, "Py_Finalize"))();
	return failed || dlclose(python);
}
