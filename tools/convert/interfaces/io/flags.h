/* The flags of open(2) in OTF2's terms. */
#pragma once

#include <otf2/otf2.h>

OTF2_IoAccessMode io_access_mode(uint32_t flags);
OTF2_IoCreationFlag io_creation_flags(uint32_t flags);
OTF2_IoStatusFlag io_status_flags(uint32_t flags);
