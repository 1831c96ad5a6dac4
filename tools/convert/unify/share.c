#include "tools/convert/unify/share.h"

#include "tools/convert/core/processes.h"
#include "tools/convert/core/track.h"
#include "tools/spool/reader.h"

#include <sys/stat.h>

enum {
	/* Opening a spool costs about as much as converting this many bytes of it. */
	BYTES_PER_SPOOL = 64 << 10
};

static void carry_texts(struct packet *packet, GPtrArray *texts)
{
	g_ptr_array_set_size(texts, (int)packet_number(packet, texts->len));
	for (guint i = 0; i < texts->len; i++)
		packet_text(packet, (char **)&texts->pdata[i]);
}

static uint64_t weigh(const char *path)
{
	struct stat status;

	return BYTES_PER_SPOOL + (stat(path, &status) ? 0 : (uint64_t)status.st_blocks * 512);
}

/* Neighbours in the list are of one host, and mostly stay together. */
static GPtrArray *deal_spools(const GPtrArray *paths, const struct ranks *ranks)
{
	g_autofree uint64_t *weights = g_new0(uint64_t, paths->len + 1);
	uint32_t count = ranks_count(ranks);
	uint64_t total = 0, dealt = 0;
	GPtrArray *own = NULL;
	guint next = 0;

	for (guint i = 0; i < paths->len && count > 1; i++)
		total += weights[i] = weigh(paths->pdata[i]);
	for (uint32_t converter = 0; converter < count; converter++) {
		g_autoptr(GPtrArray) share = g_ptr_array_new_with_free_func(g_free);
		AUTO_PACKET packet = packet_new();

		for (; next < paths->len &&
		       (converter + 1 == count ||
			dealt + weights[next] / 2 < total / count * (converter + 1));
		     dealt += weights[next++])
			g_ptr_array_add(share, g_strdup(paths->pdata[next]));
		if (!converter) {
			own = g_steal_pointer(&share);
			continue;
		}
		carry_texts(packet, share);
		ranks_send(ranks, converter, packet);
	}
	return own;
}

GPtrArray *share_spools(const struct convert_request *request)
{
	if (ranks_lead(request->ranks))
		return deal_spools(request->spools, request->ranks);

	AUTO_PACKET packet = ranks_receive(request->ranks, 0);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	carry_texts(packet, paths);
	return paths;
}

/* ---- Outlines */

struct headers {
	struct conversion *conversion;
	const GPtrArray *opened;
};

static void enlist(struct conversion *conversion, struct process *process)
{
	g_ptr_array_add(process->header->flags & SPOOL_PLACEHOLDER ? conversion->placeholders
								   : conversion->everyone,
			process);
}

/* Of the command, others need only the program. */
static void pack_header(struct packet *packet, const struct process *process)
{
	size_t size = offsetof(struct spool_header, command) + strlen(process->header->command) + 1;
	char *path = process->header->flags & SPOOL_COLLECTOR ? process->spool->path : NULL;

	packet_bytes(packet, (void *)process->header, packet_number(packet, size));
	packet_text(packet, &path);
}

static struct process *unpack_header(struct packet *packet, struct conversion *conversion,
				     uint32_t converter)
{
	size_t size = packet_number(packet, 0);
	struct spool_header *header = g_malloc(size);

	packet_bytes(packet, header, size);

	struct process *process = process_new_outline(conversion, header, converter);
	packet_text(packet, &process->path);
	return process;
}

static void carry_headers(struct packet *packet, uint32_t from, void *data)
{
	const struct headers *headers = data;
	uint64_t count = packet_number(packet, headers->opened->len);

	for (guint i = 0; i < count; i++) {
		if (packet->received)
			enlist(headers->conversion,
			       unpack_header(packet, headers->conversion, from));
		else
			pack_header(packet, headers->opened->pdata[i]);
	}
}

void share_headers(struct conversion *conversion, const GPtrArray *opened)
{
	for (uint32_t from = 0; from < ranks_count(conversion->ranks); from++) {
		ranks_broadcast(conversion->ranks, from, carry_headers,
				&(struct headers){ conversion, opened });
		for (guint i = 0; from == ranks_own(conversion->ranks) && i < opened->len; i++)
			enlist(conversion, opened->pdata[i]);
	}
}

/* ---- Values of each process, which all converters list in the same order */

