#include "wrappers/io/descriptors.h"

#include "wrappers/io/channels.h"
#include "wrappers/io/intern.h"
#include "wrappers/io/names.h"
#include "wrappers/io/parent.h"
#include "wrappers/io/unseen.h"

#include <fcntl.h>
#include <sys/stat.h>

struct fd_array descriptors;

static SHIM_THREAD_LOCAL uint32_t parent_key;

uint32_t io_set_parent(uint32_t key)
{
	uint32_t earlier = parent_key;

	parent_key = key;
	return earlier;
}

/* The table's entry, or NULL where there is none to use. */
static struct descriptor *entry_of(int fd)
{
	if (process_in_vfork_child())
		return NULL;
	return fd_array_at(&descriptors, fd, sizeof(struct descriptor));
}

/* Returns false if `fd` is not open. */
static bool identify(struct descriptor *entry, int fd)
{
	if (entry->file)
		return true;

	long flags = SYS(fcntl, fd, F_GETFL);
	if (flags < 0)
		return false;

	struct identity identity = identity_of(fd);
	entry->flags = flags;
	entry->identity = identity.number;
	entry->file = name_descriptor(fd, AT_FDCWD, NULL);
	channel_define(fd, entry->file, identity, NULL);
	return entry->file;
}

static void forget(struct span *span, struct descriptor *entry)
{
	struct descriptor old = *entry;

	*entry = (struct descriptor){ 0 };
	for (int layer = IO_LAYER_POSIX; layer <= IO_LAYER_STDIO; layer++)
		if (old.created[layer])
			span_put_word(span, EVENT_IO_DESTROY, old.handles[layer]);
}

/* For the end of a handle that no recorded call has closed. */
static struct span span_at(uint64_t time)
{
	struct stream *stream = this_thread.stream;

	return (struct span){ .stream = stream,
			      .time = time,
			      .state = stream->id && !recording_paused() ? SPAN_RECORDED
									 : SPAN_OFF };
}

uint32_t descriptor_discover(const struct span *span, int fd, enum io_layer layer)
{
	struct descriptor passing = { 0 }, *entry = entry_of(fd) ?: &passing;

	if (entry->file && span->time >= identity_check_due &&
	    identity_changed(fd, entry->identity)) {
		struct span now = span_at(span->time);

		forget(&now, entry);
	}
	if (!entry->handles[layer] && identify(entry, fd))
		entry->handles[layer] = intern_handle((struct io_handle_definition){
			.file = entry->file,
			.descriptor = fd,
			.found_flags = entry->flags,
			.layer = layer,
			.found_open = true,
		});
	return entry->handles[layer];
}

bool descriptor_is_channel(int fd)
{
	struct descriptor passing = { 0 }, *entry = entry_of(fd) ?: &passing;
	struct stat status = { 0 };

	if (entry->kind == DESCRIPTOR_UNCHECKED && !SYS(fstat, fd, &status)) {
		bool stores = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ||
			      S_ISBLK(status.st_mode);

		entry->kind = stores ? DESCRIPTOR_STORAGE : DESCRIPTOR_CHANNEL;
	}
	return entry->kind == DESCRIPTOR_CHANNEL;
}

static void define(struct descriptor *entry, int fd, enum io_layer layer)
{
	entry->handles[layer] = intern_handle((struct io_handle_definition){
		.file = entry->file,
		.stream = layer == IO_LAYER_POSIX ? entry->handles[IO_LAYER_STDIO] : 0,
		.parent = parent_key,
		.descriptor = fd,
		.layer = layer,
	});
	entry->created[layer] = entry->handles[layer];
}

static void put_create(struct span *span, const struct descriptor *entry, enum io_layer layer,
		       uint32_t original)
{
	struct io_create create = { entry->handles[layer], original, entry->flags };

	if (entry->created[layer])
		span_put(span, EVENT_IO_CREATE, &create, sizeof create);
}

/* Empties the entry of a new descriptor, and returns it if its creation is to be recorded. */
static struct descriptor *renew(struct span *span, int fd)
{
	struct descriptor *entry = fd < 0 ? NULL : entry_of(fd);

	if (!entry)
		return NULL;
	forget(span, entry);
	return span_recorded(span) ? entry : NULL;
}

void descriptor_opened(struct span *span, int fd, struct opening opening)
{
	struct descriptor *entry = renew(span, fd);

	if (!entry)
		return;

	struct identity identity = identity_of(fd);
	entry->identity = identity.number;
	process_lock(); /* Once, for the nested uses below. */
	entry->flags = opening.flags;
	entry->file = name_descriptor(fd, opening.folder, opening.path);
	channel_define(fd, entry->file, identity, NULL);
	if (entry->file && opening.by_stream)
		define(entry, fd, IO_LAYER_STDIO);
	if (entry->file)
		define(entry, fd, IO_LAYER_POSIX);
	process_unlock();
	put_create(span, entry, IO_LAYER_POSIX, 0);
	put_create(span, entry, IO_LAYER_STDIO, 0);
}

void descriptor_duplicated(struct span *span, int fd, int original)
{
	struct descriptor *entry = fd == original ? NULL : renew(span, fd);
	const struct descriptor *source = entry ? entry_of(original) : NULL;
	uint32_t handle = source ? descriptor_discover(span, original, IO_LAYER_POSIX) : 0;

	if (!handle)
		return;
	entry->file = source->file;
	entry->identity = source->identity;
	entry->flags = source->flags & ~O_CLOEXEC;
	define(entry, fd, IO_LAYER_POSIX);
	put_create(span, entry, IO_LAYER_POSIX, handle);
}

void descriptor_connected(const struct span *span, int fd, const void *peer)
{
	const struct descriptor *entry = span_recorded(span) ? entry_of(fd) : NULL;

	if (entry)
		channel_define(fd, entry->file, (struct identity){ .mode = S_IFSOCK }, peer);
}

void descriptor_gained_stream(struct span *span, int fd)
{
	struct descriptor *entry = fd >= 0 && span_recorded(span) ? entry_of(fd) : NULL;

	if (!entry || entry->created[IO_LAYER_STDIO] || !identify(entry, fd))
		return;
	define(entry, fd, IO_LAYER_STDIO);
	put_create(span, entry, IO_LAYER_STDIO, 0);
}

void descriptor_closing(struct span *span, int fd)
{
	struct descriptor *entry = fd_array_peek(&descriptors, fd, sizeof(*entry));

	if (process_in_vfork_child())
		return;
	if (span_recorded(span) && !(entry && entry->file))
		unseen_check_for_io_uring(fd);
	if (entry && (entry->file || entry->kind))
		forget(span, entry);
}

void descriptors_closing(struct span *span, unsigned first, unsigned last)
{
	if (process_in_vfork_child())
		return;
	for (unsigned fd = first; fd <= last && fd < FD_PAGES * FD_PAGE_ENTRIES; fd++) {
		struct descriptor *entry = fd_array_peek(&descriptors, (int)fd, sizeof(*entry));

		if (!entry)
			fd |= FD_PAGE_ENTRIES - 1;
		else if (entry->file || entry->kind)
			forget(span, entry);
	}
}

void descriptors_lost(unsigned first, unsigned last)
{
	struct span now = span_at(clock_ticks());

	descriptors_closing(&now, first, last);
}

static void forget_parents_handles(void)
{
	fd_array_clear(&descriptors, sizeof(struct descriptor));
	parent_key = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_handles);
