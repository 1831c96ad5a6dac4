/* POSIX I/O, aio and libaio, sockets, and waits. */
#include "many.h"

#include <aio.h>
#include <dirent.h>
#include <errno.h>
#include <libaio.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <threads.h>

enum {
	SIZE = 16
};

static char block[SIZE];
static struct iovec vector = { block, SIZE };

#define READS(file, call) (CHECK((call) == SIZE), EXPECT("read " file, SIZE))
#define WRITES(file, call) (CHECK((call) == SIZE), EXPECT("written " file, SIZE))

static int create(const char *path)
{
	return CALL(open, path, O_RDWR | O_CREAT, 0644);
}

static void transfer(int round, int fd, int copy)
{
	off_t from = 0;

	CALL(lseek, fd, 0, SEEK_SET);
	switch (round % 12) {
		FORM(0, WRITES("posix", CALL(write, fd, block, SIZE)))
		FORM(1, WRITES("posix", CALL(pwrite, fd, block, SIZE, 0)))
		FORM(2, WRITES("posix", CALL(writev, fd, &vector, 1)))
		FORM(3, WRITES("posix", CALL(pwritev, fd, &vector, 1, 0)))
		FORM(4, WRITES("posix", CALL(dprintf, fd, "%*d", SIZE, round)))
		FORM(5, READS("posix", CALL(read, fd, block, SIZE)))
		FORM(6, READS("posix", CALL(pread, fd, block, SIZE, 0)))
		FORM(7, READS("posix", CALL(readv, fd, &vector, 1)))
		FORM(8, READS("posix", CALL(preadv, fd, &vector, 1, 0)))
		FORM(9, READS("posix", CALL(sendfile, copy, fd, &from, SIZE)),
		     EXPECT("written copy", SIZE))
		FORM(10, READS("posix", CALL(copy_file_range, fd, &from, copy, NULL, SIZE, 0)),
		     EXPECT("written copy", SIZE))
		FORM(11, CHECK(CALL(write, -1, block, SIZE) == -1 && errno == EBADF))
	}
}

static void manage(int round, int fd)
{
	struct stat status;
	int ends[2];

	switch (round % 12) {
		FORM(0, CALL(close, CALL(creat, "first", 0644)))
		FORM(1, CHECK(!CALL(rename, "first", "second")))
		FORM(2, CHECK(!CALL(stat, "second", &status) && !CALL(access, "second", R_OK)))
		FORM(3, CHECK(!CALL(unlink, "second")), RECORDS(IoDeleteFile, 1))
		FORM(4, CALL(close, CALL(dup, fd)))
		FORM(5, CALL(close, CALL(dup2, fd, 99)))
		FORM(6, CHECK(!CALL(pipe, ends)), CALL(close, ends[0]), CALL(close, ends[1]))
		FORM(7, CHECK(!CALL(ftruncate, fd, SIZE) && !CALL(fstat, fd, &status)))
		FORM(8, CHECK(!CALL(flock, fd, LOCK_EX) && !CALL(flock, fd, LOCK_UN)))
		FORM(9, CALL(closedir, CALL(opendir, ".")))
		FORM(10, CHECK(!munmap(CALL(mmap, NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0), SIZE)))
		FORM(11, CHECK(CALL(open, "missing", O_RDONLY) == -1), CALL(fsync, -1))
	}
}

static void posix_aio(int round, int fd)
{
	struct aiocb request = { .aio_fildes = fd,
				 .aio_lio_opcode = LIO_WRITE,
				 .aio_buf = block,
				 .aio_nbytes = SIZE,
				 .aio_sigevent.sigev_notify = SIGEV_NONE };
	struct aiocb *list[] = { &request };

	switch (round % 3) {
		FORM(0, CHECK(!CALL(aio_write, &request)), EXPECT("written aio", SIZE))
		FORM(1, CHECK(!CALL(aio_read, &request)), EXPECT("read aio", SIZE))
		FORM(2, CHECK(!CALL(lio_listio, LIO_NOWAIT, list, 1, NULL)),
		     EXPECT("written aio", SIZE))
	}
	while (CALL(aio_suspend, (const struct aiocb **)list, 1, NULL))
		continue;
	CHECK(CALL(aio_error, &request) == 0 && CALL(aio_return, &request) == SIZE);
}

