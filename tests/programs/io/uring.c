/* Moves known bytes through liburing, in each way that a file can be named and a result taken. */
#include <fcntl.h>
#include <liburing.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())

enum {
	ROUNDS = 2000,
	DEPTH = 8,
	BLOCK = 1024
};

static struct io_uring ring;
static char data[2 * BLOCK];

static int take_result(void)
{
	struct io_uring_cqe *completion;

	CHECK(!io_uring_wait_cqe(&ring, &completion));

	int result = completion->res;
	io_uring_cqe_seen(&ring, completion);
	return result;
}

static struct io_uring_sqe *request(void)
{
	struct io_uring_sqe *entry = io_uring_get_sqe(&ring);

	entry->user_data = 0; /* As a program may leave it. */
	return entry;
}

static int run_all(int count)
{
	int sum = 0;

	CHECK(io_uring_submit(&ring) == count);
	while (count--)
		sum += take_result();
	return sum;
}

static void use_descriptors(void)
{
	int fd = open("plain.dat", O_RDWR | O_CREAT, 0644),
	    other = open("other.dat", O_RDWR | O_CREAT, 0644);
	struct iovec parts[] = { { data, BLOCK }, { data + BLOCK, BLOCK } };

	for (long round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < DEPTH - 2; i++)
			io_uring_prep_write(request(), fd, data, BLOCK,
					    (round * (DEPTH - 2) + i) * BLOCK);
		io_uring_prep_write(request(), other, data, 10, -1);
		io_uring_prep_nop(request());
		CHECK(run_all(DEPTH) == (DEPTH - 2) * BLOCK + 10);
	}
	io_uring_prep_readv(request(), fd, parts, 2, (uint64_t)ROUNDS * (DEPTH - 2) * BLOCK - 100);
	io_uring_prep_fsync(request(), other, 0);
	CHECK(run_all(2) == 100);
	io_uring_prep_readv(request(), fd, (void *)8, 2, 0);
	CHECK(run_all(1) == -EFAULT);
}

static void use_slots(void)
{
	int fds[] = { open("registered.dat", O_RDWR | O_CREAT, 0644), -1 };

	CHECK(!io_uring_register_files(&ring, fds, 2) && !close(fds[0]));
	io_uring_prep_openat_direct(request(), AT_FDCWD, "direct.dat", O_RDWR | O_CREAT, 0644, 1);
	CHECK(!run_all(1));
	for (int slot = 0; slot < 2; slot++) {
		struct io_uring_sqe *entry = request();

		io_uring_prep_write(entry, slot, data, 300 + slot, 0);
		entry->flags |= IOSQE_FIXED_FILE;
	}
	CHECK(run_all(2) == 601);
}

static void *reap(void *unused)
{
	for (int i = 0; i < DEPTH; i++)
		CHECK(take_result() == 50);
	return NULL;
}

static void reap_in_another_thread(void)
{
	int fd = open("handed.dat", O_RDWR | O_CREAT, 0644);
	pthread_t reaper;

	pthread_create(&reaper, NULL, reap, NULL);
	for (long i = 0; i < DEPTH; i++) {
		struct io_uring_sqe *entry = request();

		io_uring_prep_write(entry, fd, data, 50, 50 * i);
		entry->flags |= IOSQE_ASYNC;
		io_uring_submit(&ring);
	}
	pthread_join(reaper, NULL);
}

/* No call of the library follows its result. */
static void reap_inline_and_leave(void)
{
	struct io_uring_sqe *entry = request();

	io_uring_prep_write(entry, open("last.dat", O_RDWR | O_CREAT, 0644), data, 70, 0);
	entry->flags |= IOSQE_ASYNC;
	io_uring_submit(&ring);
	while (!io_uring_cq_ready(&ring))
		usleep(1000);
	CHECK(take_result() == 70);
}

int main(void)
{
	if (io_uring_queue_init(DEPTH, &ring, 0))
		return 77;
	use_descriptors();
	use_slots();
	reap_in_another_thread();
	reap_inline_and_leave();
	return 0;
}
