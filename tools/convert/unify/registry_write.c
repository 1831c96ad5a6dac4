#include "tools/convert/unify/registry_write.h"

static const struct definition *row_at(const struct registry *registry, enum definition_kind kind,
				       guint id)
{
	const GPtrArray *rows = registry->definitions.rows[kind];

	return id < rows->len ? rows->pdata[id] : NULL;
}

static bool uses_paradigm(const struct registry *registry, OTF2_Paradigm paradigm)
{
	const struct definition *row;

	for (guint id = 0; (row = row_at(registry, DEFINED_REGIONS, id)); id++)
		if (((const struct region_row *)row->words)->paradigm == paradigm)
			return true;
	for (guint id = 0; (row = row_at(registry, DEFINED_GROUPS, id)); id++)
		if (((const struct group_row *)row->words)->paradigm == paradigm)
			return true;
	return false;
}

void registry_write_paradigms(struct registry *registry, OTF2_GlobalDefWriter *writer)
{
	static const struct {
		OTF2_Paradigm id;
		const char *name;
		OTF2_ParadigmClass class;
		const char *templates[2]; /* For the names of communicators and of windows. */
	} known[] = {
		{ OTF2_PARADIGM_MPI,
		  "MPI",
		  OTF2_PARADIGM_CLASS_PROCESS,
		  { "Comm ${id}", "Win ${id}" } },
		{ OTF2_PARADIGM_PTHREAD, "Pthread", OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT },
		{ OTF2_PARADIGM_OPENMP,
		  "OpenMP",
		  OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN,
		  { "Thread team ${id}" } },
		{ OTF2_PARADIGM_OPENCL, "OpenCL", OTF2_PARADIGM_CLASS_ACCELERATOR },
		{ OTF2_PARADIGM_CUDA, "CUDA", OTF2_PARADIGM_CLASS_ACCELERATOR },
	};
	static const OTF2_ParadigmProperty properties[] = {
		OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
		OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		if (!uses_paradigm(registry, known[i].id))
			continue;
		OTF2_GlobalDefWriter_WriteParadigm(writer, known[i].id,
						   archive_string(registry->archive, known[i].name),
						   known[i].class);
		for (size_t j = 0; j < G_N_ELEMENTS(properties) && known[i].templates[j]; j++) {
			OTF2_AttributeValue value = { .stringRef = archive_string(
							      registry->archive,
							      known[i].templates[j]) };

			OTF2_GlobalDefWriter_WriteParadigmProperty(
				writer, known[i].id, properties[j], OTF2_TYPE_STRING, value);
		}
	}
}

static void write_io_paradigms(struct archive *archive, OTF2_GlobalDefWriter *writer)
{
	static const struct {
		const char *identification, *name;
		OTF2_IoParadigmClass class;
		OTF2_IoParadigmFlag flags;
	} paradigms[] = {
		[IO_PARADIGM_POSIX] = { "POSIX", "POSIX I/O", OTF2_IO_PARADIGM_CLASS_SERIAL,
					OTF2_IO_PARADIGM_FLAG_OS },
		[IO_PARADIGM_ISOC] = { "ISOC", "ISO C I/O", OTF2_IO_PARADIGM_CLASS_SERIAL },
		[IO_PARADIGM_MPI] = { "MPI-IO", "MPI I/O", OTF2_IO_PARADIGM_CLASS_PARALLEL },
		[IO_PARADIGM_HDF5] = { "HDF5", "HDF5", OTF2_IO_PARADIGM_CLASS_PARALLEL },
	};

	for (unsigned id = 0; id < G_N_ELEMENTS(paradigms); id++)
		OTF2_GlobalDefWriter_WriteIoParadigm(
			writer, id, archive_string(archive, paradigms[id].identification),
			archive_string(archive, paradigms[id].name), paradigms[id].class,
			paradigms[id].flags, 0, NULL, NULL, NULL);
}

/* ---- Groups. OTF2 lists a paradigm's locations once, and its other groups hold places in that
 * list. In rising order, a rank's place is its rank. */

static uint32_t member_count(const struct definition *row)
{
	return (row->size - sizeof(struct group_row)) / sizeof(uint64_t);
}

static int compare_locations(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static GArray *list_locations(const struct registry *registry, OTF2_Paradigm paradigm)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	const struct definition *row;

	for (guint id = 0; (row = row_at(registry, DEFINED_GROUPS, id)); id++) {
		const struct group_row *group = (const void *)row->words;

		for (uint32_t i = 0; group->paradigm == paradigm && i < member_count(row); i++)
			if (g_hash_table_add(listed, GSIZE_TO_POINTER(group->members[i])))
				g_array_append_val(locations, group->members[i]);
	}
	g_array_sort(locations, compare_locations);
	return locations;
}

