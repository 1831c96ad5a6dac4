#include "tests/support/script.h"

#include "tests/support/shell.h"
#include "tools/otf2/vocabulary.h"
#include "tools/otf2/write/archive.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	SITE_ATTRIBUTE,
	INFERRED_ATTRIBUTE,
	AWAITED_ATTRIBUTE
};

/* Communicator 0 is the world, and 1 + N holds the threads of process N. */
enum {
	WORLD
};

struct built_process {
	bool is_rank;
	uint32_t parent, first_thread, threads, world;
};

struct built_thread {
	uint32_t process;
	uint64_t events;
};

struct property {
	bool of_thread;
	uint32_t owner;
	char *name, *text; /* No text: a number. */
	uint64_t number;
};

struct builder {
	struct archive *archive;
	OTF2_EvtWriter *writer;
	OTF2_AttributeList *attributes;
	GArray *processes, *threads, *properties, *stack;
	GPtrArray *regions, *files, *stacks, *metrics; /* Names, by id. */
	uint64_t shift, last;
};

static uint32_t id_of(GPtrArray *names, const char *name)
{
	guint id;

	if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &id))
		return id;
	g_ptr_array_add(names, g_strdup(name));
	return names->len - 1;
}

static uint32_t stack_id(struct builder *builder, const char *stack)
{
	const char *slash = strrchr(stack, '/');

	if (slash) {
		g_autofree char *callers = g_strndup(stack, slash - stack);

		stack_id(builder, callers);
	}
	id_of(builder->regions, slash ? slash + 1 : stack);
	return id_of(builder->stacks, stack);
}

static uint64_t number(const char *word)
{
	return word ? strtoull(word, NULL, 10) : OTF2_UNDEFINED_UINT64;
}

static uint64_t time_of(struct builder *builder, const char *word)
{
	uint64_t time = builder->shift + llround(g_ascii_strtod(word, NULL) * 1e6);

	builder->last = MAX(builder->last, time);
	return time;
}

/* ---- Events. Each function gets the verb and its words, and says whether the verb is its own. */

#define IS(verb) g_str_equal(words[0], verb)

static void write_enter(struct builder *builder, uint64_t time, const char *name, const char *site)
{
	uint32_t region = id_of(builder->regions, name);

	if (site)
		OTF2_AttributeList_AddStringRef(builder->attributes, SITE_ATTRIBUTE,
						archive_string(builder->archive, site));
	OTF2_EvtWriter_Enter(builder->writer, builder->attributes, time, region);
	g_array_append_val(builder->stack, region);
}

static void write_leave(struct builder *builder, uint64_t time)
{
	GArray *stack = builder->stack;

	g_assert(stack->len > 0);
	OTF2_EvtWriter_Leave(builder->writer, builder->attributes, time,
			     g_array_index(stack, uint32_t, stack->len - 1));
	g_array_set_size(stack, stack->len - 1);
}

static bool write_call_event(struct builder *builder, uint64_t time, char **words)
{
	OTF2_EvtWriter *writer = builder->writer;

	if (IS("enter")) {
		write_enter(builder, time, words[1], words[2]);
	} else if (IS("call")) {
		write_enter(builder, time, words[1], words[3]);
		write_leave(builder, time_of(builder, words[2]));
	} else if (IS("leave")) {
		if (words[1])
			OTF2_AttributeList_AddLocationGroupRef(builder->attributes,
							       AWAITED_ATTRIBUTE, number(words[1]));
		write_leave(builder, time);
	} else if (IS("cutoff")) {
		OTF2_AttributeList_AddUint8(builder->attributes, INFERRED_ATTRIBUTE,
					    INFERRED_CUT_OFF);
		write_leave(builder, time);
	} else if (IS("sample")) {
		OTF2_EvtWriter_CallingContextSample(writer, NULL, time, stack_id(builder, words[1]),
						    1, 0);
	} else if (IS("stackenter")) {
		OTF2_EvtWriter_CallingContextEnter(writer, NULL, time, stack_id(builder, words[1]),
						   1);
	} else if (IS("stackleave")) {
		OTF2_EvtWriter_CallingContextLeave(writer, NULL, time, stack_id(builder, words[1]));
	} else {
		return false;
	}
	return true;
}

