/* Sockets, whose traffic is recorded as that of any other descriptor. */
#include "wrappers/io/transfer.h"

#include <fcntl.h>
#include <sys/socket.h>

#define SOCKET_CALL(shown) CALL(shown, INTERFACE_WAIT, ROLE_FILE_IO)
#define SETUP_CALL(shown) CALL(shown, INTERFACE_WAIT, ROLE_FILE_IO_METADATA)

static struct opening socket_opening(int flags)
{
	return (struct opening){ O_RDWR | (flags & (SOCK_NONBLOCK | SOCK_CLOEXEC)) };
}

#define CREATE(name, parameters, arguments, flags)                       \
	WRAPPER(int, name, parameters)                                   \
	{                                                                \
		struct span span;                                        \
                                                                         \
		span_enter(&span, SETUP_CALL(name), CALL_SITE);          \
		int result = NEXT(name) arguments;                       \
		span_returned(&span);                                    \
		descriptor_opened(&span, result, socket_opening(flags)); \
		span_leave(&span);                                       \
		return result;                                           \
	}

CREATE(socket, (int domain, int type, int protocol), (domain, type, protocol), type)
CREATE(accept, (int fd, void *peer, socklen_t *size), (fd, peer, size), 0)
CREATE(accept4, (int fd, void *peer, socklen_t *size, int flags), (fd, peer, size, flags), flags)

WRAPPER(int, connect, (int fd, const void *peer, socklen_t size))
{
	struct span span;

	span_enter(&span, SETUP_CALL(connect), CALL_SITE);

	int result = NEXT(connect)(fd, peer, size);
	span_returned(&span);
	if (!result || errno == EINPROGRESS)
		descriptor_connected(&span, fd, peer);
	span_leave(&span);
	return result;
}

WRAPPER(int, socketpair, (int domain, int type, int protocol, int *ends))
{
	struct span span;

	span_enter(&span, SETUP_CALL(socketpair), CALL_SITE);

	int result = NEXT(socketpair)(domain, type, protocol, ends);
	span_returned(&span);
	for (int end = 0; !result && end < 2; end++)
		descriptor_opened(&span, ends[end], socket_opening(type));
	span_leave(&span);
	return result;
}

/* A peek leaves its bytes to be counted when they are taken. */
static ssize_t taken(ssize_t result, int flags)
{
	return result > 0 && (flags & MSG_PEEK) ? 0 : result;
}

static ssize_t sum_of(const struct mmsghdr *messages, int count)
{
	ssize_t sum = count < 0 ? -1 : 0;

	for (int i = 0; i < count; i++)
		sum += messages[i].msg_len;
	return sum;
}

#define SEND(name, requested, parameters, arguments)                                           \
	TRANSFER(SOCKET_CALL(name), ssize_t, name, parameters, arguments, IO_WRITE, requested, \
		 IO_UNKNOWN, result)
#define RECEIVE(name, shown, requested, parameters, arguments)                                 \
	TRANSFER(SOCKET_CALL(shown), ssize_t, name, parameters, arguments, IO_READ, requested, \
		 IO_UNKNOWN, taken(result, flags))

SEND(send, size, (int fd, const void *data, size_t size, int flags), (fd, data, size, flags))
SEND(sendto, size,
     (int fd, const void *data, size_t size, int flags, const void *peer, socklen_t peer_size),
     (fd, data, size, flags, peer, peer_size))
SEND(sendmsg, IO_UNKNOWN, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
RECEIVE(recv, recv, size, (int fd, void *data, size_t size, int flags), (fd, data, size, flags))
RECEIVE(__recv_chk, recv, size, (int fd, void *data, size_t size, size_t room, int flags),
	(fd, data, size, room, flags))
RECEIVE(recvfrom, recvfrom, size,
	(int fd, void *data, size_t size, int flags, void *peer, socklen_t *peer_size),
	(fd, data, size, flags, peer, peer_size))
RECEIVE(__recvfrom_chk, recvfrom, size,
	(int fd, void *data, size_t size, size_t room, int flags, void *peer, socklen_t *peer_size),
	(fd, data, size, room, flags, peer, peer_size))
RECEIVE(recvmsg, recvmsg, IO_UNKNOWN, (int fd, struct msghdr *message, int flags),
	(fd, message, flags))

TRANSFER(SOCKET_CALL(sendmmsg), int, sendmmsg,
	 (int fd, struct mmsghdr *messages, unsigned count, int flags),
	 (fd, messages, count, flags), IO_WRITE, IO_UNKNOWN, IO_UNKNOWN, sum_of(messages, result))
TRANSFER(SOCKET_CALL(recvmmsg), int, recvmmsg,
	 (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *limit),
	 (fd, messages, count, flags, limit), IO_READ, IO_UNKNOWN, IO_UNKNOWN,
	 taken(sum_of(messages, result), flags))
