#include "tools/convert/unify/registry.h"

#include <string.h>

/* Definitions of one kind, each as the bytes of its struct. */
struct series {
	GPtrArray *entries; /* GBytes, by id. */
	GHashTable *ids;
};

/* All members are 32 bits wide, so that no padding takes part in comparisons. */
struct region {
	uint32_t name, canonical_name, description, file, line, role, paradigm;
};

struct typed_name {
	uint32_t name, type;
};

struct metric {
	uint32_t name, description, unit, mode, value_type;
	int32_t exponent;
};

struct metric_class {
	uint32_t occurrence, count;
	OTF2_MetricMemberRef members[];
};

struct group {
	uint32_t type, paradigm;
	uint64_t members[];
};

struct comm {
	uint32_t id, name, group, other_group, parent, flags;
};

enum {
	REGIONS,
	ATTRIBUTES,
	PARAMETERS,
	GROUPS,
	COMMS,
	METRICS,
	METRIC_CLASSES,
	SERIES_COUNT
};

struct registry {
	struct archive *archive;
	GMutex lock;
	struct series series[SERIES_COUNT];
	GPtrArray *region_names;
	GHashTable *sites;
	bool paradigms[UINT8_MAX + 1];
};

struct registry *registry_new(struct archive *archive)
{
	struct registry *registry = g_new0(struct registry, 1);

	registry->archive = archive;
	g_mutex_init(&registry->lock);
	for (int i = 0; i < SERIES_COUNT; i++)
		registry->series[i] = (struct series){
			g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
			g_hash_table_new(g_bytes_hash, g_bytes_equal),
		};
	registry->region_names = g_ptr_array_new_with_free_func(g_free);
	registry->sites = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return registry;
}

void registry_free(struct registry *registry)
{
	for (int i = 0; i < SERIES_COUNT; i++) {
		g_hash_table_unref(registry->series[i].ids);
		g_ptr_array_unref(registry->series[i].entries);
	}
	g_ptr_array_unref(registry->region_names);
	g_hash_table_unref(registry->sites);
	g_mutex_clear(&registry->lock);
	g_free(registry);
}

/* Under the lock. */
static uint32_t intern(struct series *series, const void *entry, size_t size)
{
	g_autoptr(GBytes) bytes = g_bytes_new(entry, size);
	void *id;

	if (g_hash_table_lookup_extended(series->ids, bytes, NULL, &id))
		return GPOINTER_TO_UINT(id);
	g_hash_table_insert(series->ids, bytes, GUINT_TO_POINTER(series->entries->len));
	g_ptr_array_add(series->entries, g_steal_pointer(&bytes));
	return series->entries->len - 1;
}

OTF2_RegionRef registry_region(struct registry *registry, struct region_description description)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
	struct region region = { .line = description.line,
				 .role = description.role,
				 .paradigm = description.paradigm };

	region.name = archive_string(registry->archive, description.name);
	region.canonical_name =
		archive_string(registry->archive, description.canonical_name ?: description.name);
	region.description = archive_string(registry->archive, description.description);
	region.file = description.file ? archive_string(registry->archive, description.file)
				       : OTF2_UNDEFINED_STRING;

	OTF2_RegionRef id = intern(&registry->series[REGIONS], &region, sizeof region);
	if (id == registry->region_names->len)
		g_ptr_array_add(registry->region_names, g_strdup(description.name));
	registry->paradigms[description.paradigm] = true;
	return id;
}

const char *registry_region_name(struct registry *registry, OTF2_RegionRef region)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);

	return registry->region_names->pdata[region];
}

OTF2_StringRef registry_site(struct registry *registry, const char *text)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
	OTF2_StringRef site = archive_string(registry->archive, text);

	if (!g_hash_table_contains(registry->sites, GUINT_TO_POINTER(site)))
		g_hash_table_insert(registry->sites, GUINT_TO_POINTER(site), g_strdup(text));
	return site;
}

const char *registry_site_text(struct registry *registry, OTF2_StringRef site)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);

	return g_hash_table_lookup(registry->sites, GUINT_TO_POINTER(site));
}

static uint32_t intern_typed(struct registry *registry, int series, const char *name, uint32_t type)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
	struct typed_name entry = { archive_string(registry->archive, name), type };

	return intern(&registry->series[series], &entry, sizeof entry);
}

OTF2_AttributeRef registry_attribute(struct registry *registry, const char *name, OTF2_Type type)
{
	return intern_typed(registry, ATTRIBUTES, name, type);
}

OTF2_ParameterRef registry_parameter(struct registry *registry, const char *name,
				     OTF2_ParameterType type)
{
	return intern_typed(registry, PARAMETERS, name, type);
}

/* Under the lock. */
static OTF2_MetricMemberRef intern_member(struct registry *registry,
					  const struct metric_description *description)
{
	struct metric metric = { .mode = description->mode,
				 .value_type = description->value_type,
				 .exponent = description->exponent };

	metric.name = archive_string(registry->archive, description->name);
	metric.description = archive_string(registry->archive, description->description);
	metric.unit = archive_string(registry->archive, description->unit);
	return intern(&registry->series[METRICS], &metric, sizeof metric);
}