static bool write_mpi_event(struct builder *builder, uint64_t time, char **words)
{
	OTF2_EvtWriter *writer = builder->writer;
	uint64_t first = number(words[1]);

	if (IS("send") && words[4])
		OTF2_EvtWriter_MpiIsend(writer, NULL, time, first, WORLD, number(words[2]),
					number(words[3]), number(words[4]));
	else if (IS("send"))
		OTF2_EvtWriter_MpiSend(writer, NULL, time, first, WORLD, number(words[2]),
				       number(words[3]));
	else if (IS("recv") && words[4])
		OTF2_EvtWriter_MpiIrecv(writer, NULL, time, first, WORLD, number(words[2]),
					number(words[3]), number(words[4]));
	else if (IS("recv"))
		OTF2_EvtWriter_MpiRecv(writer, NULL, time, first, WORLD, number(words[2]),
				       number(words[3]));
	else if (IS("sent"))
		OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time, first);
	else if (IS("posted"))
		OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, time, first);
	else
		return false;
	return true;
}

static bool write_collective(struct builder *builder, uint64_t time, char **words)
{
	static const struct {
		const char *verb;
		OTF2_CollectiveOp operation;
		uint64_t bytes;
	} kinds[] = {
		{ "barrier", OTF2_COLLECTIVE_OP_BARRIER, 0 },
		{ "allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, 8 },
		{ "bcast", OTF2_COLLECTIVE_OP_BCAST, 8 },
		{ "reduce", OTF2_COLLECTIVE_OP_REDUCE, 8 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (!IS(kinds[i].verb))
			continue;
		OTF2_EvtWriter_MpiCollectiveBegin(builder->writer, NULL, time);
		OTF2_EvtWriter_MpiCollectiveEnd(builder->writer, NULL, time, kinds[i].operation,
						WORLD, number(words[1]), kinds[i].bytes,
						kinds[i].bytes);
		return true;
	}
	return false;
}

static bool write_thread_event(struct builder *builder, uint64_t time, char **words)
{
	OTF2_EvtWriter *writer = builder->writer;
	OTF2_CommRef threads = builder->processes->len;
	uint64_t first = number(words[1]);

	if (IS("acquire"))
		OTF2_EvtWriter_ThreadAcquireLock(writer, NULL, time, OTF2_PARADIGM_PTHREAD, first,
						 number(words[2]));
	else if (IS("release"))
		OTF2_EvtWriter_ThreadReleaseLock(writer, NULL, time, OTF2_PARADIGM_PTHREAD, first,
						 number(words[2]));
	else if (IS("create"))
		OTF2_EvtWriter_ThreadCreate(writer, NULL, time, threads, first);
	else if (IS("begin"))
		OTF2_EvtWriter_ThreadBegin(writer, NULL, time, threads, first);
	else if (IS("end"))
		OTF2_EvtWriter_ThreadEnd(writer, NULL, time, threads, first);
	else if (IS("wait"))
		OTF2_EvtWriter_ThreadWait(writer, NULL, time, threads, first);
	else if (IS("fork"))
		OTF2_EvtWriter_ThreadFork(writer, NULL, time, OTF2_PARADIGM_OPENMP, 0);
	else if (IS("join"))
		OTF2_EvtWriter_ThreadJoin(writer, NULL, time, OTF2_PARADIGM_OPENMP);
	else if (IS("team"))
		OTF2_EvtWriter_ThreadTeamBegin(writer, NULL, time, threads);
	else if (IS("endteam"))
		OTF2_EvtWriter_ThreadTeamEnd(writer, NULL, time, threads);
	else
		return false;
	return true;
}

static bool write_other_event(struct builder *builder, uint64_t time, char **words)
{
	OTF2_EvtWriter *writer = builder->writer;

	if (IS("read") || IS("write")) {
		/* Each file has two handles: POSIX, then MPI-IO. */
		OTF2_IoHandleRef handle = 2 * id_of(builder->files, words[1]) + (words[4] != NULL);
		uint64_t bytes = number(words[2]);

		OTF2_EvtWriter_IoOperationBegin(writer, NULL, time, handle,
						IS("read") ? OTF2_IO_OPERATION_MODE_READ
							   : OTF2_IO_OPERATION_MODE_WRITE,
						OTF2_IO_OPERATION_FLAG_NONE, bytes, 1);
		OTF2_EvtWriter_IoOperationComplete(writer, NULL, time_of(builder, words[3]), handle,
						   bytes, 1);
	} else if (IS("metric")) {
		OTF2_EvtWriter_Metric(
			writer, NULL, time, id_of(builder->metrics, words[1]), 1,
			&(OTF2_Type){ OTF2_TYPE_DOUBLE },
			&(OTF2_MetricValue){ .floating_point = g_ascii_strtod(words[2], NULL) });
	} else if (IS("off") || IS("on")) {
		OTF2_EvtWriter_MeasurementOnOff(
			writer, NULL, time, IS("on") ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
	} else {
		return false;
	}
	return true;
}

static void write_event(struct builder *builder, char **statement)
{
	uint64_t time = time_of(builder, statement[0]);
	char **words = statement + 1;

	if (!words[0] ||
	    !(write_call_event(builder, time, words) || write_mpi_event(builder, time, words) ||
	      write_collective(builder, time, words) || write_thread_event(builder, time, words) ||
	      write_other_event(builder, time, words)))
		g_error("unknown statement: %s", g_strjoinv(" ", statement));
}

/* ---- Statements */

static void end_thread(struct builder *builder)
{
	if (builder->writer)
		g_array_index(builder->threads, struct built_thread, builder->threads->len - 1)
			.events = archive_events_close(builder->archive, builder->writer);
	g_array_set_size(builder->stack, 0);
}

static void start_thread(struct builder *builder)
{
	struct built_thread thread = { builder->processes->len - 1 };

	end_thread(builder);
	builder->writer = archive_events_open(builder->archive, builder->threads->len);
	g_array_append_val(builder->threads, thread);
	g_array_index(builder->processes, struct built_process, thread.process).threads++;
}

static bool add_property(struct builder *builder, char **words)
{
	struct property property = { .owner = builder->processes->len - 1 };

	if (IS("note")) {
		property.name = g_strdup(PROPERTY_NOTE);
		property.text = words[1];
	} else if (IS("lost")) {
		property.name = g_strdup(PROPERTY_LOST_EVENTS);
		property.number = number(words[1]);
	} else if (IS("property")) {
		property.name = g_strdup(words[1]);
		property.number = number(words[2]);
		property.text = words[3];
	} else if (IS("lockname")) {
		property.name = g_strconcat(PROPERTY_LOCK_NAME, words[1], NULL);
		property.text = words[2];
	} else if (IS("counted")) {
		property.name = g_strdup_printf(PROPERTY_COUNTED_CALLS "%u",
						id_of(builder->regions, words[1]));
		property.number = number(words[2]);
		property.of_thread = true;
		property.owner = builder->threads->len - 1;
	} else {
		return false;
	}
	g_array_append_val(builder->properties, property);
	return true;
}

/* `statements` starts at the repeat. Returns where its done stands. */
static char ***run_repeat(struct builder *builder, char ***statements)
{
	uint64_t rounds = number(statements[0][1]);
	uint64_t step = llround(g_ascii_strtod(statements[0][2], NULL) * 1e6);
	char ***at = statements;

	for (uint64_t round = 0; round < rounds; round++) {
		builder->shift = round * step;
		for (at = statements + 1; !g_str_equal(**at, "done"); at++)
			write_event(builder, *at);
	}
	builder->shift = 0;
	return at;
}

static void run_statements(struct builder *builder, char ***statements)
{
	for (; *statements; statements++) {
		char **words = *statements;

		if (IS("rank") || IS("process")) {
			struct built_process process = { IS("rank"), number(words[1]),
							 builder->threads->len };

			g_array_append_val(builder->processes, process);
			start_thread(builder);
		} else if (IS("thread")) {
			start_thread(builder);
		} else if (IS("world")) {
			g_array_index(builder->processes, struct built_process,
				      builder->processes->len - 1)
				.world = number(words[1]);
		} else if (IS("repeat")) {
			statements = run_repeat(builder, statements);
		} else if (!add_property(builder, words)) {
			write_event(builder, words);
		}
	}
	end_thread(builder);
}

/* ---- Definitions */

#define TEXT(text) archive_string(builder->archive, text)

static void define_regions(struct builder *builder, OTF2_GlobalDefWriter *writer)
{
	static const struct {
		const char *pattern, *file;
		OTF2_RegionRole role;
		OTF2_Paradigm paradigm;
	} kinds[] = {
		{ "MPI_*", "MPI", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI },
		{ "pthread_*", "PTHREAD", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_PTHREAD },
		{ "waitpid", "PROCESS", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_NONE },
		{ "sleep", "POSIX_WAIT", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_NONE },
		{ "read", "POSIX_IO", OTF2_REGION_ROLE_FILE_IO, OTF2_PARADIGM_NONE },
		{ "write", "POSIX_IO", OTF2_REGION_ROLE_FILE_IO, OTF2_PARADIGM_NONE },
		{ "!$omp barrier", "OMP", OTF2_REGION_ROLE_IMPLICIT_BARRIER, OTF2_PARADIGM_OPENMP },
		{ "!$omp parallel", "OMP", OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP },
		{ "*", "app.c", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER },
	};

	for (guint id = 0; id < builder->regions->len; id++) {
		const char *name = builder->regions->pdata[id];
		size_t kind = 0;

		while (!g_pattern_match_simple(kinds[kind].pattern, name))
			kind++;
		OTF2_GlobalDefWriter_WriteRegion(writer, id, TEXT(name), TEXT(name), 0,
						 kinds[kind].role, kinds[kind].paradigm,
						 OTF2_REGION_FLAG_NONE, TEXT(kinds[kind].file), 10,
						 10);
	}
	for (guint id = 0; id < builder->stacks->len; id++) {
		g_autofree char *callers = g_path_get_dirname(builder->stacks->pdata[id]);
		g_autofree char *name = g_path_get_basename(builder->stacks->pdata[id]);

		OTF2_GlobalDefWriter_WriteCallingContext(writer, id, id_of(builder->regions, name),
							 OTF2_UNDEFINED_SOURCE_CODE_LOCATION,
							 g_str_equal(callers, ".")
								 ? OTF2_UNDEFINED_CALLING_CONTEXT
								 : id_of(builder->stacks, callers));
	}
}

static void define_locations(struct builder *builder, OTF2_GlobalDefWriter *writer)
{
	OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, TEXT("host"), TEXT("node"),
						 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	for (guint id = 0; id < builder->processes->len; id++) {
		uint32_t world = g_array_index(builder->processes, struct built_process, id).world;
		g_autofree char *name =
			world ? g_strdup_printf("Process %u" NAME_OF_WORLD "%u", id, world)
			      : g_strdup_printf("Process %u", id);

		OTF2_GlobalDefWriter_WriteLocationGroup(
			writer, id, TEXT(name), OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
			g_array_index(builder->processes, struct built_process, id).parent);
	}
	for (guint id = 0; id < builder->threads->len; id++) {
		struct built_thread *thread =
			&g_array_index(builder->threads, struct built_thread, id);
		uint32_t first =
			g_array_index(builder->processes, struct built_process, thread->process)
				.first_thread;
		g_autofree char *name = g_strdup_printf("Thread %u", id - first);

		OTF2_GlobalDefWriter_WriteLocation(writer, id, TEXT(name),
						   OTF2_LOCATION_TYPE_CPU_THREAD, thread->events,
						   thread->process);
	}
}

static void define_properties(struct builder *builder, OTF2_GlobalDefWriter *writer)
{
	OTF2_GlobalDefWriter_WriteAttribute(writer, SITE_ATTRIBUTE, TEXT(ATTRIBUTE_CALL_SITE), 0,
					    OTF2_TYPE_STRING);
	OTF2_GlobalDefWriter_WriteAttribute(writer, INFERRED_ATTRIBUTE, TEXT(ATTRIBUTE_INFERRED), 0,
					    OTF2_TYPE_UINT8);
	OTF2_GlobalDefWriter_WriteAttribute(writer, AWAITED_ATTRIBUTE,
					    TEXT(ATTRIBUTE_AWAITED_PROCESS), 0,
					    OTF2_TYPE_LOCATION_GROUP);
	for (guint i = 0; i < builder->properties->len; i++) {
		struct property *property = &g_array_index(builder->properties, struct property, i);
		OTF2_Type type = property->text ? OTF2_TYPE_STRING : OTF2_TYPE_UINT64;
		OTF2_AttributeValue value = { .uint64 = property->number };

		if (property->text)
			value.stringRef = TEXT(property->text);
		if (property->of_thread)
			OTF2_GlobalDefWriter_WriteLocationProperty(
				writer, property->owner, TEXT(property->name), type, value);
		else
			OTF2_GlobalDefWriter_WriteLocationGroupProperty(
				writer, property->owner, TEXT(property->name), type, value);
	}
}

static void define_communicators(struct builder *builder, OTF2_GlobalDefWriter *writer)
{
	uint32_t threads = builder->threads->len, ranks = 0;
	g_autofree uint64_t *counting = g_new(uint64_t, threads);
	g_autofree uint64_t *rank_threads = g_new(uint64_t, threads);
	struct built_process *processes = (struct built_process *)builder->processes->data;

	for (uint32_t i = 0; i < threads; i++)
		counting[i] = i;
	for (guint i = 0; i < builder->processes->len; i++)
		if (processes[i].is_rank)
			rank_threads[ranks++] = processes[i].first_thread;

	OTF2_GlobalDefWriter_WriteGroup(writer, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS,
					OTF2_PARADIGM_MPI, 0, ranks, rank_threads);
	OTF2_GlobalDefWriter_WriteGroup(writer, 1, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS,
					OTF2_PARADIGM_OPENMP, 0, threads, counting);
	OTF2_GlobalDefWriter_WriteGroup(writer, 2, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
					0, ranks, counting);
	OTF2_GlobalDefWriter_WriteComm(writer, WORLD, TEXT("MPI_COMM_WORLD"), 2,
				       OTF2_UNDEFINED_COMM, 0);
	for (guint i = 0; i < builder->processes->len; i++) {
		OTF2_GlobalDefWriter_WriteGroup(writer, 3 + i, 0, OTF2_GROUP_TYPE_COMM_GROUP,
						OTF2_PARADIGM_OPENMP, 0, processes[i].threads,
						counting + processes[i].first_thread);
		OTF2_GlobalDefWriter_WriteComm(writer, 1 + i, 0, 3 + i, OTF2_UNDEFINED_COMM, 0);
	}
}

static void define_files_and_metrics(struct builder *builder, OTF2_GlobalDefWriter *writer)
{
	static const char *const interfaces[] = { "POSIX", "MPI-IO" };

	for (int id = 0; id < 2; id++)
		OTF2_GlobalDefWriter_WriteIoParadigm(
			writer, id, TEXT(interfaces[id]), TEXT(interfaces[id]),
			OTF2_IO_PARADIGM_CLASS_SERIAL, 0, 0, NULL, NULL, NULL);
	for (guint id = 0; id < builder->files->len; id++)
		OTF2_GlobalDefWriter_WriteIoRegularFile(writer, id, TEXT(builder->files->pdata[id]),
							0);
	for (guint id = 0; id < 2 * builder->files->len; id++)
		OTF2_GlobalDefWriter_WriteIoHandle(writer, id, 0, id / 2, id % 2, 0,
						   OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_IO_HANDLE);
	for (uint32_t id = 0; id < builder->metrics->len; id++) {
		OTF2_GlobalDefWriter_WriteMetricMember(
			writer, id, TEXT(builder->metrics->pdata[id]), 0, OTF2_METRIC_TYPE_USER,
			OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, 0);
		OTF2_GlobalDefWriter_WriteMetricClass(writer, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
						      OTF2_RECORDER_KIND_CPU);
	}
	OTF2_GlobalDefWriter_WriteInterruptGenerator(writer, 0, TEXT("timer"),
						     OTF2_INTERRUPT_GENERATOR_MODE_TIME,
						     OTF2_BASE_DECIMAL, -3, 1);
}

/* A NULL-terminated list of lists of words. */
static char ***parse(const char *script)
{
	g_auto(GStrv) lines = g_strsplit_set(script, ";\n", -1);
	GPtrArray *statements = g_ptr_array_new();

	for (char **line = lines; *line; line++) {
		char **words;

		if (!*g_strstrip(*line))
			continue;
		if (!g_shell_parse_argv(*line, NULL, &words, NULL))
			g_error("badly quoted statement: %s", *line);
		g_ptr_array_add(statements, words);
	}
	g_ptr_array_add(statements, NULL);
	return (char ***)g_ptr_array_free(statements, FALSE);
}

void script_build(const char *folder, const char *format, ...)
{
	g_autoptr(GError) error = NULL;
	va_list args;

	va_start(args, format);
	g_autofree char *script = g_strdup_vprintf(format, args);
	va_end(args);
	shell_scratch();

	struct builder builder = {
		.archive = archive_open(folder, NULL, &error),
		.attributes = OTF2_AttributeList_New(),
		.processes = g_array_new(FALSE, FALSE, sizeof(struct built_process)),
		.threads = g_array_new(FALSE, FALSE, sizeof(struct built_thread)),
		.properties = g_array_new(FALSE, FALSE, sizeof(struct property)),
		.stack = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.regions = g_ptr_array_new(),
		.files = g_ptr_array_new(),
		.stacks = g_ptr_array_new(),
		.metrics = g_ptr_array_new(),
	};
	g_assert_no_error(error);
	run_statements(&builder, parse(script));

	struct archive_clock clock = { 1000000000, 0, builder.last, OTF2_UNDEFINED_TIMESTAMP };
	OTF2_GlobalDefWriter *writer = archive_definitions(builder.archive, clock);
	if (writer) {
		define_locations(&builder, writer);
		define_regions(&builder, writer);
		define_properties(&builder, writer);
		define_communicators(&builder, writer);
		define_files_and_metrics(&builder, writer);
	}
	archive_commit(builder.archive, &error);
	g_assert_no_error(error);
}
