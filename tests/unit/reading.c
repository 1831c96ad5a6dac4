#include "tests/support/expect.h"
#include "tests/support/script.h"
#include "tools/base/sorter.h"
#include "tools/match/messages.h"
#include "tools/otf2/read/selection.h"

#define MS 1000000

static struct trace *must_open(const char *path)
{
	GError *error = NULL;
	struct trace *trace = trace_open(path, &error);

	cr_assert(trace, "%s", error->message);
	return trace;
}

static void read_all(struct trace *trace, event_handler *handle, void *data)
{
	for (guint i = 0; i < trace->locations->len; i++)
		cr_assert(events_read(trace, trace->locations->pdata[i], handle, data, NULL, NULL,
				      NULL));
}

static void describe_call(const struct event *event, void *text)
{
	g_string_append_printf(text, "%s%s@%d%s ", event->kind == EVENT_ENTER ? "+" : "-",
			       event->frame->region->name, (int)(event->time / MS),
			       event->kind == EVENT_LEAVE && event->leave.inferred ? "?" : "");
}

Test(reading, calls_left_open_are_closed_and_a_location_can_be_read_twice)
{
	script_build("t", "process; 1 enter main; 2 call work 5; 6 enter stuck");

	struct trace *trace = must_open("t");
	for (int round = 0; round < 2; round++) {
		GString *text = g_string_new(NULL);

		read_all(trace, describe_call, text);
		cr_assert_str_eq(text->str, "+main@1 +work@2 -work@5 +stuck@6 -stuck@6? -main@6? ");
	}
	trace_close(trace);
}

Test(reading, ranks_are_numbered_apart_from_other_processes)
{
	script_build("t", "process; rank 0; note hello; rank 0; thread");

	struct trace *trace = must_open("t/traces.otf2");
	const struct process *shell = trace->processes->pdata[0], *last = trace->ranks->pdata[1];

	cr_assert_eq(shell->rank, NO_RANK);
	cr_assert_str_eq(last->label, "rank 1");
	cr_assert_eq(last->parent, shell);
	assert_count(last->locations->len, 2);
	cr_assert_eq(
		communicator_member(trace->communicators->pdata[0], shell->locations->pdata[0], 1),
		last->locations->pdata[0]);
}

static void feed_messages(const struct event *event, void *messages)
{
	messages_add(messages, event);
}

static void describe_message(const struct message *message, void *text)
{
	g_string_append_printf(text, "%d>%d ", message->send ? (int)(message->send->time / MS) : -1,
			       message->receive ? (int)(message->receive->time / MS) : -1);
}

Test(reading, receives_match_in_the_order_of_posting_not_of_completion)
{
	script_build("t", "rank; 10 enter MPI_Send; 10 send 1 7 8; 11 leave;"
			  "20 enter MPI_Send; 20 send 1 7 8; 21 leave;"
			  "22 enter MPI_Isend; 22 send 1 9 8 1; 23 leave;"
			  "rank; 1 enter MPI_Irecv; 1 posted 1; 1 leave; 2 enter MPI_Irecv; 2 "
			  "posted 2; 2 leave;"
			  "3 enter MPI_Wait; 30 recv 0 7 8 2; 30 leave;"
			  "31 enter MPI_Wait; 40 recv 0 7 8 1; 40 leave");

	struct trace *trace = must_open("t");
	struct messages *messages = messages_new(trace);
	GString *text = g_string_new(NULL);

	read_all(trace, feed_messages, messages);
	cr_assert(messages_match(messages, describe_message, text, NULL));
	cr_assert_str_eq(text->str, "10>40 20>30 22>-1 ");
}

Test(reading, the_sorter_is_stable_over_many_runs)
{
	struct record {
		struct sort_key key;
		uint64_t serial;
	} previous = { 0 };
	const uint64_t count = 300000;
	struct sorter *sorter = sorter_new(sizeof(previous));
	GRand *random = g_rand_new_with_seed(1);
	uint64_t seen = 0, misplaced = 0;

	for (uint64_t serial = 1; serial <= count; serial++)
		sorter_add(sorter,
			   &(struct record){ { g_rand_int_range(random, 0, 1000) }, serial });
	for (const struct record *record; (record = sorter_next(sorter)); previous = *record) {
		seen++;
		misplaced += record->key.major < previous.key.major ||
			     (record->key.major == previous.key.major &&
			      record->serial <= previous.serial);
	}
	cr_assert(sorter_check(sorter, NULL));
	assert_count(seen, count);
	assert_count(misplaced, 0);
}

static bool parses(const char *from, const char *to, const char *ranks, struct selection *selection)
{
	struct selection_options options = { g_strdup(from), g_strdup(to), g_strdup(ranks) };

	return selection_parse(selection, &options, NULL);
}

Test(reading, selections_take_units_and_ranges_and_refuse_nonsense)
{
	struct selection selection;

	cr_assert(parses("250ms", "1.5", "0, 4-7", &selection));
	assert_count(selection.from, 250 * MS);
	assert_count(selection.to, 1500 * MS);
	cr_assert(selection_has(&selection, &(struct process){ .index = 7 }));
	cr_assert(!selection_has(&selection, &(struct process){ .index = 3 }));

	static const char *const wrong[][3] = { { "2", "1" },
						{ "-1" },
						{ "nan" },
						{ "1x" },
						{ "" },
						{ NULL, NULL, "" },
						{ NULL, NULL, "3-1" },
						{ NULL, NULL, "1,,2" },
						{ NULL, NULL, "-1" } };
	for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
		cr_assert(!parses(wrong[i][0], wrong[i][1], wrong[i][2], &selection), "row %zu", i);
}
