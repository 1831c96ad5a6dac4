/* Talks to itself over a socket pair, and waits in each of the usual ways. A peek moves no bytes.
 * build:
 * status: 0
 * calls: socketpair 1
 * calls: recv 2
 * calls: poll 1
 * calls: select 1
 * calls: epoll_wait 1
 * calls: usleep 1
 * calls: nanosleep 1
 * io: socket:* 30 30
 */
#define _GNU_SOURCE
#include <err.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void wait_for(int fd)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };
	struct epoll_event event = { .events = EPOLLIN };
	int watcher = epoll_create1(0);
	fd_set set;

	FD_ZERO(&set);
	FD_SET(fd, &set);
	CHECK(poll(&wanted, 1, -1) == 1 && select(fd + 1, &set, NULL, NULL, NULL) == 1);
	CHECK(epoll_ctl(watcher, EPOLL_CTL_ADD, fd, &event) == 0);
	CHECK(epoll_wait(watcher, &event, 1, -1) == 1);
	CHECK(usleep(1) == 0 && nanosleep(&(struct timespec){ .tv_nsec = 1 }, NULL) == 0);
}

int main(void)
{
	char data[10] = "";
	struct iovec part = { data, sizeof data };
	struct mmsghdr message = { .msg_hdr = { .msg_iov = &part, .msg_iovlen = 1 } };
	int ends[2];

	CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
	CHECK(send(ends[0], data, 10, 0) == 10 && sendmsg(ends[0], &message.msg_hdr, 0) == 10);
	CHECK(sendmmsg(ends[0], &message, 1, 0) == 1);
	wait_for(ends[1]);
	CHECK(recv(ends[1], data, 10, MSG_PEEK) == 10 && recv(ends[1], data, 10, 0) == 10);
	CHECK(read(ends[1], data, 10) == 10 && recvmmsg(ends[1], &message, 1, 0, NULL) == 1);
	return 0;
}
