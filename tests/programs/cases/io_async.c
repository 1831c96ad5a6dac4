/* Uses POSIX aio and libaio. Some operations are reaped by another thread, one after its descriptor
 * is closed, and one never.
 * build: -pthread -laio
 * status: 0
 * calls: io_submit 3
 * calls: lio_listio 1
 * io: posix.dat 100 300
 * io: linux.dat 100 200
 */
#include <aio.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libaio.h>
#include <pthread.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static char data[100];
static io_context_t context;

static void *reap_posix(void *block)
{
	while (aio_error(block) == EINPROGRESS)
		usleep(100);
	CHECK(aio_return(block) == sizeof data);
	return NULL;
}

static void *reap_linux(void *unused)
{
	struct io_event events[2];

	CHECK(io_getevents(context, 2, 2, events, NULL) == 2);
	return NULL;
}

static void in_thread(void *(*work)(void *), void *argument)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, work, argument) == 0 &&
	      pthread_join(thread, NULL) == 0);
}

static void with_posix(int fd)
{
	static struct aiocb block, other;
	struct aiocb *list[] = { &block, NULL, &other };

	block = (struct aiocb){ .aio_fildes = fd,
				.aio_lio_opcode = LIO_WRITE,
				.aio_buf = data,
				.aio_nbytes = sizeof data,
				.aio_sigevent.sigev_notify = SIGEV_NONE };
	other = block;
	CHECK(aio_write(&block) == 0);
	in_thread(reap_posix, &block);
	CHECK(lio_listio(LIO_WAIT, list, 3, NULL) == 0);
	reap_posix(&block);
	CHECK(aio_read(&block) == 0 && aio_suspend((const struct aiocb **)list, 1, NULL) == 0);
	reap_posix(&block);
	CHECK(aio_fsync(O_SYNC, &block) == 0);
}

static void with_linux(int fd)
{
	struct iocb first, second, *blocks[] = { &first, &second };
	struct io_event event;

	CHECK(io_setup(8, &context) == 0);
	io_prep_pwrite(&first, fd, data, sizeof data, 0);
	io_prep_pwrite(&second, fd, data, sizeof data, sizeof data);
	CHECK(io_submit(context, 2, blocks) == 2);
	in_thread(reap_linux, NULL);
	io_prep_pread(&first, fd, data, sizeof data, 0);
	io_prep_pread(&second, -1, data, sizeof data, 0);
	CHECK(io_submit(context, 2, blocks) == 1 && close(fd) == 0);
	CHECK(io_getevents(context, 1, 1, &event, NULL) == 1);
	CHECK(io_submit(context, 1, blocks) == -EBADF);
}

int main(void)
{
	with_linux(open("linux.dat", O_RDWR | O_CREAT, 0644));
	with_posix(open("posix.dat", O_RDWR | O_CREAT, 0644));
	return 0;
}
