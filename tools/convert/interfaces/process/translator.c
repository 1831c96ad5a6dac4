/* Translates the life of processes: their commands, their children and their ends. */
#include "tools/convert/core/translator.h"
#include "tools/base/text.h"
#include "tools/convert/interfaces/process/family.h"
#include "tools/otf2/vocabulary.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

struct state {
	struct conversion *conversion;
	struct family *family;
	OTF2_AttributeRef pid_attribute, started_attribute, awaited_attribute;
};

static void *start(struct conversion *conversion)
{
	struct state *state = g_new(struct state, 1);
	struct registry *registry = conversion->registry;

	state->conversion = conversion;
	state->family = family_new(conversion);
	state->pid_attribute = registry_attribute(registry, ATTRIBUTE_PROCESS_ID, OTF2_TYPE_UINT64);
	state->started_attribute =
		registry_attribute(registry, ATTRIBUTE_STARTED_PROCESS, OTF2_TYPE_LOCATION_GROUP);
	state->awaited_attribute =
		registry_attribute(registry, ATTRIBUTE_AWAITED_PROCESS, OTF2_TYPE_LOCATION_GROUP);
	return state;
}

static bool is_job_wide(unsigned kind)
{
	return kind == DEFINE_CHILD_STARTED || kind == DEFINE_CHILD_ENDED;
}

static bool only_adds(unsigned kind)
{
	return kind == DEFINE_CHILD_ENDED;
}

static void define(void *data, struct process *process, const struct record *record)
{
	const struct child_definition *child = record_as(record, struct child_definition);

	if (child && is_job_wide(record->kind))
		family_add(((struct state *)data)->family, process, record->kind, child);
}

/* As a shell reports it, or undefined. */
static int64_t exit_status(const struct process *process)
{
	int status = process->wait_status;

	if (status >= 0)
		return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return process->header->state == SPOOL_EXITED && !(process->header->flags & SPOOL_ATTACHED)
		       ? process->header->exit_status
		       : OTF2_UNDEFINED_INT64;
}

/* Open MPI forks its daemon like this in a program that runs without mpirun. */
static bool became_job_starter(const struct process *process)
{
	const struct process_identity *own = &process->header->identity;
	const GPtrArray *placeholders = process->conversion->placeholders;

	for (guint i = 0; i < placeholders->len; i++) {
		const struct process *placeholder = placeholders->pdata[i];
		const struct process_identity *other = &placeholder->header->identity;

		if (other->pid == own->pid && other->pid_space == own->pid_space &&
		    other->start_time == own->start_time && placeholder->start >= process->start)
			return true;
	}
	return false;
}

static void describe_end(struct process *process)
{
	bool killed = process->wait_status >= 0 && WIFSIGNALED(process->wait_status);

	if (process->header->flags & SPOOL_ATTACHED) {
		process->cut_short = !process->header->exit_status;
		process->ending = g_strdup(process->cut_short ? "is still running" : "exited");
		process_set_number(process, PROPERTY_ATTACHED, 1);
	} else if (process->successor) {
		process->ending = g_strdup_printf("became %s", process_program(process->successor));
	} else if (process->unseen && process->wait_status < 0) {
		process->ending = g_strdup("may still be running");
		process->cut_short = true;
		process_note(process, "whether it is still running cannot be seen from this host; "
				      "its calls end at its last event");
	} else if (process->running && !process->unseen) {
		process->ending = g_strdup("is still running");
		process->cut_short = true;
	} else if (process->header->state == SPOOL_REPLACED && became_job_starter(process)) {
		process->ending = g_strdup("became a job starter");
	} else if (process->header->state == SPOOL_REPLACED && !killed) {
		process->ending = g_strdup("became a program that was not traced");
		process_note(process, "it became a program that cannot be traced, such as a static "
				      "or setuid one");
	} else if (!killed && exit_status(process) != OTF2_UNDEFINED_INT64) {
		process->ending =
			g_strdup_printf("exited with status %d", (int)exit_status(process));
	} else {
		int signal = WTERMSIG(process->wait_status);

		process->ending = killed ? g_strdup_printf("was killed by signal %d (%s)", signal,
							   g_strsignal(signal))
					 : g_strdup("was killed or crashed");
		process->cut_short = true;
		process_note(process, "it %s; its events up to then are kept", process->ending);
	}
}

static const char *stop_reason(uint32_t error)
{
	switch (error) {
	case EDQUOT:
		return "at the size limit; raise --max-size, or record less with --exclude, --skip "
		       "or --ring";
	case EFBIG:
		return "at the file size limit; raise `ulimit -f`";
	case ENOSPC:
		return "when the disk was full; free some space, or choose another with -o";
	case ENOMEM:
	case EAGAIN:
		return "for lack of memory or address space; raise `ulimit -v`";
	case ENOENT:
		return "when the output folder was moved or removed";
	default:
		return "on an error of the file system";
	}
}

