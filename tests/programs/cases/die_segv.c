/* Recovers from one page fault with a handler of its own, restores the default
 * action, and then dies of a second fault.
 * build: -finstrument-functions
 * status: 139
 * calls: work 1000
 * calls: on_fault 1
 * calls: touch 2
 * io: out.dat 0 1000
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static char *page;

static void work(int fd)
{
	CHECK(write(fd, "x", 1) == 1);
}
static void touch(void)
{
	*(volatile char *)page = 1;
}

static void on_fault(int sig)
{
	(void)sig;
	mprotect(page, 1, PROT_READ | PROT_WRITE); /* NOLINT(bugprone-signal-handler) */
}

int main(void)
{
	int fd = open("out.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(page != MAP_FAILED && signal(SIGSEGV, on_fault) != SIG_ERR);
	touch();
	CHECK(signal(SIGSEGV, SIG_DFL) == on_fault);
	for (int i = 0; i < 1000; i++)
		work(fd);
	puts("recovered once");
	fflush(stdout);
	CHECK(mprotect(page, 1, PROT_NONE) == 0);
	touch();
	return 1;
}
