/* Four threads load, call and unload two plugins, which take turns at the same addresses. With
 * -DWORK=NAME it is a plugin. */
#ifdef WORK

static int WORK(void)
{
	return 1;
}

int plugin_entry(void)
{
	return WORK();
}

#else

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static void *use(void *path)
{
	for (int i = 0; i < 1000; i++) {
		void *plugin = dlopen(path, RTLD_NOW);

		if (!plugin || !((int (*)(void))dlsym(plugin, "plugin_entry"))() || dlclose(plugin))
			exit(1);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, use, i % 2 ? "./alpha.so" : "./omega.so");
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

#endif
