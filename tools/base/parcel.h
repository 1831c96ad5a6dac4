/* Carries values between two processes of one build. The sender and the receiver run the same
 * calls: in the one they pack each value, and in the other they merge it into what is there. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct parcel {
	GByteArray *bytes;
	size_t taken;
	bool received; /* Past its end, a received parcel gives zeros. */
};

struct parcel *parcel_new(void);
/* Takes `bytes`, from g_malloc(). */
struct parcel *parcel_received(void *bytes, size_t size);
void parcel_free(struct parcel *parcel);

typedef struct parcel owned_parcel;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_parcel, parcel_free)
#define AUTO_PARCEL g_autoptr(owned_parcel)

/* These replace the receiver's value. */
void parcel_bytes(struct parcel *parcel, void *value, size_t size);
#define parcel_value(parcel, value) parcel_bytes(parcel, &(value), sizeof(value))
void parcel_text(struct parcel *parcel, char **owned); /* It may be NULL. */
void parcel_array(struct parcel *parcel, GArray *array);

/* Adds to the receiver's value. */
void parcel_sum(struct parcel *parcel, uint64_t *value);

/* Returns the sender's `number` on both sides, for counts and conditions. */
uint64_t parcel_number(struct parcel *parcel, uint64_t number);
