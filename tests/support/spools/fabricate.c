#include "tests/support/spools/fabricate.h"

#include "shim/format/io.h"
#include "shim/format/mpi.h"
#include "tests/support/facts/reading.h"
#include "tests/support/spools/builder.h"
#include "tools/convert/convert.h"
#include "tools/spool/reader.h"

#include <unistd.h>

enum {
	PROCESSES = 3,
	RANKS = 2, /* The last process is none, unless the script makes it one. */
	MOST_FIELDS = 24,
	MOST_POKES = 8,
	WORLD_SIZE_FIELD = offsetof(struct mpi_world_definition, size) / sizeof(uint32_t),
	MOST_BYTES = 256 << 10,
};

struct poke {
	uint32_t offset;
	uint8_t value;
};

struct scripted_process {
	struct spool_builder builder; /* With no bytes until the script first turns to it. */
	struct poke pokes[MOST_POKES];
	unsigned poke_count;
	uint32_t cut; /* Bytes off its end. */
};

struct script {
	const uint8_t *next, *end;
	struct scripted_process processes[PROCESSES], *process;
	unsigned stream;
};

static unsigned take_byte(struct script *script)
{
	return script->next < script->end ? *script->next++ : 0;
}

static uint32_t take_number(struct script *script, int bytes)
{
	uint32_t number = 0;

	while (bytes--)
		number = number << 8 | take_byte(script);
	return number;
}

/* Mostly a small number, which stands a chance of being a valid id. */
static uint32_t take_field(struct script *script)
{
	static const uint32_t telling[] = { UINT32_MAX,        UINT32_MAX - 1, INT32_MAX, 1U << 31,
					    0x612f /* "/a" */, 0x10001,        0x100,     0x10000 };
	unsigned choice = take_byte(script);

	if (choice < 160)
		return choice % 4;
	if (choice < 224)
		return choice % 16;
	if (choice < 240)
		return telling[choice % G_N_ELEMENTS(telling)];
	return choice < 248 ? (uint32_t)script->process->builder.ticks : take_number(script, 4);
}

/* Often one of the first of an interface's range, since those are the ones in use. */
static unsigned take_kind(struct script *script)
{
	static const uint8_t ranges[] = { EVENT_ENTER,       KINDS_PTHREAD,     KINDS_IO,
					  KINDS_MPI,         KINDS_MPI + 8,     KINDS_OPENMP,
					  KINDS_ANNOTATIONS, KINDS_OBSERVATIONS };
	unsigned choice = take_byte(script);

	return choice < KIND_LONG ? choice : ranges[choice % 8] + choice / 8 % 8;
}

static void put_record(struct script *script, unsigned stream)
{
	unsigned kind = take_kind(script) | KIND_LONG, count = take_byte(script) % MOST_FIELDS;
	uint32_t fields[MOST_FIELDS];

	for (unsigned i = 0; i < count; i++)
		fields[i] = take_field(script);
	/* Each rank of a large world rightly costs two files. */
	if (!stream && kind == DEFINE_MPI_WORLD && count > WORLD_SIZE_FIELD)
		fields[WORLD_SIZE_FIELD] %= 8;
	builder_record(&script->process->builder, stream, kind, fields, count * sizeof(*fields));
}

static void put_word(struct script *script, unsigned kind)
{
	builder_word(&script->process->builder, script->stream, kind, take_field(script));
}

static void define_file_and_handles(struct spool_builder *builder)
{
	const struct {
		uint32_t id;
		char name[12];
	} file = { 9, "/data" };

	builder_record(builder, 0, DEFINE_IO_FILE, &file, sizeof file);
	for (uint32_t id = 1; id <= 2; id++) {
		struct io_handle_definition handle = { .id = id, .file = file.id };

		builder_record(builder, 0, DEFINE_IO_HANDLE, &handle, sizeof handle);
	}
}

#define DEFINE(builder, kind, ...) \
	builder_record(builder, 0, kind, &(__VA_ARGS__), sizeof(__VA_ARGS__))

/* Objects 1 and 2 are the predefined communicators. */
static void define_rank(struct spool_builder *builder, uint32_t rank)
{
	enum {
		WINDOW = OBJECT_FIRST_FREE,
		SHARED_FILE,
		GROUP
	};
	const struct {
		uint32_t id, run_count;
		struct mpi_run run;
	} group = { GROUP, 1, { .stride = 1, .count = RANKS } };
	const struct {
		uint32_t id, comm;
		char path[8];
	} file = { SHARED_FILE, OBJECT_COMM_WORLD, "/data" };

	DEFINE(builder, DEFINE_MPI_WORLD,
	       (struct mpi_world_definition){ .rank = rank, .size = RANKS });
	DEFINE(builder, DEFINE_MPI_GROUP, group);
	DEFINE(builder, DEFINE_MPI_COMM,
	       (struct mpi_comm_definition){ OBJECT_COMM_SELF, ORIGIN_SELF });
	DEFINE(builder, DEFINE_MPI_COMM,
	       (struct mpi_comm_definition){ OBJECT_COMM_WORLD, ORIGIN_WORLD, .group = GROUP });
	DEFINE(builder, DEFINE_MPI_WINDOW,
	       (struct mpi_window_definition){ WINDOW, OBJECT_COMM_WORLD });
	DEFINE(builder, DEFINE_MPI_FILE, file);
}