static void describe_losses(struct process *process)
{
	const struct spool_header *header = process->header;
	g_autofree char *lost = text_count(header->lost_events);

	if (header->stop_error)
		process_note(process, "%s events were lost: recording stopped %s", lost,
			     stop_reason(header->stop_error));
	else if (header->lost_events)
		process_note(
			process,
			"%s events were lost: it had too many threads, coroutines or call sites",
			lost);
	if (header->untraced_children)
		process_note(process,
			     "%u of its children could not create a spool, and ran untraced",
			     header->untraced_children);
}

static void prepare(void *data)
{
	const struct state *state = data;
	struct conversion *conversion = state->conversion;
	const struct process *first = conversion->everyone->pdata[0];

	family_link(state->family);
	for (guint i = 0; !first->traced; i++)
		first = conversion->everyone->pdata[i];
	for (guint i = 0; i < conversion->processes->len; i++) {
		struct process *process = conversion->processes->pdata[i];
		g_auto(GStrv) arguments = process_arguments(process);
		g_autofree char *command = g_strjoinv(" ", arguments);

		/* One that was not traced must not stretch the archive's time. */
		if (!process->spool) {
			process->start = process->end = first->start;
			((struct track *)process->tracks->pdata[0])->start = first->start;
			continue;
		}
		describe_end(process);
		describe_losses(process);
		for (char **argument = arguments; *argument; argument++)
			registry_string(conversion->registry, *argument, process);
		/* Scalasca aborts on a ProgramBegin that has no such region. */
		registry_region(conversion->registry,
				(struct region_description){
					.name = process_program(process),
					.canonical_name = command,
					.role = OTF2_REGION_ROLE_ARTIFICIAL,
					.paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM });
	}
}

static void begin_track(void *data, struct track *track)
{
	const struct state *state = data;
	const struct process *process = track->process;

	if (track->kind != STREAM_MAIN || !process->spool)
		return;

	g_auto(GStrv) arguments = process_arguments(process);
	guint count = g_strv_length(arguments);
	g_autofree OTF2_StringRef *strings = g_new0(OTF2_StringRef, count + 1);

	for (guint i = 0; i < count; i++)
		strings[i] = archive_string(state->conversion->archive, arguments[i]);
	OTF2_AttributeList_AddUint64(track->attributes, state->pid_attribute,
				     process->header->identity.pid);
	OTF2_EvtWriter_ProgramBegin(track->writer, track->attributes, track->now, strings[0],
				    count - 1, strings + 1);
}

static void event(void *data, struct track *track, const struct record *record)
{
	const struct state *state = data;
	const struct process *child =
		family_child(state->family, track->process, record->argument, track->now);
	bool awaited = record->kind == EVENT_CHILD_AWAITED;
	OTF2_AttributeRef attribute = awaited ? state->awaited_attribute : state->started_attribute;

	if (!child || !track_depth(track) ||
	    OTF2_AttributeList_TestAttributeByID(track->leave_attributes, attribute))
		return;
	/* system() both starts its child and waits for it. */
	if (awaited && !record->argument &&
	    !OTF2_AttributeList_TestAttributeByID(track->leave_attributes,
						  state->started_attribute))
		OTF2_AttributeList_AddLocationGroupRef(track->leave_attributes,
						       state->started_attribute, child->group);
	while (awaited && child->successor)
		child = child->successor;
	OTF2_AttributeList_AddLocationGroupRef(track->leave_attributes, attribute, child->group);
}

static void end_track(void *data, struct track *track)
{
	const struct process *process = track->process;

	if (track->kind == STREAM_MAIN && process->spool)
		OTF2_EvtWriter_ProgramEnd(track->writer, NULL, MAX(track->now, process->end),
					  exit_status(process));
}

static void describe(void *data)
{
	const GPtrArray *processes = ((struct state *)data)->conversion->processes;

	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];
		const struct spool_header *header = process->header;

		if (!process->spool)
			continue;

		g_auto(GStrv) arguments = process_arguments(process);
		g_autofree char *command = g_strjoinv(" ", arguments);
		process_set_text(process, PROPERTY_COMMAND, command);
		process_set_text(process, PROPERTY_END, process->ending);
		process_set_number(process, PROPERTY_PID, header->identity.pid);
		process_set_number(process, PROPERTY_PARENT_PID, header->identity.parent_pid);
		if (header->lost_events)
			process_set_number(process, PROPERTY_LOST_EVENTS, header->lost_events);
	}
}

static void finish(void *data)
{
	family_free(((struct state *)data)->family);
	g_free(data);
}

const struct translator process_translator = {
	.start = start,
	.define = define,
	.only_adds = only_adds,
	.is_job_wide = is_job_wide,
	.prepare = prepare,
	.begin_track = begin_track,
	.event = event,
	.end_track = end_track,
	.describe = describe,
	.finish = finish,
};
