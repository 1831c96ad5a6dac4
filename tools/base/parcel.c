#include "tools/base/parcel.h"

#include <string.h>

struct parcel *parcel_new(void)
{
	return g_memdup2(&(struct parcel){ g_byte_array_new() }, sizeof(struct parcel));
}

struct parcel *parcel_received(void *bytes, size_t size)
{
	return g_memdup2(&(struct parcel){ g_byte_array_new_take(bytes, size), .received = true },
			 sizeof(struct parcel));
}

void parcel_free(struct parcel *parcel)
{
	if (!parcel)
		return;
	g_byte_array_unref(parcel->bytes);
	g_free(parcel);
}

void parcel_bytes(struct parcel *parcel, void *value, size_t size)
{
	if (!size)
		return;
	if (!parcel->received) {
		g_byte_array_append(parcel->bytes, value, (guint)size);
	} else if (size <= parcel->bytes->len - parcel->taken) {
		memcpy(value, parcel->bytes->data + parcel->taken, size);
		parcel->taken += size;
	} else {
		memset(value, 0, size);
	}
}

uint64_t parcel_number(struct parcel *parcel, uint64_t number)
{
	parcel_value(parcel, number);
	return number;
}

void parcel_text(struct parcel *parcel, char **owned)
{
	size_t size = parcel_number(parcel, *owned ? strlen(*owned) + 1 : 0);

	if (parcel->received) {
		g_free(*owned);
		*owned = g_malloc(size);
	}
	parcel_bytes(parcel, *owned, size);
}

void parcel_array(struct parcel *parcel, GArray *array)
{
	g_array_set_size(array, (guint)parcel_number(parcel, array->len));
	parcel_bytes(parcel, array->data, (size_t)array->len * g_array_get_element_size(array));
}

void parcel_sum(struct parcel *parcel, uint64_t *value)
{
	uint64_t sent = parcel_number(parcel, *value);

	if (parcel->received)
		*value += sent;
}