/* Each process is a child of the one before. */
static void turn_to_process(struct script *script, unsigned index)
{
	struct spool_builder *builder = &script->processes[index].builder;

	script->process = &script->processes[index];
	if (builder->bytes)
		return;
	builder_start(builder, index + 1, index, BUILDER_STREAMS - 1);
	define_file_and_handles(builder);
	if (index < RANKS)
		define_rank(builder, index);
}

static void set_header_field(struct script *script)
{
	uint32_t *fields = (uint32_t *)builder_header(&script->process->builder);
	size_t first = offsetof(struct spool_header, used) / sizeof(*fields);
	size_t end = offsetof(struct spool_header, reserved) / sizeof(*fields);
	size_t index = first + take_byte(script) % (end - first);

	fields[index] = take_field(script);
}

static void start_chunk(struct script *script)
{
	struct spool_builder *builder = &script->process->builder;
	unsigned choice = take_byte(script);

	builder->streams[script->stream].sequence += (int)(choice % 4) - 1;
	builder_chunk(builder, script->stream, choice < 192 ? CHUNK_EVENTS : CHUNK_COUNTERS);
}

static void plan_damage(struct script *script)
{
	struct scripted_process *process = script->process;
	uint32_t offset = take_number(script, 3);
	unsigned value = take_byte(script);

	if (value % 4 == 0)
		process->cut = offset;
	else if (process->poke_count < MOST_POKES)
		process->pokes[process->poke_count++] = (struct poke){ offset, take_byte(script) };
}

static void run_step(struct script *script)
{
	struct spool_builder *builder = &script->process->builder;
	unsigned step = take_byte(script);

	switch (step) {
	case 0 ... 47:
		builder_word(builder, script->stream, EVENT_ENTER, 1 + step % BUILDER_POINTS);
		break;
	case 48 ... 79:
		builder_word(builder, script->stream, EVENT_LEAVE, 1 + step % BUILDER_POINTS);
		break;
	case 80 ... 111:
		put_word(script, take_kind(script));
		break;
	case 112 ... 175:
		put_record(script, script->stream);
		break;
	case 176 ... 231:
		put_record(script, 0);
		break;
	case 232 ... 240:
		script->stream = 1 + step % (BUILDER_STREAMS - 1);
		break;
	case 241 ... 246:
		turn_to_process(script, step % PROCESSES);
		break;
	case 247 ... 248:
		builder->ticks += (uint64_t)(int32_t)take_field(script) << (step % 2 * 32);
		break;
	case 249 ... 250:
		start_chunk(script);
		break;
	case 251 ... 254:
		set_header_field(script);
		break;
	default:
		plan_damage(script);
	}
}

static void save(struct scripted_process *process, const char *path)
{
	GByteArray *bytes = process->builder.bytes;

	for (unsigned i = 0; i < process->poke_count; i++)
		bytes->data[process->pokes[i].offset % bytes->len] = process->pokes[i].value;
	builder_save(&process->builder, path, bytes->len - process->cut % bytes->len);
	builder_clear(&process->builder);
}

void fabricate_spools(const char *folder, const uint8_t *text, size_t size)
{
	struct script script = { .next = text, .end = text + size, .stream = 1 };

	turn_to_process(&script, 0);
	while (script.next < script.end && script.process->builder.bytes->len < MOST_BYTES)
		run_step(&script);
	for (unsigned i = 0; i < PROCESSES; i++) {
		g_autofree char *path = g_strdup_printf("%s/host-%u-0" SPOOL_SUFFIX, folder, i + 1);

		if (script.processes[i].builder.bytes)
			save(&script.processes[i], path);
		else
			unlink(path);
	}
}

char *fabricate_archive(const char *folder)
{
	g_autoptr(GPtrArray) spools = spool_list(folder);
	struct convert_request request = { .spools = spools, .output = folder };
	g_autoptr(GError) error = NULL;
	bool whole;

	if (!convert(&request, &whole, &error))
		return g_strdup(strstr(error->message, "so there is no archive") ? ""
										 : error->message);

	struct facts *facts = facts_read(folder);
	g_hash_table_remove(facts->broken, RULE_EARLY_MESSAGE);
	g_hash_table_remove(facts->broken, RULE_UNEQUAL_SIZES);

	char *broken = g_strdup(facts_broken_rules(facts, true));
	facts_free(facts);
	return broken;
}
