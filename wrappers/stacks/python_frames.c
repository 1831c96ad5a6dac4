#include "wrappers/stacks/python_frames.h"

enum {
	MOST_IN_RUN = 4096 /* A list of frames that is half made may go round in a circle. */
};

/* Those of one call of the interpreter. */
static void add_run(struct python_walk *walk, struct frame_list *list)
{
	struct python_frame frame = { 0 };

	for (int left = MOST_IN_RUN; !frame.called_from_c && python_walk_next(walk, &frame);
	     left--) {
		if (frame.function && list->count < list->capacity)
			list->functions[list->count++] = walk_function_of_script(
				frame.function, list->exact ? frame.line : frame.function);
		if (!left || list->count == list->capacity)
			walk->frame = 0;
	}
}

static bool has_frames(const struct python_walk *walk)
{
	return walk->frame && !walk->is_broken;
}

/* A compiler moves rare parts of the evaluator into a function of their own, so its name is used
 * only where nothing else shows which frame it is. */
bool python_frames_add(struct python_walk *walk, const struct frame_rule *rule, uintptr_t end,
		       struct frame_list *list)
{
	bool runs_python = rule->is_python_evaluator;

	for (int left = MOST_IN_RUN; left && has_frames(walk); left--) {
		uintptr_t place = python_walk_native_place(walk);

		if (place ? place >= end : !rule->is_python_evaluator)
			break;
		add_run(walk, list);
		runs_python = true;
		if (!place)
			break;
	}
	return runs_python || interpreter.is_whole_object;
}

void python_frames_add_rest(struct python_walk *walk, struct frame_list *list)
{
	for (int left = MOST_IN_RUN; left && has_frames(walk); left--)
		add_run(walk, list);
}
