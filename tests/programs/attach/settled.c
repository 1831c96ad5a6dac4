/* Each thread settles in a known place, and the program ends well once its input does. It makes the
 * file `ready`, and fails if a call is interrupted. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int is_over, failures;

APART void crunch(void)
{
	while (!is_over)
		continue;
}

APART void *compute(void *unused)
{
	crunch();
	failures += 0;
	return NULL;
}

/* It needs a frame pointer, however it is built. */
APART void take_lock(size_t room)
{
	volatile char *buffer = memset(alloca(room), 0, room);

	pthread_mutex_lock(&lock);
	failures += buffer[0];
}

APART void *contend(void *unused)
{
	take_lock(1000 + failures);
	pthread_mutex_unlock(&lock);
	return NULL;
}

APART void *await_input(void *unused)
{
	struct epoll_event event = { EPOLLIN };
	int watcher = epoll_create1(0);

	epoll_ctl(watcher, EPOLL_CTL_ADD, 0, &event);
	failures += epoll_wait(watcher, &event, 1, -1) != 1;
	return NULL;
}

int main(void)
{
	void *(*const jobs[])(void *) = { compute, contend, await_input };
	pthread_t threads[3];
	char byte;

	pthread_mutex_lock(&lock);
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, jobs[i], NULL);
	close(creat("ready", 0666));
	failures += read(0, &byte, 1) != 0;
	is_over = 1;
	pthread_mutex_unlock(&lock);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	puts(failures ? "harmed" : "well");
	return failures;
}
