#include "tools/analyse/io/datasets.h"

static guint hash_dataset(const void *key)
{
	const struct dataset *dataset = key;

	return g_str_hash(dataset->path) * 31 + g_str_hash(dataset->name);
}

static gboolean same_dataset(const void *left, const void *right)
{
	const struct dataset *a = left, *b = right;

	return g_str_equal(a->path, b->path) && g_str_equal(a->name, b->name);
}

void datasets_init(struct datasets *datasets)
{
	*datasets = (struct datasets){ g_ptr_array_new_with_free_func(g_free),
				       g_hash_table_new(hash_dataset, same_dataset) };
}

void datasets_clear(struct datasets *datasets)
{
	g_hash_table_unref(datasets->set);
	g_ptr_array_unref(datasets->all);
}

static struct dataset *dataset_named(struct datasets *datasets, const char *path, const char *name)
{
	struct dataset wanted = { path, name },
		       *dataset = g_hash_table_lookup(datasets->set, &wanted);

	if (!dataset) {
		g_ptr_array_add(datasets->all, dataset = g_memdup(&wanted, sizeof wanted));
		g_hash_table_add(datasets->set, dataset);
	}
	return dataset;
}

void datasets_add(struct datasets *datasets, const struct io_operation *transfer,
		  const struct process *process)
{
	struct dataset *dataset =
		dataset_named(datasets, transfer->handle->path, transfer->handle->name);

	dataset->processes += !dataset->processes || dataset->latest_process != process->index;
	dataset->latest_process = process->index;
	if (transfer->bytes == UNKNOWN)
		dataset->failures++;
	else
		io_amount_add(&dataset->amounts[transfer->kind],
			      (struct io_amount){ 1, transfer->bytes,
						  transfer->moment.end - transfer->moment.begin });
}

void datasets_share(struct datasets *datasets, struct share *share)
{
	struct dataset part;

	for (guint i = 0; delivery_item(&share->delivery, datasets->all, i, &part, sizeof part);
	     i++) {
		share_text(share, &part.path);
		share_text(share, &part.name);
		if (!share_receives(share))
			continue;

		struct dataset *dataset = dataset_named(datasets, part.path, part.name);
		for (int kind = 0; kind < IO_DIRECTIONS; kind++)
			io_amount_add(&dataset->amounts[kind], part.amounts[kind]);
		dataset->failures += part.failures;
		dataset->processes += part.processes;
	}
}
