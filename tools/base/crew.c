#include "tools/base/crew.h"

#include "tools/base/descriptors.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each member has files named TOPIC-RANK. These topics are the crew's own. */
#define PRESENT "present" /* Touched at every heartbeat. */
#define LEFT "left"
#define ROLL "roll"

enum {
	ARRIVAL_SECONDS = 10,
	HEARTBEAT_SECONDS = 1,
	SILENCE_SECONDS = 60,
	LONGEST_NAP_MICROSECONDS = 50000,
	ADDRESS_SPACE_PER_THREAD =
		256 << 20, /* Its stack, malloc arena and buffers, with room to spare. */
};

struct crew {
	struct crew_post post;
	char *folder, *scratch;
	GArray *roll; /* The members' ranks. */
	uint32_t member;
	GThread *heart;
	GAsyncQueue *stop;
};

static char *path_of(const struct crew *crew, const char *topic, uint32_t rank)
{
	return g_strdup_printf("%s/%s-%u", crew->folder, topic, rank);
}

static bool put(const struct crew *crew, const char *topic, const void *bytes, size_t size)
{
	g_autofree char *path = path_of(crew, topic, crew->post.rank);

	return own_write(path, bytes, size);
}

/* When the file last changed, or -1 if it is not there. NFS answers from its cache unless the
 * folder and the file are opened. */
static int64_t look_at(const struct crew *crew, const char *topic, uint32_t rank)
{
	g_autofree char *path = path_of(crew, topic, rank);
	struct stat status = { .st_mtime = -1 };

	close(open(crew->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		fstat(fd, &status);
		close(fd);
	}
	return status.st_mtime;
}

static void nap(gulong *microseconds)
{
	g_usleep(*microseconds = MIN(2 * *microseconds + 500, LONGEST_NAP_MICROSECONDS));
}

/* Waits for a file of `rank`, for as long as both of us are there. */
static bool await(const struct crew *crew, const char *topic, uint32_t rank)
{
	g_autoptr(GTimer) silence = g_timer_new();
	int64_t heard = -1;

	for (gulong time = 0;; nap(&time)) {
		int64_t beat = look_at(crew, PRESENT, rank);

		if (beat != heard)
			g_timer_start(silence);
		heard = beat;

		bool over = look_at(crew, LEFT, rank) >= 0 ||
			    look_at(crew, PRESENT, crew->post.rank) < 0 ||
			    g_timer_elapsed(silence, NULL) >
				    (beat < 0 ? ARRIVAL_SECONDS : SILENCE_SECONDS);
		if (look_at(crew, topic, rank) >= 0)
			return true;
		if (over)
			return false;
	}
}

static struct packet *receive(const struct crew *crew, const char *topic, uint32_t rank)
{
	g_autofree char *path = path_of(crew, topic, rank);
	char *bytes;
	size_t size;

	return await(crew, topic, rank) && g_file_get_contents(path, &bytes, &size, NULL)
		       ? packet_received(bytes, size)
		       : NULL;
}

/* All at once, so that the same ranks can meet again straight away. */
static void disband(const struct crew *crew)
{
	g_autofree char *remains = g_strconcat(crew->folder, "-over", NULL);

	own_remove_scratch(own_rename_to_free_name(crew->folder, remains) ? remains : crew->folder);
}

bool crew_announce(struct crew *crew, const char *topic, void (*carry)(struct packet *, void *),
		   void *data)
{
	if (!crew)
		return true;

	AUTO_PACKET packet = crew_leads(crew) ? packet_new() : receive(crew, topic, 0);
	if (!packet)
		return false;
	carry(packet, data);
	if (crew_leads(crew) && !put(crew, topic, packet->bytes->data, packet->bytes->len))
		disband(crew);
	return crew->member < crew->roll->len;
}

void crew_report(struct crew *crew, const char *topic, const struct packet *packet)
{
	if (!put(crew, topic, packet->bytes->len ? (void *)packet->bytes->data : "",
		 packet->bytes->len))
		crew->member = UINT32_MAX;
}

struct packet *crew_collect(struct crew *crew, const char *topic, uint32_t member)
{
	return receive(crew, topic, g_array_index(crew->roll, uint32_t, member));
}

/* ---- Forming and leaving */

static void *beat(void *data)
{
	const struct crew *crew = data;
	g_autofree char *path = path_of(crew, PRESENT, crew->post.rank);

	while (!g_async_queue_timeout_pop(crew->stop, (guint64)HEARTBEAT_SECONDS * G_USEC_PER_SEC))
		utimensat(AT_FDCWD, path, NULL, 0);
	return NULL;
}

static bool check_in(struct crew *crew, const char *folder)
{
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, crew->post.key, -1);

	g_free(crew->folder);
	crew->folder = g_strdup_printf("%s/" OWN_PREFIX "crew-%.16s", folder, hash);
	return (!mkdir(crew->folder, 0777) ||
		(errno == EEXIST && !g_file_test(crew->folder, G_FILE_TEST_IS_SYMLINK))) &&
	       put(crew, PRESENT, "", 0);
}

