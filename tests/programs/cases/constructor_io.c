/* Locks a mutex and writes to a file before any library constructor has run,
 * then again from a constructor, main, an atexit handler and a destructor.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: earliest 1
 * calls: constructor 1
 * calls: exit_handler 1
 * calls: destructor 1
 * calls: note 5
 * io: stages.dat 0 5
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int stage;

static void note(int expected)
{
	if (pthread_mutex_lock(&lock) != 0 || stage++ != expected)
		_exit(1);
	int fd = open("stages.dat", O_WRONLY | O_CREAT | O_APPEND, 0644);
	if (write(fd, "s", 1) != 1 || close(fd) != 0 || pthread_mutex_unlock(&lock) != 0)
		_exit(1);
}

static void earliest(void)
{
	note(0);
}
__attribute__((used, section(".preinit_array"))) static void (*const preinit)(void) = earliest;

__attribute__((constructor)) static void constructor(void)
{
	note(1);
}

static void exit_handler(void)
{
	note(3);
}

__attribute__((destructor)) static void destructor(void)
{
	note(4);
	puts("5 stages");
}

int main(void)
{
	note(2);
	return atexit(exit_handler);
}
