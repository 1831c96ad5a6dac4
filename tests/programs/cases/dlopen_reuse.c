/* Loads and unloads two same-sized plugins in turn, so that different functions
 * normally occupy the same address. Neither is loaded when the program ends.
 * build: -finstrument-functions -ldl
 * plugin: -finstrument-functions -DPLUGIN=1 -DWORK=alpha_work -> libalpha.so
 * plugin: -finstrument-functions -DPLUGIN=2 -DWORK=omega_work -> libomega.so
 * status: 0
 * calls: alpha_work 30
 * calls: omega_work 21
 */
#ifdef PLUGIN

static int WORK(void)
{
	return PLUGIN;
}
int plugin_entry(void)
{
	return WORK();
}

#else

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static int use(const char *path, int times)
{
	void *handle = dlopen(path, RTLD_NOW);
	CHECK(handle);
	int (*entry)(void) = (int (*)(void))dlsym(handle, "plugin_entry");
	CHECK(entry);
	int sum = 0;
	while (times--)
		sum += entry();
	CHECK(dlclose(handle) == 0);
	CHECK(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
	return sum;
}

int main(void)
{
	for (int round = 0; round < 3; round++) {
		CHECK(use("./libalpha.so", 10) == 10);
		CHECK(use("./libomega.so", 7) == 14);
	}
	puts("loaded 6 times");
	return 0;
}

#endif
