#include "tools/export/relay.h"

enum {
	SPARE_BUFFERS = 4
};

struct relay {
	relay_consumer *consume;
	void *data;
	GThreadPool *thread;
	GAsyncQueue *empty;
	struct buffer spares[SPARE_BUFFERS];
};

static void consume_buffer(void *item, void *data)
{
	struct relay *relay = data;
	struct buffer *buffer = item;

	relay->consume(buffer, relay->data);
	buffer->used = 0;
	g_async_queue_push(relay->empty, buffer);
}

struct relay *relay_start(relay_consumer *consume, void *data)
{
	struct relay *relay = g_new0(struct relay, 1);

	relay->consume = consume;
	relay->data = data;
	relay->thread = g_thread_pool_new(consume_buffer, relay, 1, TRUE, NULL);
	relay->empty = g_async_queue_new();
	for (int i = 0; i < SPARE_BUFFERS; i++)
		g_async_queue_push(relay->empty, &relay->spares[i]);
	return relay;
}

void relay_pass(struct relay *relay, struct buffer *buffer)
{
	struct buffer *spare = g_async_queue_pop(relay->empty);
	struct buffer empty = *spare;

	*spare = *buffer;
	*buffer = empty;
	/* Where no thread can be had, as under a low `ulimit`, this one does the work. */
	if (relay->thread && g_thread_pool_get_num_threads(relay->thread))
		g_thread_pool_push(relay->thread, spare, NULL);
	else
		consume_buffer(spare, relay);
}

void relay_finish(struct relay *relay, struct buffer *buffer)
{
	if (buffer->used)
		relay_pass(relay, buffer);
	g_free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
	if (relay->thread)
		g_thread_pool_free(relay->thread, FALSE, TRUE);
	g_async_queue_unref(relay->empty);
	for (int i = 0; i < SPARE_BUFFERS; i++)
		g_free(relay->spares[i].bytes);
	g_free(relay);
}
