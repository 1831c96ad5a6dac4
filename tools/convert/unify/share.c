#include "tools/convert/unify/share.h"

#include "tools/convert/convert.h"
#include "tools/convert/core/replay.h"
#include "tools/convert/core/translator.h"
#include "tools/spool/reader.h"

static void carry_paths(struct packet *packet, void *data)
{
	GPtrArray *paths = data;

	g_ptr_array_set_size(paths, (int)packet_number(packet, paths->len));
	for (guint i = 0; i < paths->len; i++)
		packet_text(packet, (char **)&paths->pdata[i]);
}

GPtrArray *share_spools(const struct convert_request *request)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; crew_leads(request->crew) && i < request->spools->len; i++)
		g_ptr_array_add(paths, g_strdup(request->spools->pdata[i]));
	if (!crew_announce(request->crew, "spools", carry_paths, paths))
		g_ptr_array_set_size(paths, 0);
	return paths;
}

/* The tracks, longest first, are dealt out forwards and backwards in turn. */
static GPtrArray *share_of(const GPtrArray *tracks, uint32_t member, uint32_t members)
{
	GPtrArray *share = g_ptr_array_new();

	for (guint round = 0; round * members < tracks->len; round++) {
		guint index = round * members + (round % 2 ? members - 1 - member : member);

		if (index < tracks->len)
			g_ptr_array_add(share, tracks->pdata[index]);
	}
	return share;
}

/* Equal in members that give the same meaning to every id, and to every moment. */
static uint64_t fingerprint(const struct conversion *conversion)
{
	uint64_t hash = registry_fingerprint(conversion->registry) + conversion->unix_ns;

	for (guint i = 0; i < conversion->processes->len; i++) {
		const struct process *process = conversion->processes->pdata[i];

		hash = (hash * 31 + process->tracks->len) * 31 + process->end;
	}
	return hash;
}

static void carry_track(struct packet *packet, struct track *track)
{
	packet_text(packet, &track->name);
	packet_value(packet, track->type);
	packet_value(packet, track->now);
	packet_value(packet, track->events);
	packet_value(packet, track->ended);
	packet_array(packet, track->counted);
	packet_value(packet, track->inside);
	packet_value(packet, track->inside_site);
	packet_value(packet, track->inside_function);
}

static void carry_process(struct packet *packet, struct process *process)
{
	g_autofree char *damage = g_strdup(process->spool ? process->spool->damage : NULL);
	uint64_t notes = packet_number(packet, process->notes->len);

	for (guint i = 0; i < notes; i++) {
		g_autofree char *note =
			packet->received ? NULL : g_strdup(process->notes->pdata[i]);

		packet_text(packet, &note);
		process_note(process, "%s", note);
	}
	packet_text(packet, &damage);
	if (damage)
		spool_mark_damaged(process->spool, g_intern_string(damage));
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		if (translators[i]->carry)
			translators[i]->carry(process->conversion->state[i], process, packet);
}

static void carry_share(struct packet *packet, struct conversion *conversion,
			const GPtrArray *share)
{
	g_autoptr(GHashTable) carried = g_hash_table_new(NULL, NULL);

	conversion->partial |= (uint32_t)packet_number(packet, conversion->partial);
	for (guint i = 0; i < share->len; i++) {
		struct track *track = share->pdata[i];

		carry_track(packet, track);
		if (g_hash_table_add(carried, track->process))
			carry_process(packet, track->process);
	}
}

static void carry_number(struct packet *packet, void *number)
{
	packet_bytes(packet, number, sizeof(uint64_t));
}

static void help(struct conversion *conversion, const GPtrArray *share, uint64_t expected)
{
	AUTO_PACKET packet = packet_new();

	if (conversion->has_late_ids || fingerprint(conversion) != expected)
		return;
	replay_tracks(conversion, share);
	if (fingerprint(conversion) != expected ||
	    !archive_give_events(conversion->archive, conversion->request->output))
		return;
	carry_share(packet, conversion, share);
	crew_report(conversion->request->crew, "tracks", packet);
}

static void gather(struct conversion *conversion, const GPtrArray *tracks)
{
	struct crew *crew = conversion->request->crew;
	g_autoptr(GPtrArray) undone = g_ptr_array_new();

	for (uint32_t member = 1; member < crew_size(crew); member++) {
		g_autoptr(GPtrArray) share = share_of(tracks, member, crew_size(crew));
		AUTO_PACKET packet = crew_collect(crew, "tracks", member);

		if (!packet) {
			g_ptr_array_extend(undone, share, NULL, NULL);
			continue;
		}
		carry_share(packet, conversion, share);
		for (guint i = 0; i < share->len; i++)
			archive_take_events(conversion->archive,
					    ((struct track *)share->pdata[i])->location);
		conversion->helpers += share->len > 0;
	}
	if (undone->len)
		replay_tracks(conversion, undone);
}

void share_replay(struct conversion *conversion)
{
	struct crew *crew = conversion->request->crew;
	g_autoptr(GPtrArray) tracks = replay_prepare(conversion);
	uint64_t expected = crew ? fingerprint(conversion) : 0;

	if (!crew_announce(crew, "fingerprint", carry_number, &expected))
		return;

	g_autoptr(GPtrArray) share = share_of(tracks, crew_member(crew), crew_size(crew));
	if (!crew_leads(crew)) {
		help(conversion, share, expected);
		return;
	}
	replay_tracks(conversion, share);
	gather(conversion, tracks);
}
