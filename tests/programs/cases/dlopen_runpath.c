/* Loads a plugin by bare name, which works only through the executable's own
 * run path. It also reads a pending dlerror message after making other calls.
 * build: -finstrument-functions -Wl,--enable-new-dtags,-rpath,. -ldl
 * plugin: -finstrument-functions -DPLUGIN -> libaddon.so
 * status: 0
 * calls: addon_work 5
 * io: log.dat 0 7
 */
#ifdef PLUGIN

int addon_work(int x)
{
	return x + 1;
}

#else

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void log_failure(void)
{
	int fd = open("log.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(write(fd, "absent\n", 7) == 7 && close(fd) == 0);
}

int main(void)
{
	CHECK(dlopen("libabsent.so", RTLD_NOW) == NULL);
	log_failure();
	const char *message = dlerror();
	CHECK(message && strstr(message, "libabsent.so"));

	void *handle = dlopen("libaddon.so", RTLD_NOW);
	CHECK(handle);
	int (*work)(int) = (int (*)(int))dlsym(handle, "addon_work");
	CHECK(work);
	for (int i = 0; i < 5; i++)
		CHECK(work(i) == i + 1);
	puts("plugin found");
	return 0;
}

#endif
