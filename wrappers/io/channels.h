/* Gives the two ends of a pipe or a connection one key, by which the report finds who released a
 * call that blocked on it. Connections that one process has made to one socket file share a key. */
#pragma once

#include "wrappers/io/identity.h"

#include <sys/socket.h>

/* Defines the key of `file`, which is behind `fd`, if it has one. `peer` is the address that a
 * socket is being connected to, or NULL. */
void channel_define(int fd, uint32_t file, struct identity identity, const struct sockaddr *peer);
