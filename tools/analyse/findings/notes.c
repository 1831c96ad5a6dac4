#include "tools/analyse/findings/notes.h"

#include "tools/base/text.h"

/* `format` takes the count as a string. */
static void note_count(GPtrArray *notes, uint64_t count, const char *format)
{
	g_autofree char *number = text_count(count);

	if (count)
		g_ptr_array_add(notes, g_strdup_printf(format, number));
}

/* A job that failed may have stopped early. Its children's statuses are its own business. */
static bool failed(const struct process *process)
{
	return (process->rank != NO_RANK || !process->parent) &&
	       g_str_has_prefix(process->end, "exited") && !g_str_has_suffix(process->end, " 0");
}

static void tally_note(GHashTable *counts, GPtrArray *firsts, const char *note,
		       const struct process *process)
{
	guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, note));

	if (g_hash_table_insert(counts, (void *)note, GUINT_TO_POINTER(count + 1))) {
		g_ptr_array_add(firsts, (void *)note);
		g_ptr_array_add(firsts, (void *)process->label);
	}
}

/* Processes that have the same note share one sentence. */
static void note_processes(const struct run *run, GPtrArray *notes)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) firsts = g_ptr_array_new(); /* Pairs of a note and a label. */
	uint64_t lost = 0;

	for (guint i = 0; i < run->trace->processes->len; i++) {
		const struct process *process = run->trace->processes->pdata[i];

		if (!selection_has(run->selection, process))
			continue;
		lost += process->lost_events;
		for (guint n = 0; n < process->notes->len; n++)
			tally_note(counts, firsts, process->notes->pdata[n], process);
		if (!process->notes->len && failed(process))
			tally_note(counts, firsts, process->end, process);
	}
	note_count(notes, lost,
		   "Events that could not be recorded: %s. Times and counts are too low.");
	for (guint i = 0; i < firsts->len; i += 2) {
		const char *note = firsts->pdata[i], *label = firsts->pdata[i + 1];
		guint others = GPOINTER_TO_UINT(g_hash_table_lookup(counts, note)) - 1;

		g_ptr_array_add(notes,
				others ? g_strdup_printf("%s and %u more: %s", label, others, note)
				       : g_strdup_printf("%s: %s", label, note));
	}
}

static void note_counted_calls(const struct run *run, const struct profile *profile,
			       GPtrArray *notes)
{
	uint64_t in_trace = 0, in_profile = 0;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		GArray *list = run_location(run, i)->counted_calls;

		for (guint n = 0; run->threads[i].selected && n < list->len; n++)
			in_trace += g_array_index(list, struct counted_calls, n).calls;
	}
	for (guint i = 0; i < run->trace->regions->len; i++)
		in_profile += profile->regions[i].counted_calls;
	note_count(notes, in_profile,
		   "Short calls that were only counted: %s. The profile has their number, but "
		   "their time is within their callers', and the other tables lack them.");
	note_count(
		notes, in_trace - in_profile,
		"Short calls that were only counted, and that --from and --to cannot place: %s.");
}

static void note_unknown_time(const struct run *run, GPtrArray *notes)
{
	g_autofree char *unknown = text_seconds(seconds_of(run->unknown_time));
	g_autofree char *all = text_seconds(seconds_of(run->thread_time));

	if (run->unknown_time)
		g_ptr_array_add(notes, g_strdup_printf("Not recorded: %s of the threads' %s. "
						       "Shares and findings are of the rest.",
						       unknown, all));
}

GPtrArray *notes_of(const struct results *results)
{
	const struct run *run = results->run;
	const struct gaps *gaps = results->gaps;
	const struct traffic *traffic = results->traffic;
	GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);

	note_unknown_time(run, notes);
	if (run->hidden_activities)
		g_ptr_array_add(notes,
				g_strdup("Calls that --only or --skip left out cannot be told from "
					 "the program's own code. Both are shown as other time."));
	note_processes(run, notes);
	note_counted_calls(run, results->profile, notes);
	note_count(notes, gaps->cut_off,
		   "Calls still open when their thread or the recording ended: %s. Their ends are "
		   "inferred.");
	note_count(notes, gaps->unwound,
		   "Calls left by a jump, an exception or an exit: %s. Their ends are inferred.");
	note_count(notes, gaps->pauses, "Pauses in the recording: %s.");
	note_count(notes, traffic->lone_sends,
		   "Messages whose receive is not in the trace: %s. Waits for them are unknown.");
	note_count(notes, traffic->lone_receives,
		   "Messages whose send is not in the trace: %s. Waits for them are unknown.");
	note_count(notes, traffic->backwards,
		   "Messages received before they were sent: %s. The clocks disagree, so their "
		   "waits are unknown and others are inexact.");
	note_count(notes, results->waits->doubtful,
		   "Waits that are within the uncertainty of the hosts' clocks, and so are left "
		   "out: %s.");
	note_count(notes, collectives_incomplete(results->collectives),
		   "Collectives or barriers that the trace has for only some members: %s.");
	return notes;
}
