#include "tools/convert/unify/share.h"

#include "tools/convert/convert.h"
#include "tools/convert/core/replay.h"
#include "tools/convert/core/translator.h"
#include "tools/spool/reader.h"

static void carry_paths(struct parcel *parcel, void *data)
{
	GPtrArray *paths = data;

	g_ptr_array_set_size(paths, (int)parcel_number(parcel, paths->len));
	for (guint i = 0; i < paths->len; i++)
		parcel_text(parcel, (char **)&paths->pdata[i]);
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

static void carry_track(struct parcel *parcel, struct track *track)
{
	parcel_text(parcel, &track->name);
	parcel_value(parcel, track->type);
	parcel_value(parcel, track->now);
	parcel_value(parcel, track->events);
	parcel_value(parcel, track->ended);
	parcel_array(parcel, track->counted);
	parcel_value(parcel, track->inside);
	parcel_value(parcel, track->inside_site);
	parcel_value(parcel, track->inside_function);
}

static void carry_process(struct parcel *parcel, struct process *process)
{
	g_autofree char *damage = g_strdup(process->spool ? process->spool->damage : NULL);
	uint64_t notes = parcel_number(parcel, process->notes->len);

	for (guint i = 0; i < notes; i++) {
		g_autofree char *note =
			parcel->received ? NULL : g_strdup(process->notes->pdata[i]);

		parcel_text(parcel, &note);
		process_note(process, "%s", note);
	}
	parcel_text(parcel, &damage);
	if (damage)
		spool_mark_damaged(process->spool, g_intern_string(damage));
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		if (translators[i]->carry)
			translators[i]->carry(process->conversion->state[i], process, parcel);
}

static void carry_share(struct parcel *parcel, struct conversion *conversion,
			const GPtrArray *share)
{
	g_autoptr(GHashTable) carried = g_hash_table_new(NULL, NULL);

	conversion->partial |= (uint32_t)parcel_number(parcel, conversion->partial);
	for (guint i = 0; i < share->len; i++) {
		struct track *track = share->pdata[i];

		carry_track(parcel, track);
		if (g_hash_table_add(carried, track->process))
			carry_process(parcel, track->process);
	}
}

static void carry_number(struct parcel *parcel, void *number)
{
	parcel_bytes(parcel, number, sizeof(uint64_t));
}

static void help(struct conversion *conversion, const GPtrArray *share, uint64_t expected)
{
	AUTO_PARCEL parcel = parcel_new();

	if (conversion->has_late_ids || fingerprint(conversion) != expected)
		return;
	replay_tracks(conversion, share);
	if (fingerprint(conversion) != expected ||
	    !archive_give_events(conversion->archive, conversion->request->output))
		return;
	carry_share(parcel, conversion, share);
	crew_report(conversion->request->crew, "tracks", parcel);
}

static void gather(struct conversion *conversion, const GPtrArray *tracks)
{
	struct crew *crew = conversion->request->crew;
	g_autoptr(GPtrArray) undone = g_ptr_array_new();

	for (uint32_t member = 1; member < crew_size(crew); member++) {
		g_autoptr(GPtrArray) share = share_of(tracks, member, crew_size(crew));
		AUTO_PARCEL parcel = crew_collect(crew, "tracks", member);

		if (!parcel) {
			g_ptr_array_extend(undone, share, NULL, NULL);
			continue;
		}
		carry_share(parcel, conversion, share);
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