struct process_carrier {
	struct conversion *conversion;
	void (*carry)(struct packet *packet, struct process *process, const void *data);
	const void *data;
};

static void carry_each(struct packet *packet, uint32_t from, void *data)
{
	const struct process_carrier *carrier = data;
	const GPtrArray *lists[] = { carrier->conversion->placeholders,
				     carrier->conversion->everyone };

	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
		for (guint i = 0; i < lists[list]->len; i++) {
			struct process *process = lists[list]->pdata[i];

			if (process->converter == from)
				carrier->carry(packet, process, carrier->data);
		}
	}
}

static void carry_definitions(struct packet *packet, struct process *process, const void *unused)
{
	if (!packet_number(packet, process->job_definitions != NULL))
		return;
	if (packet->received)
		process->job_definitions = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	packet_array(packet, process->job_definitions);
}

void share_definitions(struct conversion *conversion)
{
	ranks_share(conversion->ranks, carry_each,
		    &(struct process_carrier){ conversion, carry_definitions });
}

static void carry_extent(struct packet *packet, struct process *process, const void *unused)
{
	packet_value(packet, process->end);
	packet_value(packet, process->track_count);
}

void share_extents(struct conversion *conversion)
{
	for (guint i = 0; i < conversion->processes->len; i++) {
		struct process *process = conversion->processes->pdata[i];

		process->track_count = process->tracks->len;
	}
	ranks_share(conversion->ranks, carry_each,
		    &(struct process_carrier){ conversion, carry_extent });
	conversion->partial = (uint32_t)ranks_combine(conversion->ranks, conversion->partial);
}

/* The leader's tables are empty, so only the sender changes the ids. */
static void carry_track(struct packet *packet, struct track *track, const struct id_tables *tables)
{
	track->inside = id_tables_map(tables, DEFINED_REGIONS, track->inside);
	track->inside_site = id_tables_map(tables, DEFINED_STRINGS, track->inside_site);
	track->inside_function = id_tables_map(tables, DEFINED_REGIONS, track->inside_function);
	for (guint i = 0; i < track->counted->len; i++) {
		struct counted_calls *counted =
			&g_array_index(track->counted, struct counted_calls, i);

		counted->region = id_tables_map(tables, DEFINED_REGIONS, counted->region);
	}
	packet_text(packet, &track->name);
	packet_value(packet, track->kind);
	packet_value(packet, track->location);
	packet_value(packet, track->type);
	packet_value(packet, track->started_by_mpi);
	packet_value(packet, track->started_by_driver);
	packet_text(packet, &track->context);
	packet_text(packet, &track->device);
	packet_value(packet, track->paradigm);
	packet_value(packet, track->events);
	packet_value(packet, track->ended);
	packet_array(packet, track->counted);
	packet_value(packet, track->inside);
	packet_value(packet, track->inside_site);
	packet_value(packet, track->inside_function);
}

static void carry_properties(struct packet *packet, GArray *properties)
{
	g_array_set_size(properties, (guint)packet_number(packet, properties->len));
	for (guint i = 0; i < properties->len; i++) {
		struct property *property = &g_array_index(properties, struct property, i);
		g_autofree char *name = g_strdup(property->name);

		packet_text(packet, &name);
		property->name = g_intern_string(name);
		packet_text(packet, &property->text);
		packet_value(packet, property->number);
	}
}

static void carry_result(struct packet *packet, struct process *process, const void *tables)
{
	if (process->header->flags & SPOOL_PLACEHOLDER)
		return;
	if (packet->received)
		process_make_room(process);
	packet_text(packet, &process->name);
	packet_value(packet, process->start);
	packet_value(packet, process->end);
	packet_value(packet, process->running);
	packet_value(packet, process->unseen);
	packet_value(packet, process->cut_short);
	carry_texts(packet, process->notes);
	carry_properties(packet, process->properties);
	for (guint i = 0; i < process->track_count; i++) {
		if (i == process->tracks->len)
			g_ptr_array_add(process->tracks, track_new(process, STREAM_THREAD));
		carry_track(packet, process->tracks->pdata[i], tables);
	}
}

void share_results(struct conversion *conversion, const struct id_tables *tables)
{
	ranks_gather(conversion->ranks, carry_each,
		     &(struct process_carrier){ conversion, carry_result, tables });
}