static void linux_aio(int round, io_context_t context, int fd)
{
	struct iocb request, *list[] = { &request };
	struct io_event event;

	switch (round % 2) {
		FORM(0, io_prep_pwrite(&request, fd, block, SIZE, 0),
		     EXPECT("written libaio", SIZE))
		FORM(1, io_prep_pread(&request, fd, block, SIZE, 0), EXPECT("read libaio", SIZE))
	}
	CHECK(CALL(io_submit, context, 1, list) == 1);
	CHECK(CALL(io_getevents, context, 1, 1, &event, NULL) == 1 && event.res == SIZE);
}

/* The ends of a pair, or of a connection to a socket in the current folder. */
static void make_ends(int round, int listener, const struct sockaddr_un *address, int ends[2])
{
	if (round % 2) {
		CHECK(!CALL(socketpair, AF_UNIX, SOCK_STREAM, 0, ends));
		return;
	}
	ends[0] = CALL(socket, AF_UNIX, SOCK_STREAM, 0);
	CHECK(!CALL(connect, ends[0], (const struct sockaddr *)address, sizeof *address));
	ends[1] = CALL(accept, listener, NULL, NULL);
}

static void sockets(int round, const int ends[2])
{
	struct msghdr message = { .msg_iov = &vector, .msg_iovlen = 1 };

	switch (round % 3) {
		FORM(0, WRITES("socket*", CALL(send, ends[0], block, SIZE, 0)),
		     READS("socket*", CALL(recv, ends[1], block, SIZE, 0)))
		FORM(1, WRITES("socket*", CALL(sendto, ends[0], block, SIZE, 0, NULL, 0)),
		     READS("socket*", CALL(recvfrom, ends[1], block, SIZE, 0, NULL, NULL)))
		FORM(2, WRITES("socket*", CALL(sendmsg, ends[0], &message, 0)),
		     READS("socket*", CALL(recvmsg, ends[1], &message, 0)))
	}
	CALL(close, ends[0]);
	CALL(close, ends[1]);
}

static void waits(int round, int poller)
{
	struct timespec none = { 0 };
	struct epoll_event event;

	switch (round % 9) {
		FORM(0, CALL(poll, NULL, 0, 0))
		FORM(1, CALL(ppoll, NULL, 0, &none, NULL))
		FORM(2, CALL(select, 0, NULL, NULL, NULL, &(struct timeval){ 0 }))
		FORM(3, CALL(pselect, 0, NULL, NULL, NULL, &none, NULL))
		FORM(4, CALL(epoll_wait, poller, &event, 1, 0))
		FORM(5, CALL(nanosleep, &none, NULL))
		FORM(6, CALL(clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &none, NULL))
		FORM(7, CALL(usleep, 0))
		FORM(8, CALL(thrd_sleep, &none, NULL))
	}
}

int main(void)
{
	int fd = create("posix"), copy = create("copy"), aio = create("aio"),
	    libaio = create("libaio");
	int listener = CALL(socket, AF_UNIX, SOCK_STREAM, 0), poller = epoll_create1(0), ends[2];
	struct sockaddr_un address = { AF_UNIX, "listener" };
	io_context_t context = 0;

	prctl(PR_SET_TIMERSLACK, 1); /* Else a sleep of no time takes 50 microseconds. */
	CHECK(!bind(listener, (struct sockaddr *)&address, sizeof address) && !listen(listener, 1));
	CHECK(!io_setup(1, &context));
	for (int round = 0; round < ROUNDS; round++) {
		transfer(round, fd, copy);
		manage(round, fd);
		posix_aio(round, aio);
		linux_aio(round, context, libaio);
		make_ends(round, listener, &address, ends);
		sockets(round, ends);
		waits(round, poller);
	}
	return write_expectations();
}
