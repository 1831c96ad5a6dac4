/* Tables of messages. */
#include "tools/report/catalogue.h"

#include "tools/analyse/waits/traffic.h"

static int by_sender_and_receiver(const void *left, const void *right)
{
	const struct traffic_link *a = left, *b = right;

	return a->sender != b->sender ? a->sender->rank - b->sender->rank
				      : a->receiver->rank - b->receiver->rank;
}

static void fill_messages(struct table *table, const struct analysis *analysis)
{
	g_autoptr(GList) links = g_list_sort(g_hash_table_get_keys(analysis->parts.traffic->links),
					     by_sender_and_receiver);

	for (const GList *at = links; at; at = at->next) {
		const struct traffic_link *link = at->data;

		catalogue_rank(table, analysis, link->sender);
		catalogue_rank(table, analysis, link->receiver);
		table_count(table, link->messages);
		table_count(table, link->bytes);
	}
}

const struct table_kind messages_table = {
	.name = "messages",
	.title = "Message matrix",
	.columns =
		(const struct column[]){
			{ "sender", "from rank", CELL_INTEGER },
			{ "receiver", "to rank", CELL_INTEGER },
			{ "messages", "messages", CELL_COUNT },
			{ "bytes", "volume", CELL_BYTES },
			{ 0 },
		},
	.fill = fill_messages,
	.order = "bytes",
};

static void fill_message_sizes(struct table *table, const struct analysis *analysis)
{
	catalogue_sizes(table, &analysis->parts.traffic->sizes, 1);
}

const struct table_kind message_sizes_table = {
	.name = "message_sizes",
	.title = "Message sizes",
	.columns =
		(const struct column[]){
			{ "up_to_bytes", "up to", CELL_BYTES },
			{ "messages", "messages", CELL_COUNT },
			{ "bytes", "volume", CELL_BYTES },
			{ 0 },
		},
	.fill = fill_message_sizes,
	.is_short = true,
};
