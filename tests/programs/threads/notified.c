/* Two threads that libc starts, each of which computes for 0.1 s. The process lives on after them.
 */
#include <aio.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static int finished;

static void compute(union sigval value)
{
	for (struct timespec used = { 0 }; used.tv_nsec < 100000000;)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	if (value.sival_ptr)
		aio_return(value.sival_ptr);
	__atomic_add_fetch(&finished, 1, __ATOMIC_RELEASE);
}

int main(void)
{
	struct sigevent request = { .sigev_notify = SIGEV_THREAD,
				    .sigev_notify_function = compute };
	struct aiocb block = { .aio_fildes = open("data", O_WRONLY | O_CREAT, 0600),
			       .aio_buf = "bytes",
			       .aio_nbytes = 5,
			       .aio_sigevent = request };
	timer_t timer;

	block.aio_sigevent.sigev_value.sival_ptr = &block;
	if (timer_create(CLOCK_MONOTONIC, &request, &timer) ||
	    timer_settime(timer, 0, &(struct itimerspec){ .it_value = { 0, 1 } }, NULL) ||
	    aio_write(&block))
		return 1;
	while (__atomic_load_n(&finished, __ATOMIC_ACQUIRE) < 2)
		usleep(1000);
	sleep(1);
	return request.sigev_notify_function != compute;
}
