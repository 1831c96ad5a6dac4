/* Each dataset of a process becomes an I/O handle that has the dataset's name, on its file. */
#include "tools/convert/core/translator.h"

#include "shim/format/hdf5.h"
#include "tools/otf2/vocabulary.h"

struct hdf5_state {
	struct conversion *conversion;
	GPtrArray *datasets;
	OTF2_AttributeRef inferred_attribute;
};

/* A process's state is a table of these, by `id`. */
struct dataset {
	struct process *process;
	uint32_t id;
	OTF2_IoFileRef file;
	OTF2_IoHandleRef handle;
	char name[];
};

/* The fields of a struct unfinished. */
enum {
	HANDLE,
	OPERATION,
	BYTES
};

static void *start(struct conversion *conversion)
{
	struct hdf5_state state = { conversion, g_ptr_array_new_with_free_func(g_free) };

	return g_memdup(&state, sizeof state);
}

static void define(void *state, struct process *process, const struct record *record)
{
	const struct hdf5_dataset_definition *stored =
		record_as(record, struct hdf5_dataset_definition);

	if ((record->kind != DEFINE_HDF5_DATASET && record->kind != DEFINE_HDF5_DATASET_ANEW) ||
	    !stored)
		return;

	const char *path = record_text(record, sizeof *stored);
	const char *name = record_text(record, sizeof *stored + strlen(path) + 1);
	struct dataset *dataset = g_malloc(sizeof *dataset + strlen(name) + 1);

	*dataset = (struct dataset){ process, stored->id,
				     registry_file(process->conversion->registry, path, process) };
	g_stpcpy(dataset->name, name);
	g_ptr_array_add(((struct hdf5_state *)state)->datasets, dataset);
	if (!process->state[TRANSLATOR_hdf5])
		process->state[TRANSLATOR_hdf5] = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(process->state[TRANSLATOR_hdf5], GUINT_TO_POINTER(dataset->id),
			    dataset);
}

static bool only_adds(unsigned kind)
{
	return kind == DEFINE_HDF5_DATASET;
}

static void prepare(void *state)
{
	struct hdf5_state *hdf5 = state;
	struct registry *registry = hdf5->conversion->registry;

	hdf5->inferred_attribute =
		registry_attribute(registry, ATTRIBUTE_INFERRED, OTF2_TYPE_UINT8);
	for (guint i = 0; i < hdf5->datasets->len; i++) {
		struct dataset *dataset = hdf5->datasets->pdata[i];
		struct handle_row row = {
			.file = dataset->file,
			.comm = OTF2_UNDEFINED_COMM,
			.parent = OTF2_UNDEFINED_IO_HANDLE,
			.paradigm = IO_PARADIGM_HDF5,
			.flags = OTF2_IO_HANDLE_FLAG_PRE_CREATED,
			.access_mode = OTF2_IO_ACCESS_MODE_READ_WRITE,
			.key = { dataset->process->group, dataset->id },
		};

		if (g_hash_table_lookup(dataset->process->state[TRANSLATOR_hdf5],
					GUINT_TO_POINTER(dataset->id)) == dataset)
			dataset->handle =
				registry_handle(registry, dataset->name, row, dataset->process);
	}
}

static void cut_off(struct track *track, const struct unfinished *begun)
{
	const struct hdf5_state *hdf5 = track->process->conversion->state[TRANSLATOR_hdf5];

	OTF2_AttributeList_AddUint8(track->attributes, hdf5->inferred_attribute, INFERRED_CUT_OFF);
	OTF2_EvtWriter_IoOperationComplete(track->writer, track->attributes, track->now,
					   begun->data[HANDLE], OTF2_UNDEFINED_UINT64,
					   begun->data[OPERATION]);
}

static void begin(struct track *track, const struct hdf5_transfer *transfer)
{
	GHashTable *datasets = track->process->state[TRANSLATOR_hdf5];
	const struct dataset *dataset =
		datasets ? g_hash_table_lookup(datasets, GUINT_TO_POINTER(transfer->dataset))
			 : NULL;
	/* It differs among a handle's open operations, in any thread. */
	uint64_t id = (uint64_t)track->stream << 32 | track_depth(track);

	if (dataset &&
	    track_expect(track,
			 (struct unfinished){ cut_off, { dataset->handle, id, transfer->bytes } }))
		OTF2_EvtWriter_IoOperationBegin(track->writer, NULL, track->now, dataset->handle,
						transfer->writes ? OTF2_IO_OPERATION_MODE_WRITE
								 : OTF2_IO_OPERATION_MODE_READ,
						OTF2_IO_OPERATION_FLAG_NONE, transfer->bytes, id);
}

static void end(struct track *track, bool succeeded)
{
	const struct unfinished *begun = track_take_expected(track, cut_off);

	if (begun)
		OTF2_EvtWriter_IoOperationComplete(
			track->writer, NULL, track->now, begun->data[HANDLE],
			succeeded ? begun->data[BYTES] : OTF2_UNDEFINED_UINT64,
			begun->data[OPERATION]);
}

static void event(void *state, struct track *track, const struct record *record)
{
	if (record->kind == EVENT_HDF5_BEGIN && record_as(record, struct hdf5_transfer))
		begin(track, record->payload);
	else if (record->kind == EVENT_HDF5_END)
		end(track, record->argument);
}

static void finish(void *state)
{
	struct hdf5_state *hdf5 = state;

	for (guint i = 0; i < hdf5->datasets->len; i++) {
		const struct dataset *dataset = hdf5->datasets->pdata[i];

		g_clear_pointer(&dataset->process->state[TRANSLATOR_hdf5], g_hash_table_unref);
	}
	g_ptr_array_unref(hdf5->datasets);
	g_free(hdf5);
}

const struct translator hdf5_translator = {
	.start = start,
	.define = define,
	.only_adds = only_adds,
	.prepare = prepare,
	.event = event,
	.finish = finish,
};
