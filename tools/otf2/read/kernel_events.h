/* Tells the kernel's events, as tools/otf2/vocabulary.h describes them, from others. */
#pragma once

#include "tools/otf2/read/events.h"

#include <string.h>

/* "GROUP: WHAT", which belongs to the trace; or NULL if the event is none of the kernel's. */
static inline const char *event_kernel_name(const struct event *event)
{
	return event->kind == EVENT_PARAMETER &&
			       g_str_has_prefix(event->parameter.name, PARAMETER_KERNEL)
		       ? event->parameter.name + strlen(PARAMETER_KERNEL)
		       : NULL;
}

static inline bool event_is_cpu_state(const struct event *event)
{
	return event->kind == EVENT_METRIC &&
	       g_str_equal(event->metric.metric->description, METRIC_CPU_STATE_MEANING);
}

static inline enum cpu_state event_cpu_state(const struct event *event)
{
	double value = event->metric.value;

	return value > 0 && value < CPU_STATES ? (enum cpu_state)value : CPU_RUNNING;
}

/* In the form of event_kernel_name(). */
static inline const char *cpu_state_name(enum cpu_state state)
{
	static const char *const names[CPU_STATES] = { "running", "off CPU: sleeping",
						       "off CPU: preempted", "off CPU: woken" };

	return names[state];
}
