#include "tools/attach/calls.h"

#include "shim/format/job.h"
#include "tools/collect/groups.h"

#include <string.h>

/* `compiled` keeps the pattern, since every look at a thread comes here. */
static bool matches(GRegex **compiled, const char *pattern, const char *text)
{
	if (!*compiled)
		*compiled = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	return g_regex_match(*compiled, text, 0, NULL);
}

static const struct live_frame *frame_at(const GPtrArray *frames, guint index)
{
	return frames->pdata[index];
}

/* An MPI function that ends in a jump has no frame, so the library's outermost stands for it. */
static struct seen_call find_mpi_call(const GPtrArray *frames)
{
	struct seen_call inner = { .interface = INTERFACE_MPI, .role = ROLE_FUNCTION };

	for (guint i = frames->len; i--;) {
		const struct live_frame *frame = frame_at(frames, i);
		const char *symbol = frame->symbol ? frame->symbol + (*frame->symbol == 'P') : "";

		if (g_str_has_prefix(symbol, "MPI_") && g_ascii_isupper(symbol[4]) &&
		    g_ascii_islower(symbol[5]))
			return (struct seen_call){ g_intern_string(symbol), INTERFACE_MPI,
						   ROLE_FUNCTION, i + 1 };
		if (!inner.name && frame->object &&
		    (strstr(frame->object->path, "/libmpi.so") ||
		     strstr(frame->object->path, "/libmpich.so"))) {
			inner.name = g_intern_string(frame->symbol ?: "MPI library");
			inner.depth = i + 1;
		}
	}
	return inner.name && !calls_are_mpis_own(frames) ? inner : (struct seen_call){ 0 };
}

/* glibc has many names for one function, such as __GI___libc_read for read. */
static const char *public_name(const char *symbol)
{
	for (const char *earlier = NULL; symbol != earlier;) {
		earlier = symbol;
		symbol += strspn(symbol, "_");
		if (g_str_has_prefix(symbol, "GI_") || g_str_has_prefix(symbol, "IO_") ||
		    g_str_has_prefix(symbol, "libc_") || g_str_has_prefix(symbol, "new_"))
			symbol = strchr(symbol, '_');
	}

	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@."));
	return g_intern_string(strstr(name, "clockjoin") ? "pthread_join" : name);
}

/* `name` is that of a system call, or of libc's function for it. */
static bool classify(struct seen_call *call, const char *name, bool is_asleep)
{
	static const struct {
		const char *pattern;
		uint16_t interface;
		uint8_t role;
	} kinds[] = {
		{ "^futex", INTERFACE_PTHREAD, ROLE_WRAPPER },
		{ "^wait(4|id)", INTERFACE_PROCESS, ROLE_WRAPPER },
		{ "^[pf]?(read|write)(v|64|$)|sync|^f?(open|close)|stat|^send|^recv|splice|flock|"
		  "fcntl|^io_|"
		  "dents|link|rename|trunc|falloc|mkdir|copy_file|^page fault",
		  INTERFACE_IO, ROLE_FILE_IO },
		{ "", INTERFACE_WAIT, ROLE_WRAPPER },
	};
	static GRegex *compiled[G_N_ELEMENTS(kinds)];
	size_t i = 0;

	while (!matches(&compiled[i], kinds[i].pattern, name))
		i++;
	call->interface = kinds[i].interface;
	call->role = kinds[i].role;
	return is_asleep || call->interface == INTERFACE_IO;
}

struct seen_call calls_find(const GPtrArray *frames, const struct glimpse *glimpse,
			    bool is_in_system_call)
{
	struct seen_call call = find_mpi_call(frames);
	bool is_asleep = glimpse->kind == GLIMPSE_ASLEEP;

	if (call.name || (!is_asleep && !is_in_system_call))
		return call;
	while (call.depth < frames->len && frame_at(frames, call.depth)->object &&
	       frame_at(frames, call.depth)->object->is_libc)
		call.depth++;

	const char *symbol = call.depth ? frame_at(frames, call.depth - 1)->symbol : NULL;
	const char *system_call = !is_asleep ? NULL : glimpse->system_call < 0 ? "page fault or stop" : syscall_name(glimpse->system_call) ?: "system call";

	call.name = symbol && !g_str_equal(symbol, "syscall") &&
				    !(is_asleep && glimpse->system_call < 0)
			    ? public_name(symbol)
			    : g_intern_string(system_call);
	return call.name && classify(&call, system_call ?: call.name, is_asleep)
		       ? call
		       : (struct seen_call){ 0 };
}

bool calls_are_mpis_own(const GPtrArray *frames)
{
	static GRegex *compiled;

	for (guint i = frames->len; i--;) {
		const struct live_object *object = frame_at(frames, i)->object;

		if (!object || !object->is_libc)
			return object &&
			       matches(&compiled,
				       "/(lib(mpi|open-|pmi|uc[pst]|fabric|psm)|mca_)[^/]*$",
				       object->path);
	}
	return false;
}
