/* Reads the events of one location at a time, and checks the rules that hold within one. */
#include "tests/support/facts/reading.h"
#include "tools/otf2/vocabulary.h"

#include <inttypes.h>

enum {
	TIMELINE_LIMIT = 64 << 10
};

struct walk {
	struct reading *reading;
	struct facts_location *location;
	uint64_t time;
	GPtrArray *stack;       /* The open regions' names, which compare by address. */
	GHashTable *operations; /* The modes of open I/O operations, by "HANDLE ID". */
	long open_collectives;
	bool just_entered;
};

#define EVENT                                                                          \
	OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *data, \
		OTF2_AttributeList *attributes

static struct walk *step(struct walk *walk, uint64_t time, const char *kind)
{
	struct reading *reading = walk->reading;

	tally_add(reading->facts->records, kind, 1);
	reading_require(reading, time >= walk->time, "time runs backwards on a location");
	reading_require(reading, time >= reading->first_tick && time <= reading->last_tick,
			"an event is outside the clock's range");
	walk->time = time;
	return walk;
}

/* ---- Calls */

static void draw(struct walk *walk, const char *text)
{
	if (walk->location->timeline->len < TIMELINE_LIMIT)
		g_string_append(walk->location->timeline, text);
}

static OTF2_CallbackCode enter(struct walk *walk, const char *name, OTF2_AttributeList *attributes)
{
	struct reading *reading = walk->reading;
	OTF2_StringRef site;

	tally_add(reading->facts->calls, name, 1);
	tally_add(walk->location->calls, name, 1);
	if (OTF2_AttributeList_TestAttributeByID(attributes, reading->call_site_attribute) &&
	    !OTF2_AttributeList_GetStringRef(attributes, reading->call_site_attribute, &site)) {
		g_autofree char *key = g_strconcat(
			name, " from ", reading_find(reading, DEFINED_STRING, site)->name, NULL);

		tally_add(reading->facts->call_sites, key, 1);
	}
	if (walk->location->timeline->len)
		draw(walk, walk->just_entered ? "{" : " ");
	draw(walk, name);
	walk->just_entered = true;
	g_ptr_array_add(walk->stack, (void *)name);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode leave(struct walk *walk, const char *name, OTF2_AttributeList *attributes)
{
	struct reading *reading = walk->reading;
	GPtrArray *stack = walk->stack;
	uint8_t inferred;

	reading_require(reading,
			stack->len && g_ptr_array_steal_index(stack, stack->len - 1) == name,
			"a leave does not match the open region");
	if (!walk->just_entered)
		draw(walk, "}");
	walk->just_entered = false;
	if (OTF2_AttributeList_TestAttributeByID(attributes, reading->inferred_attribute) &&
	    !OTF2_AttributeList_GetUint8(attributes, reading->inferred_attribute, &inferred))
		draw(walk, inferred == INFERRED_UNWOUND ? "^" : "!");
	return OTF2_CALLBACK_SUCCESS;
}

static const char *name_of(struct walk *walk, enum defined_kind kind, uint32_t id)
{
	return reading_find(walk->reading, kind, id)->name;
}

static OTF2_CallbackCode on_Enter(EVENT, OTF2_RegionRef region)
{
	return enter(step(data, time, "Enter"), name_of(data, DEFINED_REGION, region), attributes);
}

static OTF2_CallbackCode on_Leave(EVENT, OTF2_RegionRef region)
{
	return leave(step(data, time, "Leave"), name_of(data, DEFINED_REGION, region), attributes);
}

static OTF2_CallbackCode on_CallingContextEnter(EVENT, OTF2_CallingContextRef context,
						uint32_t distance)
{
	return enter(step(data, time, "CallingContextEnter"),
		     name_of(data, DEFINED_CONTEXT, context), attributes);
}

static OTF2_CallbackCode on_CallingContextLeave(EVENT, OTF2_CallingContextRef context)
{
	return leave(step(data, time, "CallingContextLeave"),
		     name_of(data, DEFINED_CONTEXT, context), attributes);
}

static OTF2_CallbackCode on_CallingContextSample(EVENT, OTF2_CallingContextRef context,
						 uint32_t distance,
						 OTF2_InterruptGeneratorRef generator)
{
	struct walk *walk = step(data, time, "CallingContextSample");

	tally_add(walk->reading->facts->samples, name_of(walk, DEFINED_CONTEXT, context), 1);
	return OTF2_CALLBACK_SUCCESS;
}

/* ---- MPI */

static OTF2_CallbackCode message(struct walk *walk, bool is_receive, uint32_t peer, uint32_t comm,
				 uint32_t tag, uint64_t bytes)
{
	reading_require(walk->reading, walk->stack->len, "a message is outside any region");
	reading_message(walk->reading, walk->location->process->rank, is_receive, walk->time, peer,
			comm, tag, bytes);
	return OTF2_CALLBACK_SUCCESS;
}

#define MESSAGE uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes

static OTF2_CallbackCode on_MpiSend(EVENT, MESSAGE)
{
	return message(step(data, time, "MpiSend"), false, peer, comm, tag, bytes);
}

static OTF2_CallbackCode on_MpiIsend(EVENT, MESSAGE, uint64_t request)
{
	return message(step(data, time, "MpiIsend"), false, peer, comm, tag, bytes);
}

static OTF2_CallbackCode on_MpiRecv(EVENT, MESSAGE)
{
	return message(step(data, time, "MpiRecv"), true, peer, comm, tag, bytes);
}

static OTF2_CallbackCode on_MpiIrecv(EVENT, MESSAGE, uint64_t request)
{
	return message(step(data, time, "MpiIrecv"), true, peer, comm, tag, bytes);
}

static OTF2_CallbackCode on_MpiCollectiveBegin(EVENT)
{
	step(data, time, "MpiCollectiveBegin")->open_collectives++;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_MpiCollectiveEnd(EVENT, OTF2_CollectiveOp operation, OTF2_CommRef comm,
					     uint32_t root, uint64_t sent, uint64_t received)
{
	struct walk *walk = step(data, time, "MpiCollectiveEnd");

	walk->open_collectives--;
	reading_collective(walk->reading, walk->location->process->rank, comm);
	return OTF2_CALLBACK_SUCCESS;
}

/* ---- I/O */

static char *pair_key(uint32_t scope, uint64_t id)
{
	return g_strdup_printf("%u %" PRIu64, scope, id);
}

static OTF2_CallbackCode on_IoOperationBegin(EVENT, OTF2_IoHandleRef handle,
					     OTF2_IoOperationMode mode, OTF2_IoOperationFlag flags,
					     uint64_t bytes, uint64_t id)
{
	struct walk *walk = step(data, time, "IoOperationBegin");

	reading_find(walk->reading, DEFINED_HANDLE, handle);
	reading_require(
		walk->reading,
		g_hash_table_insert(walk->operations, pair_key(handle, id), GUINT_TO_POINTER(mode)),
		"two open I/O operations share an id");
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode end_operation(struct walk *walk, uint32_t handle, uint64_t id,
				       uint64_t bytes)
{
	g_autofree char *key = pair_key(handle, id);
	unsigned mode = GPOINTER_TO_UINT(g_hash_table_lookup(walk->operations, key));
	bool begun = g_hash_table_remove(walk->operations, key);

	reading_require(walk->reading, begun, "an I/O operation ends without beginning");
	if (!begun || bytes == OTF2_UNDEFINED_UINT64)
		return OTF2_CALLBACK_SUCCESS;

	const struct defined *used = reading_find(walk->reading, DEFINED_HANDLE, handle);
	g_autofree char *file = g_strjoin("\n", used->family, used->name, NULL);
	struct facts_bytes *total = table_entry(walk->reading->facts->files, file, sizeof(*total));

	if (mode == OTF2_IO_OPERATION_MODE_READ)
		total->read += bytes;
	if (mode == OTF2_IO_OPERATION_MODE_WRITE)
		total->written += bytes;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_IoOperationComplete(EVENT, OTF2_IoHandleRef handle, uint64_t bytes,
						uint64_t id)
{
	return end_operation(step(data, time, "IoOperationComplete"), handle, id, bytes);
}

static OTF2_CallbackCode on_IoOperationCancelled(EVENT, OTF2_IoHandleRef handle, uint64_t id)
{
	return end_operation(step(data, time, "IoOperationCancelled"), handle, id, 0);
}

static OTF2_CallbackCode on_IoDeleteFile(EVENT, OTF2_IoParadigmRef paradigm, OTF2_IoFileRef file)
{
	name_of(step(data, time, "IoDeleteFile"), DEFINED_FILE, file);
	return OTF2_CALLBACK_SUCCESS;
}

/* ---- Threads and metrics */

static OTF2_CallbackCode on_ThreadCreate(EVENT, OTF2_CommRef contingent, uint64_t number)
{
	struct walk *walk = step(data, time, "ThreadCreate");
	g_autofree char *key = pair_key(contingent, number);

	reading_find(walk->reading, DEFINED_COMM, contingent);
	tally_add(walk->reading->threads_created, key, 1);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_ThreadBegin(EVENT, OTF2_CommRef contingent, uint64_t number)
{
	struct walk *walk = step(data, time, "ThreadBegin");
	g_autofree char *key = pair_key(contingent, number);

	if (number != OTF2_UNDEFINED_UINT64)
		tally_add(walk->reading->threads_begun, key, 1);
	return OTF2_CALLBACK_SUCCESS;
}

static double metric_number(OTF2_Type type, OTF2_MetricValue value)
{
	if (type == OTF2_TYPE_DOUBLE)
		return value.floating_point;
	return type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
}

static OTF2_CallbackCode on_Metric(EVENT, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
				   const OTF2_MetricValue *values)
{
	struct walk *walk = step(data, time, "Metric");
	struct facts *facts = walk->reading->facts;
	const struct defined *metric = reading_find(walk->reading, DEFINED_METRIC, id);

	reading_require(walk->reading, count == metric->count, "a metric's values do not fit it");
	for (uint32_t i = 0; i < MIN(count, metric->count); i++) {
		const char *name = name_of(walk, DEFINED_METRIC_MEMBER, metric->members[i]);
		double *peak = table_entry(facts->metric_peaks, name, sizeof(*peak));

		*peak = MAX(*peak, metric_number(types[i], values[i]));
		tally_add(facts->metrics, name, 1);
	}
	return OTF2_CALLBACK_SUCCESS;
}

/* ---- The rest. These handlers declare only the leading arguments that they use. */

#define PLAIN(Kind)                               \
	static OTF2_CallbackCode on_##Kind(EVENT) \
	{                                         \
		step(data, time, #Kind);          \
		return OTF2_CALLBACK_SUCCESS;     \
	}
#define ON_HANDLE(Kind)                                                    \
	static OTF2_CallbackCode on_##Kind(EVENT, OTF2_IoHandleRef handle) \
	{                                                                  \
		name_of(step(data, time, #Kind), DEFINED_HANDLE, handle);  \
		return OTF2_CALLBACK_SUCCESS;                              \
	}
#define CHECKED(Kind)
#include "tests/support/facts/events.def"
#undef PLAIN
#undef ON_HANDLE
#undef CHECKED

static OTF2_EvtReaderCallbacks *new_callbacks(void)
{
	OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();

#define CHECKED(Kind) OTF2_EvtReaderCallbacks_Set##Kind##Callback(callbacks, on_##Kind);
#define PLAIN(Kind) OTF2_EvtReaderCallbacks_Set##Kind##Callback(callbacks, (void *)on_##Kind);
#define ON_HANDLE PLAIN
#include "tests/support/facts/events.def"
	return callbacks;
}

static uint64_t record_limit(const struct walk *walk, const char *extension)
{
	g_autofree char *suffix = g_strdup_printf("/%" PRIu64 ".%s", walk->location->id, extension);

	return reading_record_limit(walk->reading, suffix);
}

static bool read_local_definitions(const struct walk *walk)
{
	OTF2_Reader *reader = walk->reading->reader;
	OTF2_DefReader *file = OTF2_Reader_GetDefReader(reader, walk->location->id);
	uint64_t limit = record_limit(walk, "def"), count = 0;

	if (!file)
		return false;

	bool failed = OTF2_Reader_ReadLocalDefinitions(reader, file, limit, &count);
	OTF2_Reader_CloseDefReader(reader, file);
	return !failed && count < limit;
}

static void read_location(struct reading *reading, struct facts_location *location,
			  const OTF2_EvtReaderCallbacks *callbacks)
{
	g_autoptr(GPtrArray) stack = g_ptr_array_new();
	g_autoptr(GHashTable) operations =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct walk walk = { reading, location, .stack = stack, .operations = operations };
	OTF2_Reader *reader = reading->reader;
	OTF2_EvtReader *file = OTF2_Reader_GetEvtReader(reader, location->id);
	uint64_t limit = record_limit(&walk, "evt"), count = 0;

	reading_require(reading, read_local_definitions(&walk),
			"a location's definitions cannot be read");

	bool readable = file && !OTF2_Reader_RegisterEvtCallbacks(reader, file, callbacks, &walk) &&
			!OTF2_Reader_ReadLocalEvents(reader, file, limit, &count);
	if (file)
		OTF2_Reader_CloseEvtReader(reader, file);
	reading_require(reading, readable && count < limit, "a location's events cannot be read");
	reading_require(reading, count == location->events, "a location's event count is wrong");
	reading_require(reading, !stack->len, "a region is never left");
	reading_require(reading, !walk.open_collectives, "a collective lacks its begin or end");
	reading_require(reading, !g_hash_table_size(operations), "an I/O operation never ends");
	reading->facts->events += count;
}

void reading_events(struct reading *reading)
{
	GPtrArray *locations = reading->facts->locations;
	OTF2_EvtReaderCallbacks *callbacks = new_callbacks();

	for (unsigned i = 0; i < locations->len; i++)
		OTF2_Reader_SelectLocation(reading->reader,
					   ((struct facts_location *)locations->pdata[i])->id);
	OTF2_Reader_OpenDefFiles(reading->reader);
	OTF2_Reader_OpenEvtFiles(reading->reader);
	for (unsigned i = 0; i < locations->len; i++)
		read_location(reading, locations->pdata[i], callbacks);
	OTF2_EvtReaderCallbacks_Delete(callbacks);
	reading_require(reading,
			facts_records(reading->facts, "ProgramBegin") ==
				facts_records(reading->facts, "ProgramEnd"),
			"a program lacks its begin or end");
}
