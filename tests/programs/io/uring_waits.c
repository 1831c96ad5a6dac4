/* uring_waits [together]: writes through a ring for a second of CPU time, and prints how many of
 * its waits failed or ended early. `together` submits and waits in one call. */
#include <fcntl.h>
#include <liburing.h>
#include <stdio.h>
#include <time.h>

enum {
	DEPTH = 16
};

int main(int argc, char **argv)
{
	int fd = open("waits.dat", O_WRONLY | O_CREAT, 0644);
	struct io_uring_cqe *completion;
	struct io_uring ring;
	long broken = 0;

	if (io_uring_queue_init(DEPTH, &ring, 0))
		return 77;
	while (clock() < CLOCKS_PER_SEC) {
		for (int i = 0; i < DEPTH; i++) {
			struct io_uring_sqe *entry = io_uring_get_sqe(&ring);

			io_uring_prep_write(entry, fd, "x", 1, i);
			entry->flags |= IOSQE_ASYNC;
		}
		io_uring_submit_and_wait(&ring, argc > 1 ? DEPTH : 0);
		broken += argc > 1 && io_uring_cq_ready(&ring) < DEPTH;
		for (int i = 0; i < DEPTH; i++) {
			while (io_uring_wait_cqe(&ring, &completion))
				broken++;
			io_uring_cqe_seen(&ring, completion);
		}
	}
	printf("%ld\n", broken);
	return 0;
}
