/* The attributes of one event record. Inline, since every enter and leave is asked for them. */
#pragma once

#include "tools/otf2/read/stream.h"

struct attributes {
	const char *site, *successor, *cpus, *path;
	const struct calling_context *caller;
	enum inferred_leave inferred;
	enum gap_cause gap;
	const struct process *started, *awaited;
	uint64_t system_id, offset, weight, cpu_time, polled, channel;
	struct wait_object wait;
	uint8_t sample_state;
	bool path_failed, is_scattered;
};

static inline void attributes_note(const struct stream *stream, enum known_attribute meaning,
				   OTF2_AttributeValue value, struct attributes *found)
{
	switch (meaning) {
	case KNOWN_CALL_SITE:
		found->site = stream_find(stream, IDS_STRING, value.stringRef);
		break;
	case KNOWN_INFERRED:
		found->inferred = value.uint8;
		break;
	case KNOWN_STARTED_PROCESS:
		found->started = stream_find(stream, IDS_PROCESS, value.locationGroupRef);
		break;
	case KNOWN_AWAITED_PROCESS:
		found->awaited = stream_find(stream, IDS_PROCESS, value.locationGroupRef);
		break;
	case KNOWN_SYSTEM_ID:
		found->system_id = value.uint64;
		break;
	case KNOWN_OFFSET:
		found->offset = value.uint64;
		break;
	case KNOWN_SUCCESSOR:
		found->successor = stream_find(stream, IDS_STRING, value.stringRef);
		break;
	case KNOWN_GAP:
		found->gap = value.uint8;
		break;
	case KNOWN_SAMPLE_WEIGHT:
		found->weight = value.uint64;
		break;
	case KNOWN_CPU_TIME:
		found->cpu_time = value.uint64;
		break;
	case KNOWN_SAMPLE_STATE:
		found->sample_state = value.uint8;
		break;
	case KNOWN_CPUS:
		found->cpus = stream_find(stream, IDS_STRING, value.stringRef);
		break;
	case KNOWN_CALLER:
		found->caller = stream_find(stream, IDS_CONTEXT, value.callingContextRef);
		break;
	case KNOWN_POLLED:
		found->polled = value.uint64;
		break;
	case KNOWN_WAITS_FOR:
		found->wait.object = value.uint64;
		break;
	case KNOWN_WAKES:
		found->wait.object = value.uint64;
		found->wait.wakes = true;
		break;
	case KNOWN_BARRIER_THREADS:
		found->wait.barrier_threads = (uint32_t)value.uint64;
		break;
	case KNOWN_WAIT_FAILED:
		found->wait.failed = true;
		break;
	case KNOWN_WAITS_FOR_LOCK:
		found->wait.lock = (uint32_t)value.uint64;
		break;
	case KNOWN_CHANNEL:
		found->channel = value.uint64;
		break;
	case KNOWN_PATH:
	case KNOWN_FAILED_PATH:
		found->path = stream_find(stream, IDS_IO_FILE, value.ioFileRef);
		found->path_failed = meaning == KNOWN_FAILED_PATH;
		break;
	case KNOWN_SCATTERED:
		found->is_scattered = true;
		break;
	case KNOWN_NONE:
		break;
	}
}

static inline struct attributes attributes_read(const struct stream *stream,
						OTF2_AttributeList *list)
{
	struct attributes found = { .offset = UNKNOWN };

	for (uint32_t left = OTF2_AttributeList_GetNumberOfElements(list); left; left--) {
		OTF2_AttributeRef id;
		OTF2_Type type;
		OTF2_AttributeValue value;

		if (!OTF2_AttributeList_PopAttribute(list, &id, &type, &value))
			attributes_note(stream,
					GPOINTER_TO_INT(stream_find(stream, IDS_ATTRIBUTE, id)),
					value, &found);
	}
	return found;
}
