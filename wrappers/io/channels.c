#include "wrappers/io/channels.h"

#include "shim/format/io.h"

#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>

enum {
	MOST_CHANNELS = 2000
};

union address {
	struct sockaddr_in internet; /* IPv6 has its port in the same place. */
	struct sockaddr_un local;
};

static unsigned channels_defined;

static void count_anew(void)
{
	channels_defined = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, count_anew);

/* Both ends of a socketpair() have no name, and its creator as their peer. */
static uint64_t key_of_local_socket(int fd, const union address *own, const union address *other)
{
	const char *path =
		(own->local.sun_path[0] || own->local.sun_path[1] ? own : other)->local.sun_path;
	struct ucred peer = { 0 };

	if (path[0] || path[1])
		return table_hash_bytes(path, sizeof own->local.sun_path);
	SYS(getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer });
	return (uint64_t)peer.pid;
}

static uint64_t key_of_socket(int fd, const struct sockaddr *peer)
{
	union address own = { .local = { 0 } }, other = own;
	bool is_connected = !SYS(getpeername, fd, &other, &(socklen_t){ sizeof other });

	if ((!is_connected && !peer) || SYS(getsockname, fd, &own, &(socklen_t){ sizeof own }))
		return 0;
	if (own.local.sun_family == AF_UNIX)
		return key_of_local_socket(fd, &own, &other);
	if (own.local.sun_family != AF_INET && own.local.sun_family != AF_INET6)
		return 0;

	uint32_t a = own.internet.sin_port;
	uint32_t b = (is_connected ? &other.internet : (const struct sockaddr_in *)peer)->sin_port;
	return a < b ? a << 16 | b : b << 16 | a;
}

void channel_define(int fd, uint32_t file, struct identity identity, const struct sockaddr *peer)
{
	if (!file || __atomic_load_n(&channels_defined, __ATOMIC_RELAXED) >= MOST_CHANNELS)
		return;

	struct io_channel_definition definition = { file };
	if (S_ISFIFO(identity.mode))
		definition.key = identity.number;
	else if (S_ISSOCK(identity.mode))
		definition.key = (uint32_t)key_of_socket(fd, peer);
	if (definition.key &&
	    definition_put(DEFINE_IO_CHANNEL, &definition, sizeof definition, NULL, 0))
		__atomic_add_fetch(&channels_defined, 1, __ATOMIC_RELAXED);
}
