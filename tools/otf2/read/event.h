/* One event of a thread, as events_read() delivers it. */
#pragma once

#include "tools/otf2/read/model.h"
#include "tools/otf2/vocabulary.h"

/* An open call. Valid only during the callback. */
struct frame {
	const struct region *region;
	/* ATTRIBUTE_CALL_SITE, or NULL. Owned by the trace; one pointer per string definition. */
	const char *site;
	/* Its whole stack, in a trace of calling contexts; else NULL. */
	const struct calling_context *context;
	const struct calling_context *caller; /* ATTRIBUTE_CALLER, or NULL. */
	uint64_t entered;
	uint64_t polled; /* ATTRIBUTE_POLLED, or 0. */
	/* At ENTER, `entered` and 0. If polls led up to the call, the consumer may move the first
	 * back over them, and set the second to their tag. */
	uint64_t waiting_since;
	uint32_t polling_tag;
	uint32_t depth; /* 0 for the outermost. The caller is frame[-1]. */
	uint32_t tag;   /* 0 at ENTER; the consumer's to set. */
};

/* What a call waited for or woke: see ATTRIBUTE_WAITS_FOR and those after it. */
struct wait_object {
	uint64_t object; /* Or 0, as the others may be. */
	uint32_t barrier_threads, lock;
	bool wakes, failed;
};

/* After each kind stands the member of the event's union that it fills. */
enum event_kind {
	EVENT_ENTER,
	EVENT_LEAVE,  /* leave */
	EVENT_SAMPLE, /* sample */
	EVENT_METRIC, /* metric: one event for each member of the record. */

	EVENT_SEND,              /* message */
	EVENT_SEND_COMPLETE,     /* message.request */
	EVENT_RECEIVE_POSTED,    /* message.request */
	EVENT_RECEIVE,           /* message */
	EVENT_REQUEST_CANCELLED, /* message.request */
	EVENT_COLLECTIVE,        /* collective: at its end. */
	EVENT_COLLECTIVE_POSTED, /* collective.request */
	EVENT_WINDOW_SYNC,       /* window: one event for each partner. */

	EVENT_LOCK_ACQUIRE,  /* lock */
	EVENT_LOCK_RELEASE,  /* lock */
	EVENT_THREAD_CREATE, /* thread */
	EVENT_THREAD_BEGIN,  /* thread */
	EVENT_THREAD_WAIT,   /* thread */
	EVENT_THREAD_END,    /* thread */
	EVENT_TEAM_FORK,
	EVENT_TEAM_JOIN,
	EVENT_TEAM_BEGIN, /* thread.group */
	EVENT_TEAM_END,   /* thread.group */

	EVENT_IO_OPEN,     /* io.handle, creates and appends */
	EVENT_IO_CLOSE,    /* io.handle */
	EVENT_IO_SEEK,     /* io.handle and offset, which is UNKNOWN as a duplicate is made. */
	EVENT_IO_BEGIN,    /* io */
	EVENT_IO_COMPLETE, /* io, without mode and offset. A cancelled one has UNKNOWN bytes. */

	EVENT_COPY, /* copy: just after the ENTER of a copy on a stream. */

	EVENT_PROGRAM_BEGIN, /* program */
	EVENT_PROGRAM_END,
	EVENT_RECORDING_OFF,
	EVENT_RECORDING_ON,
	EVENT_PARAMETER, /* parameter: unsigned ones only. */
};

static inline uint32_t frame_waiting_tag(const struct frame *frame)
{
	return frame->polling_tag ?: frame->tag;
}

/* For a request of a blocking call, the size of a failed transfer, an offset not given. */
#define UNKNOWN OTF2_UNDEFINED_UINT64

struct event {
	enum event_kind kind;
	uint64_t time;
	const struct location *location;
	struct frame *frame; /* The innermost open call, or NULL. At ENTER and LEAVE, that call. */
	union {
		struct {
			enum inferred_leave inferred;            /* 0 if it was recorded. */
			const struct process *started, *awaited; /* Or NULL. */
			struct wait_object wait;
			const char *path; /* Of a metadata call, or NULL. */
			bool path_failed;
		} leave;
		struct {
			const struct calling_context *context;
			uint64_t weight;   /* The most time that it stands for. */
			uint64_t cpu_time; /* Its thread's since the sample before, or UNKNOWN. */
			const char *cpus;  /* ATTRIBUTE_CPUS, or NULL. */
			const char *site;  /* ATTRIBUTE_CALL_SITE, or NULL. */
			unsigned state;    /* enum sample_state */
		} sample;
		struct {
			const struct metric *metric;
			double value;
			const char *successor; /* ATTRIBUTE_SUCCESSOR, or NULL. */
		} metric;
		struct {
			const struct communicator *communicator;
			const struct process *peer;
			uint32_t tag;
			uint64_t bytes, request;
		} message;
		struct {
			const struct communicator *communicator;
			const struct process *root; /* Or NULL. */
			OTF2_CollectiveOp operation;
			bool is_on_window;
			uint64_t sent, received, request;
		} collective;
		struct {
			enum window_sync {
				WINDOW_EPOCH,
				WINDOW_LOCK,
				WINDOW_UNLOCK
			} kind;
			uint32_t id;
			const struct process *partner; /* NULL for all. */
		} window;
		struct {
			OTF2_Paradigm paradigm;
			uint32_t id, order; /* Both count within the process. */
		} lock;
		struct {
			const struct communicator *group; /* Or NULL. */
			uint64_t number;                  /* Within the group, or UNKNOWN. */
			uint64_t id;                      /* The system's, at THREAD_BEGIN; or 0. */
		} thread;
		struct {
			const struct io_handle *handle;
			OTF2_IoOperationMode mode;
			uint64_t bytes, offset;
			uint64_t id;      /* With the handle, pairs a BEGIN and its COMPLETE. */
			uint64_t channel; /* At a BEGIN: ATTRIBUTE_CHANNEL, or 0. */
			bool is_collective, is_non_blocking, is_scattered; /* At a BEGIN. */
			bool creates, appends;                             /* As its flags ask. */
			bool has_no_result; /* It was cancelled, or its end was not seen. It did not
					       fail. */
		} io;
		struct {
			enum copy_direction direction;
			uint64_t bytes;
		} copy;
		struct {
			const char *name;
			uint64_t pid; /* Or 0. */
		} program;
		struct {
			const char *name;
			uint64_t value;
		} parameter;
	};
};

typedef void event_handler(const struct event *event, void *data);