OTF2_MetricRef registry_metric_class(struct registry *registry,
				     const struct metric_description *members, uint8_t count,
				     OTF2_MetricOccurrence occurrence)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
	size_t size = sizeof(struct metric_class) + count * sizeof(OTF2_MetricMemberRef);
	g_autofree struct metric_class *class = g_malloc(size);

	*class = (struct metric_class){ occurrence, count };
	for (uint8_t i = 0; i < count; i++)
		class->members[i] = intern_member(registry, &members[i]);
	return intern(&registry->series[METRIC_CLASSES], class, size);
}

OTF2_MetricRef registry_metric(struct registry *registry, struct metric_description metric)
{
	return registry_metric_class(registry, &metric, 1, OTF2_METRIC_ASYNCHRONOUS);
}

OTF2_GroupRef registry_group(struct registry *registry, OTF2_GroupType type, OTF2_Paradigm paradigm,
			     const uint64_t *members, uint32_t count)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
	size_t size = sizeof(struct group) + count * sizeof *members;
	g_autofree struct group *group = g_malloc(size);

	*group = (struct group){ type, paradigm };
	if (count)
		memcpy(group->members, members, count * sizeof *members);
	registry->paradigms[paradigm] = true;
	return intern(&registry->series[GROUPS], group, size);
}

OTF2_CommRef registry_inter_comm(struct registry *registry, const char *name, OTF2_GroupRef group_a,
				 OTF2_GroupRef group_b, OTF2_CommRef common, OTF2_CommFlag flags)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
	struct comm comm = { registry->series[COMMS].entries->len,
			     archive_string(registry->archive, name),
			     group_a,
			     group_b,
			     common,
			     flags };

	return intern(&registry->series[COMMS], &comm, sizeof comm);
}

OTF2_CommRef registry_comm(struct registry *registry, const char *name, OTF2_GroupRef group,
			   OTF2_CommRef parent, OTF2_CommFlag flags)
{
	return registry_inter_comm(registry, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

uint64_t registry_fingerprint(const struct registry *registry)
{
	uint64_t hash = archive_strings_hash(registry->archive);

	for (int series = 0; series < SERIES_COUNT; series++) {
		const GPtrArray *entries = registry->series[series].entries;

		for (guint id = 0; id < entries->len; id++)
			hash = hash * 1000003 + g_bytes_hash(entries->pdata[id]);
	}
	return hash;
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
	};
	static const OTF2_ParadigmProperty properties[] = {
		OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
		OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		if (!registry->paradigms[known[i].id])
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

static void write_metric(OTF2_GlobalDefWriter *writer, uint32_t id, const struct metric *metric)
{
	OTF2_GlobalDefWriter_WriteMetricMember(
		writer, id, metric->name, metric->description, OTF2_METRIC_TYPE_USER, metric->mode,
		metric->value_type, OTF2_BASE_DECIMAL, metric->exponent, metric->unit);
}

static void write_metric_class(OTF2_GlobalDefWriter *writer, uint32_t id,
			       const struct metric_class *class)
{
	OTF2_GlobalDefWriter_WriteMetricClass(writer, id, class->count, class->members,
					      class->occurrence, OTF2_RECORDER_KIND_CPU);
}

static void write_entry(OTF2_GlobalDefWriter *writer, int series, uint32_t id, GBytes *bytes)
{
	size_t size;
	const void *entry = g_bytes_get_data(bytes, &size);
	const struct region *region = entry;
	const struct typed_name *typed = entry;
	const struct group *group = entry;
	const struct comm *comm = entry;

	if (series == REGIONS)
		OTF2_GlobalDefWriter_WriteRegion(writer, id, region->name, region->canonical_name,
						 region->description, region->role,
						 region->paradigm, OTF2_REGION_FLAG_NONE,
						 region->file, region->line, 0);
	else if (series == ATTRIBUTES)
		OTF2_GlobalDefWriter_WriteAttribute(writer, id, typed->name, 0, typed->type);
	else if (series == PARAMETERS)
		OTF2_GlobalDefWriter_WriteParameter(writer, id, typed->name, typed->type);
	else if (series == METRICS)
		write_metric(writer, id, entry);
	else if (series == METRIC_CLASSES)
		write_metric_class(writer, id, entry);
	else if (series == GROUPS)
		OTF2_GlobalDefWriter_WriteGroup(
			writer, id, 0, group->type, group->paradigm, OTF2_GROUP_FLAG_NONE,
			(uint32_t)((size - sizeof *group) / sizeof *group->members),
			group->members);
	else if (comm->other_group == OTF2_UNDEFINED_GROUP)
		OTF2_GlobalDefWriter_WriteComm(writer, id, comm->name, comm->group, comm->parent,
					       comm->flags);
	else
		OTF2_GlobalDefWriter_WriteInterComm(writer, id, comm->name, comm->group,
						    comm->other_group, comm->parent, comm->flags);
}

void registry_write(struct registry *registry, OTF2_GlobalDefWriter *writer)
{
	for (int series = 0; series < SERIES_COUNT; series++) {
		const GPtrArray *entries = registry->series[series].entries;

		for (guint id = 0; id < entries->len; id++)
			write_entry(writer, series, id, entries->pdata[id]);
	}
}
