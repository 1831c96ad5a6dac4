/* Carries values between two processes of one build. The sender and the receiver run the same
 * calls: in the one they pack each value, and in the other they merge it into what is there. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct packet {
	GByteArray *bytes;
	size_t taken;
	bool received; /* Past its end, a received packet gives zeros. */
};

struct packet *packet_new(void);
/* Takes `bytes`, from g_malloc(). */
struct packet *packet_received(void *bytes, size_t size);
void packet_free(struct packet *packet);

typedef struct packet owned_packet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_packet, packet_free)
#define AUTO_PACKET g_autoptr(owned_packet)

/* These replace the receiver's value. */
void packet_bytes(struct packet *packet, void *value, size_t size);
#define packet_value(packet, value) packet_bytes(packet, &(value), sizeof(value))
void packet_text(struct packet *packet, char **owned); /* It may be NULL. */
void packet_array(struct packet *packet, GArray *array);

/* Adds to the receiver's value. */
void packet_sum(struct packet *packet, uint64_t *value);

/* Returns the sender's `number` on both sides, for counts and conditions. */
uint64_t packet_number(struct packet *packet, uint64_t number);
