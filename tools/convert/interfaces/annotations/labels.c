#include "tools/convert/interfaces/annotations/labels.h"

#include "tools/otf2/vocabulary.h"

struct labels {
	const struct track *track;
	GHashTable *by_id, *names, *all;
};

struct texts {
	const char *name, *category;
};

static struct texts texts_at(const struct record *record, size_t offset)
{
	const char *name = record_text(record, offset);

	return (struct texts){ name, record_text(record, offset + strlen(name) + 1) };
}

void labels_define(struct process *process, const struct record *record)
{
	const struct label_definition *definition = record_as(record, struct label_definition);
	void **defined = &process->state[TRANSLATOR_annotations];

	if (!definition)
		return;
	if (!*defined)
		*defined = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);

	struct texts texts = texts_at(record, sizeof *definition);
	g_hash_table_insert(
		*defined, GUINT_TO_POINTER(definition->id),
		g_strdupv((char *[]){ (char *)texts.name, (char *)texts.category, NULL }));
}

void labels_forget(struct process *process)
{
	if (process->state[TRANSLATOR_annotations])
		g_hash_table_unref(process->state[TRANSLATOR_annotations]);
}

static guint hash_label(const void *key)
{
	const struct label *label = key;

	return g_direct_hash(label->name) ^ g_str_hash(label->category);
}

static gboolean same_label(const void *left, const void *right)
{
	const struct label *a = left, *b = right;

	return a->name == b->name && g_str_equal(a->category, b->category);
}

static void free_label(void *label)
{
	g_free(((struct label *)label)->category);
	g_free(label);
}

struct labels *labels_new(const struct track *track)
{
	struct labels *labels = g_new(struct labels, 1);

	labels->track = track;
	labels->by_id = g_hash_table_new(NULL, NULL);
	labels->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	labels->all = g_hash_table_new_full(hash_label, same_label, free_label, NULL);
	return labels;
}

void labels_free(struct labels *labels)
{
	g_hash_table_unref(labels->by_id);
	g_hash_table_unref(labels->all);
	g_hash_table_unref(labels->names);
	g_free(labels);
}

static struct label *label_of_texts(struct labels *labels, struct texts texts)
{
	const char *text = *texts.name ? texts.name : "(unnamed)";
	struct label_name *name = g_hash_table_lookup(labels->names, text);

	if (!name) {
		name = g_new(struct label_name, 1);
		*name = (struct label_name){ g_strdup(text), OTF2_UNDEFINED_METRIC };
		g_hash_table_insert(labels->names, name->text, name);
	}

	struct label wanted = { name, (char *)texts.category, OTF2_UNDEFINED_REGION,
				OTF2_UNDEFINED_REGION };
	struct label *label = g_hash_table_lookup(labels->all, &wanted);
	if (!label) {
		wanted.category = g_strdup(texts.category);
		g_hash_table_add(labels->all, label = g_memdup(&wanted, sizeof wanted));
	}
	return label;
}

static struct label *label_of_id(struct labels *labels, uint32_t id)
{
	struct label *label = g_hash_table_lookup(labels->by_id, GUINT_TO_POINTER(id));
	GHashTable *defined = labels->track->process->state[TRANSLATOR_annotations];

	if (label || !defined)
		return label;

	char **texts = g_hash_table_lookup(defined, GUINT_TO_POINTER(id));
	if (!texts)
		return NULL;
	label = label_of_texts(labels, (struct texts){ texts[0], texts[1] });
	g_hash_table_insert(labels->by_id, GUINT_TO_POINTER(id), label);
	return label;
}

struct label *labels_find(struct labels *labels, const struct record *record)
{
	if (!(record->kind & KIND_LONG))
		return label_of_id(labels, record->argument);

	const struct annotation *annotation = record_as(record, struct annotation);
	if (!annotation)
		return NULL;
	if (annotation->label)
		return label_of_id(labels, annotation->label);
	return label_of_texts(labels, texts_at(record, sizeof *annotation));
}

static OTF2_RegionRef define_region(const struct label *label, struct registry *registry,
				    OTF2_RegionRole role)
{
	return registry_region(registry,
			       (struct region_description){ .name = label->name->text,
							    .description = label->category,
							    .role = role,
							    .paradigm = OTF2_PARADIGM_USER });
}

OTF2_RegionRef label_region(struct label *label, struct registry *registry)
{
	if (label->region == OTF2_UNDEFINED_REGION)
		label->region = define_region(label, registry, OTF2_REGION_ROLE_CODE);
	return label->region;
}

OTF2_RegionRef label_instant(struct label *label, struct registry *registry)
{
	if (label->instant == OTF2_UNDEFINED_REGION)
		label->instant = define_region(label, registry, OTF2_REGION_ROLE_ARTIFICIAL);
	return label->instant;
}

OTF2_MetricRef label_metric(struct label *label, struct registry *registry)
{
	struct label_name *name = label->name;

	if (name->metric == OTF2_UNDEFINED_METRIC)
		name->metric = registry_metric(
			registry, (struct metric_description){ .name = name->text,
							       .description = METRIC_ANNOTATED,
							       .mode = OTF2_METRIC_ABSOLUTE_NEXT,
							       .value_type = OTF2_TYPE_DOUBLE });
	return name->metric;
}
