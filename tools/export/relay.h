/* Hands full buffers, in order, to a second thread, which compresses or writes them while the first
 * fills the next. Only a few exist, so a slow disk holds the reading back. */
#pragma once

#include "tools/export/buffer.h"
#include "tools/export/output.h"

/* It may change the buffer. */
typedef void relay_writer(struct output *output, struct buffer *full);

struct relay;

/* Until relay_finish(), `output` is the second thread's, except for asking about its failure. */
struct relay *relay_start(relay_writer *write, struct output *output);

/* Exchanges `*buffer` for an empty one. */
void relay_pass(struct relay *relay, struct buffer *buffer);

/* Waits until all is written, and frees `relay`. */
void relay_finish(struct relay *relay);
