#include "tools/job/run/collector.h"

#include "tools/base/descriptors.h"
#include "tools/base/message.h"
#include "tools/collect/collection.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/job_liveness.h"
#include "tools/job/lifetime/limits.h"
#include "tools/job/lifetime/placeholder_spool.h"
#include "tools/job/lifetime/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* A request is a pid to follow, or this. The answer is a newline, then any notes, a line each. */
#define REQUEST_STOP 0
#define COLLECTOR_NAME "tracerun-node"
#define ROUND_SECONDS 0.5

enum {
	LISTENER = STDERR_FILENO + 1,
	PATIENCE_SECONDS = 60,
};

static volatile sig_atomic_t terminated;

/* The name is abstract: only one process can have it, and it goes with that process. */
static struct sockaddr_un address_of(const struct job_description *job)
{
	struct sockaddr_un address = { AF_UNIX };

	g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1,
		   "tracerun %" G_GINT64_MODIFIER "x %s", job->id, procfs_host());
	return address;
}

static bool admit(int fd)
{
	struct timeval patience = { PATIENCE_SECONDS };
	struct ucred peer;

	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) &&
	       (peer.uid == geteuid() || peer.uid == 0);
}

/* ---- In the collector */

struct service {
	const char *folder;
	uint64_t job_id;
	struct store *store;
	struct collection *collection;
	size_t notes_told;
	struct process_identity witness; /* While it lives, the job is not over here. */
};

static void answer(int client, const char *notes)
{
	g_autofree char *text = g_strconcat("\n", notes, NULL);

	send(client, text, strlen(text), MSG_NOSIGNAL);
	close(client);
}

static bool job_goes_on(struct service *service)
{
	struct job_description job;
	struct process_identity now;

	if (!job_read_description(service->folder, &job) || job.id != service->job_id)
		return false;
	if (procfs_identify(service->witness.pid, &now) &&
	    now.start_time == service->witness.start_time)
		return true;

	struct job_liveness liveness = job_liveness_here(service->folder, false);
	procfs_identify(liveness.pid, &service->witness);
	return liveness.activity != JOB_OVER;
}

/* Returns the client that asked it to stop, or -1. */
static int serve(struct service *service)
{
	while (!terminated) {
		if (!collection_run(service->collection, LISTENER, ROUND_SECONDS)) {
			if (!job_goes_on(service))
				break;
			continue;
		}

		int client = accept4(LISTENER, NULL, NULL, SOCK_CLOEXEC);
		uint32_t pid;
		/* As for lack of descriptors: the listener stays ready, so nothing else would wait.
		 */
		if (client < 0) {
			g_usleep((gulong)(ROUND_SECONDS * G_USEC_PER_SEC));
			if (!job_goes_on(service))
				break;
			continue;
		}
		if (!admit(client) || read(client, &pid, sizeof pid) != sizeof pid) {
			close(client);
			continue;
		}
		if (pid == REQUEST_STOP)
			return client;
		collection_follow(service->collection, (pid_t)pid);
		procfs_identify(pid, &service->witness);
		answer(client, store_notes(service->store) + service->notes_told);
		service->notes_told = strlen(store_notes(service->store));
	}
	return -1;
}

static void note_termination(int number)
{
	terminated = 1;
}

static void leave_parent(int listener)
{
	sigset_t blocked;

	setsid();
	prctl(PR_SET_NAME, COLLECTOR_NAME);
	listener = fcntl(listener, F_DUPFD, LISTENER);
	for (int null = open("/dev/null", O_RDWR), fd = 0; fd < LISTENER; fd++)
		dup2(null, fd);
	dup2(listener, LISTENER);
	descriptors_close_from(LISTENER + 1);
	limits_lift();
	sigaction(SIGTERM, &(struct sigaction){ .sa_handler = note_termination }, NULL);
	sigfillset(&blocked);
	sigdelset(&blocked, SIGTERM);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void collect(const char *folder, const struct job_description *job,
		    const struct placeholder *beside)
{
	struct service service = { folder, job->id, placeholder_open_store(beside) };

	if (!service.store)
		return;
	service.collection = collection_start(&job->collection, service.store);

	int client = serve(&service);
	collection_finish(service.collection);
	close(LISTENER);
	answer(client, "");
}

/* ---- In its clients */

/* Returns whether this process got the name, and so has started the collector. */
static bool start(const char *folder, const struct job_description *job,
		  const struct placeholder *beside)
{
	struct sockaddr_un address = address_of(job);
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	bool is_ours = !bind(listener, (struct sockaddr *)&address, sizeof address) &&
		       !listen(listener, SOMAXCONN);
	pid_t go_between = is_ours ? fork() : -1;

	if (go_between == 0) {
		if (fork() == 0) {
			leave_parent(listener);
			collect(folder, job, beside);
		}
		_exit(0);
	}
	if (go_between > 0)
		waitpid(go_between, NULL, 0);
	close(listener);
	return is_ours;
}

/* Returns whether a collector has done it. */
static bool ask(const struct job_description *job, uint32_t request)
{
	struct sockaddr_un address = address_of(job);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	g_autoptr(GString) text = g_string_new(NULL);
	char part[4096];

	if (!connect(fd, (struct sockaddr *)&address, sizeof address) && admit(fd) &&
	    send(fd, &request, sizeof request, MSG_NOSIGNAL) == sizeof request)
		for (ssize_t size; (size = read(fd, part, sizeof part)) > 0;)
			g_string_append_len(text, part, size);
	close(fd);

	g_auto(GStrv) notes = g_strsplit(text->str, "\n", -1);
	for (char **note = notes; *note; note++)
		if (**note)
			message("%s. The run goes on", *note);
	return text->len;
}

static bool is_wanted(const char *folder, struct job_description *job)
{
	const struct collection_settings *settings = &job->collection;

	return job_read_description(folder, job) &&
	       (*settings->kernel || settings->sensors || *settings->sensor_files);
}

void collector_join(const char *folder, const struct placeholder *placeholder)
{
	struct job_description job;
	g_autoptr(GTimer) timer = g_timer_new();
	bool started = false;

	if (!is_wanted(folder, &job))
		return;
	/* One that has the name but does not answer is about to listen, or about to end. */
	while (!ask(&job, placeholder_pid(placeholder))) {
		if (started || g_timer_elapsed(timer, NULL) > PATIENCE_SECONDS) {
			message("cannot start the collector for --kernel and --sensors on %s; "
				"check `ulimit -u` and "
				"the free space in %s. The run goes on without it",
				procfs_host(), folder);
			return;
		}
		if (!(started = start(folder, &job, placeholder)))
			g_usleep(G_TIME_SPAN_MILLISECOND);
	}
}

void collector_stop(const char *folder)
{
	struct job_description job;

	if (is_wanted(folder, &job))
		ask(&job, REQUEST_STOP);
}