static void write_group(OTF2_GlobalDefWriter *writer, const struct definition *row, GArray *list)
{
	const struct group_row *group = (const void *)row->words;
	bool is_list = group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
	g_autofree uint64_t *places = g_new(uint64_t, member_count(row));

	for (guint i = 0; i < member_count(row); i++) {
		const uint64_t *found = bsearch(&group->members[i], list->data, list->len,
						sizeof *found, compare_locations);

		places[i] = found ? found - (const uint64_t *)list->data : 0;
	}
	OTF2_GlobalDefWriter_WriteGroup(writer, row->id, 0, group->type, group->paradigm,
					OTF2_GROUP_FLAG_NONE,
					is_list ? list->len : member_count(row),
					is_list ? (const uint64_t *)list->data : places);
}

static void write_groups(const struct registry *registry, OTF2_GlobalDefWriter *writer)
{
	g_autoptr(GHashTable) lists =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	const struct definition *row;

	for (guint id = 0; (row = row_at(registry, DEFINED_GROUPS, id)); id++) {
		const struct group_row *group = (const void *)row->words;
		void *paradigm = GUINT_TO_POINTER(group->paradigm);

		if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
			g_hash_table_insert(lists, paradigm,
					    list_locations(registry, group->paradigm));
		write_group(writer, row, g_hash_table_lookup(lists, paradigm));
	}
}

/* ---- The other kinds */

typedef void row_writer(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words);

static void write_region(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct region_row *row = words;

	OTF2_GlobalDefWriter_WriteRegion(writer, id, row->name, row->canonical_name,
					 row->description, row->role, row->paradigm,
					 OTF2_REGION_FLAG_NONE, row->file, row->line, 0);
}

static void write_attribute(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct typed_name_row *row = words;

	OTF2_GlobalDefWriter_WriteAttribute(writer, id, row->name, 0, row->type);
}

static void write_parameter(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct typed_name_row *row = words;

	OTF2_GlobalDefWriter_WriteParameter(writer, id, row->name, row->type);
}

static void write_comm(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct comm_row *row = words;

	if (row->other_group == OTF2_UNDEFINED_GROUP)
		OTF2_GlobalDefWriter_WriteComm(writer, id, row->name, row->group, row->parent,
					       row->flags);
	else
		OTF2_GlobalDefWriter_WriteInterComm(writer, id, row->name, row->group,
						    row->other_group, row->parent, row->flags);
}

static void write_metric_member(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct metric_member_row *row = words;

	OTF2_GlobalDefWriter_WriteMetricMember(writer, id, row->name, row->description,
					       OTF2_METRIC_TYPE_USER, row->mode, row->value_type,
					       OTF2_BASE_DECIMAL, row->exponent, row->unit);
}

static void write_metric(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct metric_row *row = words;

	OTF2_GlobalDefWriter_WriteMetricClass(writer, id, row->count, row->members, row->occurrence,
					      OTF2_RECORDER_KIND_CPU);
}

static void write_file(OTF2_GlobalDefWriter *writer, uint32_t id, const void *name)
{
	OTF2_GlobalDefWriter_WriteIoRegularFile(writer, id, *(const uint32_t *)name,
						OTF2_UNDEFINED_SYSTEM_TREE_NODE);
}

static void write_handle(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct handle_row *row = words;

	OTF2_GlobalDefWriter_WriteIoHandle(writer, id, row->name, row->file, row->paradigm,
					   row->flags, row->comm, row->parent);
	if (row->flags & OTF2_IO_HANDLE_FLAG_PRE_CREATED)
		OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(writer, id, row->access_mode,
								  row->status_flags);
}

static void write_context(OTF2_GlobalDefWriter *writer, uint32_t id, const void *words)
{
	const struct context_row *row = words;

	OTF2_GlobalDefWriter_WriteCallingContext(writer, id, row->region,
						 OTF2_UNDEFINED_SOURCE_CODE_LOCATION, row->parent);
}

void registry_write(struct registry *registry, OTF2_GlobalDefWriter *writer)
{
	static row_writer *const writers[DEFINITION_KINDS] = {
		[DEFINED_REGIONS] = write_region,
		[DEFINED_ATTRIBUTES] = write_attribute,
		[DEFINED_PARAMETERS] = write_parameter,
		[DEFINED_COMMS] = write_comm,
		[DEFINED_METRIC_MEMBERS] = write_metric_member,
		[DEFINED_METRICS] = write_metric,
		[DEFINED_FILES] = write_file,
		[DEFINED_HANDLES] = write_handle,
		[DEFINED_CONTEXTS] = write_context,
	};
	const struct definition *row;

	write_io_paradigms(registry->archive, writer);
	write_groups(registry, writer);
	for (int kind = 0; kind < DEFINITION_KINDS; kind++)
		for (guint id = 0; writers[kind] && (row = row_at(registry, kind, id)); id++)
			writers[kind](writer, id, row->words);
}
