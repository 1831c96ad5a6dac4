/* The records of tracerun.h, as tools/otf2/vocabulary.h describes them. */
#include "tools/convert/core/catalogue.h"
#include "tools/convert/interfaces/annotations/nesting.h"
#include "tools/otf2/vocabulary.h"

/* A track gets one at its first annotation. */
struct annotated {
	struct labels *labels;
	struct nesting nesting;
	bool told_of_stray_end;
};

static void *start(struct conversion *conversion)
{
	return conversion;
}

static bool only_adds(unsigned kind)
{
	return kind == DEFINE_LABEL;
}

static void define(void *state, struct process *process, const struct record *record)
{
	if (record->kind == DEFINE_LABEL)
		labels_define(process, record);
}

static struct annotated *annotated_of(struct track *track)
{
	struct annotated *annotated = track->state[TRANSLATOR_annotations];

	if (!annotated) {
		track->state[TRANSLATOR_annotations] = annotated = g_new0(struct annotated, 1);
		annotated->labels = labels_new(track);
		nesting_init(&annotated->nesting, track);
	}
	return annotated;
}

static void watch_record(struct track *track, const struct record *record, OTF2_RegionRef returning)
{
	struct nesting *nesting = &annotated_of(track)->nesting;

	nesting_step(nesting, record, returning);
	if (nesting_idle(nesting))
		track->watch = NULL;
}

/* Pauses, rings and forks lose begins through no fault of the program. */
static bool may_lack_begins(const struct process *process)
{
	return (process->catalogue->partial & INTERFACE_ANNOTATIONS) ||
	       (process->header->flags & SPOOL_RING) || process->creator;
}

static void end_region(struct track *track, struct annotated *annotated, const struct label *label)
{
	if (nesting_end(&annotated->nesting, label->name) || annotated->told_of_stray_end ||
	    may_lack_begins(track->process))
		return;
	annotated->told_of_stray_end = true;
	process_note(track->process,
		     "tracerun_end() was called for \"%.100s\", which was not open in that thread",
		     label->name->text);
}

static void write_instant(struct track *track, OTF2_RegionRef region)
{
	track_enter(track, region);
	track_leave(track, region);
}

static void write_counter(struct track *track, OTF2_MetricRef metric, const struct record *record)
{
	const struct annotation *annotation =
		record->payload; /* Its label shows that it is whole. */
	OTF2_MetricValue value = { .floating_point = annotation->value };

	OTF2_EvtWriter_Metric(track->writer, NULL, track->now, metric, 1,
			      &(OTF2_Type){ OTF2_TYPE_DOUBLE }, &value);
}

static void write_flow(struct track *track, struct registry *registry, const struct record *record)
{
	const char *name =
		record->kind == EVENT_FLOW_BEGIN ? PARAMETER_FLOW_BEGIN : PARAMETER_FLOW_END;
	const uint64_t *id = record_as(record, uint64_t);

	if (id)
		OTF2_EvtWriter_ParameterUnsignedInt(
			track->writer, NULL, track->now,
			registry_parameter(registry, name, OTF2_PARAMETER_TYPE_UINT64), *id);
}

static void named_event(struct track *track, struct registry *registry, const struct record *record)
{
	struct annotated *annotated = annotated_of(track);
	struct label *label = labels_find(annotated->labels, record);
	unsigned number = record->kind & ~KIND_LONG;

	if (!label)
		return;
	if (number == EVENT_REGION_BEGIN || number == EVENT_SCOPE_BEGIN) {
		label_region(label, registry);
		nesting_begin(&annotated->nesting, label, number == EVENT_SCOPE_BEGIN);
		track->watch = watch_record;
	} else if (number == EVENT_REGION_END) {
		end_region(track, annotated, label);
	} else if (number == EVENT_INSTANT) {
		write_instant(track, label_instant(label, registry));
	} else if (record->kind == EVENT_COUNTER) {
		write_counter(track, label_metric(label, registry), record);
	}
}

static void event(void *state, struct track *track, const struct record *record)
{
	const struct conversion *conversion = state;

	if (record->kind == EVENT_SCOPE_END)
		nesting_end(&annotated_of(track)->nesting, NULL);
	else if (record->kind == EVENT_FLOW_BEGIN || record->kind == EVENT_FLOW_END)
		write_flow(track, conversion->registry, record);
	else
		named_event(track, conversion->registry, record);
}

static void interrupt_track(void *state, struct track *track)
{
	if (track->watch)
		watch_record(track, NULL, OTF2_UNDEFINED_REGION);
}

static void end_track(void *state, struct track *track)
{
	struct annotated *annotated = track->state[TRANSLATOR_annotations];

	if (!annotated)
		return;
	nesting_clear(&annotated->nesting);
	labels_free(annotated->labels);
	g_free(annotated);
}

static void finish(void *state)
{
	const struct conversion *conversion = state;

	for (guint i = 0; i < conversion->processes->len; i++)
		labels_forget(conversion->processes->pdata[i]);
}

const struct translator annotations_translator = {
	.start = start,
	.define = define,
	.only_adds = only_adds,
	.event = event,
	.interrupt_track = interrupt_track,
	.end_track = end_track,
	.finish = finish,
};
