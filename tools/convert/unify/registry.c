#include "tools/convert/unify/registry.h"

#include "tools/base/files.h"

#include <string.h>

struct registry *registry_new(struct archive *archive)
{
	struct registry *registry = g_new0(struct registry, 1);

	registry->archive = archive;
	registry->strings = g_ptr_array_ref(archive_strings(archive));
	g_mutex_init(&registry->lock);
	definitions_init(&registry->definitions);
	return registry;
}

void registry_free(struct registry *registry)
{
	definitions_clear(&registry->definitions);
	g_ptr_array_unref(registry->strings);
	g_mutex_clear(&registry->lock);
	g_free(registry);
}

static uint32_t add(struct registry *registry, enum definition_kind kind, const void *row,
		    size_t size, const void *user)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);

	return definitions_add(&registry->definitions, kind, row, size, user);
}

OTF2_StringRef registry_string(struct registry *registry, const char *text, const void *user)
{
	OTF2_StringRef string = archive_string(registry->archive, text);

	add(registry, DEFINED_EVENT_STRINGS, &string, sizeof string, user);
	return string;
}

OTF2_RegionRef registry_region(struct registry *registry, struct region_description description)
{
	struct archive *archive = registry->archive;
	struct region_row row = { .line = description.line,
				  .role = description.role,
				  .paradigm = description.paradigm };

	row.name = archive_string(archive, description.name);
	row.canonical_name =
		archive_string(archive, description.canonical_name ?: description.name);
	row.description = archive_string(archive, description.description);
	row.file = description.file ? archive_string(archive, description.file)
				    : OTF2_UNDEFINED_STRING;
	return add(registry, DEFINED_REGIONS, &row, sizeof row, NULL);
}

const char *registry_text(const struct registry *registry, OTF2_StringRef string)
{
	return registry->strings->pdata[string];
}

const char *registry_region_name(const struct registry *registry, OTF2_RegionRef region)
{
	const struct definition *row = registry->definitions.rows[DEFINED_REGIONS]->pdata[region];

	return registry_text(registry, ((const struct region_row *)row->words)->name);
}

OTF2_AttributeRef registry_attribute(struct registry *registry, const char *name, OTF2_Type type)
{
	struct typed_name_row row = { archive_string(registry->archive, name), type };

	return add(registry, DEFINED_ATTRIBUTES, &row, sizeof row, NULL);
}

OTF2_ParameterRef registry_parameter(struct registry *registry, const char *name,
				     OTF2_ParameterType type)
{
	struct typed_name_row row = { archive_string(registry->archive, name), type };

	return add(registry, DEFINED_PARAMETERS, &row, sizeof row, NULL);
}

static OTF2_MetricMemberRef add_member(struct registry *registry,
				       const struct metric_description *description)
{
	struct metric_member_row row = { .mode = description->mode,
					 .value_type = description->value_type,
					 .exponent = description->exponent };

	row.name = archive_string(registry->archive, description->name);
	row.description = archive_string(registry->archive, description->description);
	row.unit = archive_string(registry->archive, description->unit);
	return add(registry, DEFINED_METRIC_MEMBERS, &row, sizeof row, NULL);
}

OTF2_MetricRef registry_metric_class(struct registry *registry,
				     const struct metric_description *members, uint8_t count,
				     OTF2_MetricOccurrence occurrence)
{
	size_t size = sizeof(struct metric_row) + count * sizeof(OTF2_MetricMemberRef);
	g_autofree struct metric_row *row = g_malloc(size);

	*row = (struct metric_row){ occurrence, count };
	for (uint8_t i = 0; i < count; i++)
		row->members[i] = add_member(registry, &members[i]);
	return add(registry, DEFINED_METRICS, row, size, NULL);
}

OTF2_MetricRef registry_metric(struct registry *registry, struct metric_description metric)
{
	return registry_metric_class(registry, &metric, 1, OTF2_METRIC_ASYNCHRONOUS);
}

static OTF2_GroupRef add_group(struct registry *registry, struct group_row head,
			       const uint64_t *members, uint32_t count, const void *user)
{
	size_t size = sizeof head + count * sizeof *members;
	g_autofree struct group_row *row = g_malloc(size);

	*row = head;
	if (count)
		memcpy(row->members, members, count * sizeof *members);
	return add(registry, DEFINED_GROUPS, row, size, user);
}

OTF2_GroupRef registry_group(struct registry *registry, OTF2_GroupType type, OTF2_Paradigm paradigm,
			     const uint64_t *locations, uint32_t count, const void *user)
{
	/* The list of all of the paradigm's locations comes first, and is filled when it is
	 * written. */
	add_group(registry, (struct group_row){ OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm }, NULL, 0,
		  NULL);
	return add_group(registry, (struct group_row){ type, paradigm }, locations, count, user);
}

OTF2_CommRef registry_comm(struct registry *registry, const char *name, struct comm_row row,
			   const void *user)
{
	row.name = archive_string(registry->archive, name);
	return add(registry, DEFINED_COMMS, &row, sizeof row, user);
}

OTF2_CommRef registry_thread_comm(struct registry *registry, OTF2_Paradigm paradigm,
				  const GArray *locations, const void *user)
{
	OTF2_GroupRef group =
		registry_group(registry, OTF2_GROUP_TYPE_COMM_GROUP, paradigm,
			       (const uint64_t *)locations->data, locations->len, user);

	return registry_comm(registry, "",
			     (struct comm_row){ .group = group,
						.other_group = OTF2_UNDEFINED_GROUP,
						.parent = OTF2_UNDEFINED_COMM },
			     user);
}

OTF2_IoFileRef registry_file(struct registry *registry, const char *path, const void *user)
{
	g_autofree char *plain =
		g_path_is_absolute(path) ? path_canonical(path, NULL) : g_strdup(path);
	OTF2_StringRef name = archive_string(registry->archive, plain);

	return add(registry, DEFINED_FILES, &name, sizeof name, user);
}

OTF2_IoHandleRef registry_handle(struct registry *registry, const char *name, struct handle_row row,
				 const void *user)
{
	row.name = archive_string(registry->archive, name);
	return add(registry, DEFINED_HANDLES, &row, sizeof row, user);
}

OTF2_CallingContextRef registry_context(struct registry *registry, struct context_row row)
{
	return add(registry, DEFINED_CONTEXTS, &row, sizeof row, NULL);
}