static void call_roll(struct crew *crew)
{
	g_autoptr(GTimer) since_arrival = g_timer_new();
	gulong time = 0;

	for (uint32_t rank = 0; rank < crew->post.ranks;) {
		if (look_at(crew, PRESENT, rank) >= 0) {
			g_array_append_val(crew->roll, rank);
			g_timer_start(since_arrival);
			rank++;
		} else if (g_timer_elapsed(since_arrival, NULL) > ARRIVAL_SECONDS) {
			break;
		} else {
			nap(&time);
		}
	}
	for (uint32_t rank = crew->roll->len + 1; rank < crew->post.ranks; rank++)
		if (look_at(crew, PRESENT, rank) >= 0)
			g_array_append_val(crew->roll, rank);
	if (crew->roll->len < crew->post.ranks)
		message("only %u of %u ranks came to share the work", crew->roll->len,
			crew->post.ranks);
}

static void carry_roll(struct packet *packet, void *data)
{
	struct crew *crew = data;

	packet_array(packet, crew->roll);
	for (uint32_t member = 0; member < crew->roll->len; member++)
		if (g_array_index(crew->roll, uint32_t, member) == crew->post.rank)
			crew->member = member;
}

static void crew_free(struct crew *crew)
{
	if (crew->heart) {
		g_async_queue_push(crew->stop, crew);
		g_thread_join(crew->heart);
	}
	g_async_queue_unref(crew->stop);
	g_array_unref(crew->roll);
	g_free(crew->scratch);
	g_free(crew->folder);
	g_free(crew);
}

struct crew *crew_form(struct crew_post post, const char *folder, const char *spare)
{
	struct crew *crew = g_new(struct crew, 1);

	*crew = (struct crew){ post, .roll = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
			       .member = UINT32_MAX, .stop = g_async_queue_new() };
	/* With no place to meet, the leader finds the same, and works alone. */
	if (!check_in(crew, folder) && !(spare && check_in(crew, spare))) {
		if (!crew_leads(crew))
			return crew;
		crew_free(crew);
		return NULL;
	}
	crew->scratch = path_of(crew, "scratch", post.rank);
	crew->heart = g_thread_try_new("heartbeat", beat, crew, NULL);
	if (crew_leads(crew))
		call_roll(crew);
	crew_announce(crew, ROLL, carry_roll, crew);

	/* If rank 0 never came, it runs something else. */
	g_autofree char *presence = path_of(crew, PRESENT, post.rank);
	if (crew->roll->len || look_at(crew, PRESENT, 0) >= 0 || !own_remove(presence))
		return crew;
	own_remove_empty_folder(crew->folder);
	crew_free(crew);
	return NULL;
}

void crew_leave(struct crew *crew)
{
	if (!crew)
		return;
	if (crew_leads(crew))
		disband(crew);
	else if (put(crew, LEFT, "", 0))
		await(crew, LEFT, 0);
	crew_free(crew);
}

bool crew_leads(const struct crew *crew)
{
	return !crew || crew->post.rank == 0;
}

uint32_t crew_size(const struct crew *crew)
{
	return crew ? crew->roll->len : 1;
}

uint32_t crew_member(const struct crew *crew)
{
	return crew ? crew->member : 0;
}

unsigned crew_threads(const struct crew *crew)
{
	unsigned cores = g_get_num_processors() / (crew ? MAX(1, crew->post.ranks_on_host) : 1);
	struct rlimit space = { RLIM_INFINITY };

	getrlimit(RLIMIT_AS, &space);
	return descriptors_for_threads(
		(unsigned)MIN(cores, space.rlim_cur / ADDRESS_SPACE_PER_THREAD));
}

const char *crew_scratch(const struct crew *crew)
{
	return crew->scratch;
}
