#include "tools/convert/interfaces/io/flags.h"

#include <fcntl.h>
#include <glib.h>

struct flag {
	uint32_t posix, otf2;
};

static uint32_t translate(uint32_t flags, const struct flag *table, size_t count)
{
	uint32_t translated = 0;

	for (size_t i = 0; i < count; i++)
		if ((flags & table[i].posix) == table[i].posix)
			translated |= table[i].otf2;
	return translated;
}

OTF2_IoAccessMode io_access_mode(uint32_t flags)
{
	switch (flags & O_ACCMODE) {
	case O_RDONLY:
		return OTF2_IO_ACCESS_MODE_READ_ONLY;
	case O_WRONLY:
		return OTF2_IO_ACCESS_MODE_WRITE_ONLY;
	default:
		return OTF2_IO_ACCESS_MODE_READ_WRITE;
	}
}

OTF2_IoCreationFlag io_creation_flags(uint32_t flags)
{
	static const struct flag table[] = {
		{ O_CREAT, OTF2_IO_CREATION_FLAG_CREATE },
		{ O_TRUNC, OTF2_IO_CREATION_FLAG_TRUNCATE },
		{ O_DIRECTORY, OTF2_IO_CREATION_FLAG_DIRECTORY },
		{ O_EXCL, OTF2_IO_CREATION_FLAG_EXCLUSIVE },
		{ O_NOCTTY, OTF2_IO_CREATION_FLAG_NO_CONTROLLING_TERMINAL },
		{ O_NOFOLLOW, OTF2_IO_CREATION_FLAG_NO_FOLLOW },
		{ O_PATH, OTF2_IO_CREATION_FLAG_PATH },
		{ O_TMPFILE, OTF2_IO_CREATION_FLAG_TEMPORARY_FILE },
	};

	return translate(flags, table, G_N_ELEMENTS(table));
}

OTF2_IoStatusFlag io_status_flags(uint32_t flags)
{
	static const struct flag table[] = {
		{ O_CLOEXEC, OTF2_IO_STATUS_FLAG_CLOSE_ON_EXEC },
		{ O_APPEND, OTF2_IO_STATUS_FLAG_APPEND },
		{ O_NONBLOCK, OTF2_IO_STATUS_FLAG_NON_BLOCKING },
		{ O_ASYNC, OTF2_IO_STATUS_FLAG_ASYNC },
		{ O_SYNC, OTF2_IO_STATUS_FLAG_SYNC },
		{ O_DSYNC, OTF2_IO_STATUS_FLAG_DATA_SYNC },
		{ O_DIRECT, OTF2_IO_STATUS_FLAG_AVOID_CACHING },
		{ O_NOATIME, OTF2_IO_STATUS_FLAG_NO_ACCESS_TIME },
	};

	return translate(flags, table, G_N_ELEMENTS(table));
}
