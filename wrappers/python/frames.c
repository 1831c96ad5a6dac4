#include "wrappers/python/frames.h"

#include "wrappers/python/gil.h"

enum {
	PAGE = 4096,
	LONGEST_TEXT = 4096, /* Characters. */
	LARGEST_TABLE = 1 << 26,
	FARTHEST_ENTRY = 1024, /* Frames. */
	CODE_TAG_BITS = 3,
};

/* The second word of a string's head. */
enum text_state {
	TEXT_WIDTH_SHIFT = 2,
	TEXT_WIDTH_MASK = 7,
	TEXT_COMPACT = 1 << 5,
	TEXT_ASCII = 1 << 6,
};

#define MEMBER(type, object, offset) (*(const volatile type *)((object) + (offset)))

/* A page is known only for one walk, since Python unmaps what it has freed. */
static bool may_read(struct python_walk *walk, uintptr_t start, size_t size)
{
	walk->is_broken |= start < PAGE || start % 8 || start + size < start;
	if (walk->is_trusted)
		return !walk->is_broken;
	for (uintptr_t page = start / PAGE; !walk->is_broken && page * PAGE < start + size;
	     page++) {
		uintptr_t *known = &walk->readable_pages[page % PYTHON_KNOWN_PAGES];

		walk->is_broken = *known != page && !memory_is_readable(page * PAGE);
		*known = page;
	}
	return !walk->is_broken;
}

static bool has_type(struct python_walk *walk, uintptr_t object, uintptr_t type, size_t head_size)
{
	if (may_read(walk, object, head_size))
		walk->is_broken = MEMBER(uintptr_t, object, PYTHON_OBJECT_TYPE) != type;
	return !walk->is_broken;
}

/* As it shuts down, the interpreter frees the states of threads that still run. */
static uintptr_t thread_state(void)
{
	struct mute earlier = span_mute(INTERFACE_FUNCTIONS);
	void *state = interpreter.is_initialized() ? interpreter.thread_state() : NULL;

	span_unmute(earlier);
	return (uintptr_t)state;
}

bool python_walk_begin(struct python_walk *walk, bool in_call)
{
	if (gil_use == GIL_NEVER_TAKEN || !interpreter_may_be_called())
		return false;

	const struct python_layout *layout = interpreter.layout;
	uintptr_t thread = thread_state();

	if (!thread)
		return false;
	*walk = (struct python_walk){ .is_trusted = in_call && gil_use == GIL_RELEASED };
	if (layout->thread_c_frame)
		walk->c_frame = MEMBER(uintptr_t, thread, layout->thread_c_frame);
	if (layout->thread_top)
		walk->frame = MEMBER(uintptr_t, thread, layout->thread_top);
	else if (may_read(walk, walk->c_frame, layout->c_frame_top + sizeof(void *)))
		walk->frame = MEMBER(uintptr_t, walk->c_frame, layout->c_frame_top);
	return walk->frame || walk->is_broken;
}

/* One that is of a subclass has its characters elsewhere, and is taken as empty. */
static struct script_text read_text(struct python_walk *walk, uintptr_t object)
{
	const struct python_layout *layout = interpreter.layout;
	struct script_text none = { "", 0, 1 };

	if (!may_read(walk, object, layout->ascii_data) ||
	    MEMBER(uintptr_t, object, PYTHON_OBJECT_TYPE) != interpreter.text_type)
		return none;

	uint32_t state = MEMBER(uint32_t, object, PYTHON_TEXT_STATE);
	uint64_t length = MEMBER(uint64_t, object, PYTHON_OBJECT_LENGTH);
	uintptr_t data = object + (state & TEXT_ASCII ? layout->ascii_data : layout->wide_data);
	struct script_text text = { (const void *)data,
				    length < LONGEST_TEXT ? length : LONGEST_TEXT,
				    state >> TEXT_WIDTH_SHIFT & TEXT_WIDTH_MASK };

	return (state & TEXT_COMPACT) && __builtin_popcount(text.width) == 1 &&
			       may_read(walk, data, (size_t)text.length * text.width)
		       ? text
		       : none;
}

static int offset_in_code(uintptr_t frame, uintptr_t code)
{
	const struct python_layout *layout = interpreter.layout;

	if (!layout->code_body)
		return (int)(MEMBER(uint32_t, frame, layout->frame_position) * layout->index_unit);
	return (int)(MEMBER(uintptr_t, frame, layout->frame_position) - code - layout->code_body);
}

/* 0 where the instruction has none. */
static uint32_t read_line(struct python_walk *walk, uintptr_t frame, uintptr_t code)
{
	uintptr_t table = MEMBER(uintptr_t, code, interpreter.layout->code_lines);

	if (!has_type(walk, table, interpreter.bytes_type, PYTHON_BYTES_DATA))
		return 0;

	uint64_t size = MEMBER(uint64_t, table, PYTHON_OBJECT_LENGTH);
	if (size > LARGEST_TABLE || !may_read(walk, table + PYTHON_BYTES_DATA, size + 1))
		return 0;

	struct mute earlier = span_mute(INTERFACE_FUNCTIONS);
	int line = interpreter.line_at((const void *)code, offset_in_code(frame, code));

	span_unmute(earlier);
	return line > 0 ? (uint32_t)line : 0;
}

static void describe(struct python_walk *walk, uintptr_t frame, struct python_frame *described)
{
	const struct python_layout *layout = interpreter.layout;
	uintptr_t code = MEMBER(uintptr_t, frame, layout->frame_code) & ~(uintptr_t)CODE_TAG_BITS;

	if (!has_type(walk, code, interpreter.code_type, layout->code_lines + sizeof(void *)))
		return;

	struct script_line line = { .first_line = MEMBER(uint32_t, code, layout->code_first_line) };
	if (!line.first_line)
		return;
	line.function = read_text(walk, MEMBER(uintptr_t, code, layout->code_name));
	line.file = read_text(walk, MEMBER(uintptr_t, code, layout->code_file));
	line.line = read_line(walk, frame, code);
	if (walk->is_broken)
		return;

	struct script_places places = script_places_of(&line);
	*described = (struct python_frame){ places.line, places.function, places.is_library };
}

static bool may_read_frame(struct python_walk *walk, uintptr_t frame)
{
	const struct python_layout *layout = interpreter.layout;
	size_t last = layout->frame_owner ?: layout->frame_is_entry ?: layout->frame_position;

	return may_read(walk, frame, last + sizeof(uint32_t));
}

static bool marks_call_from_c(uintptr_t frame)
{
	uint8_t owner = interpreter.layout->frame_owner;

	return owner && MEMBER(uint8_t, frame, owner) >= PYTHON_OWNED_BY_C;
}

bool python_walk_next(struct python_walk *walk, struct python_frame *described)
{
	const struct python_layout *layout = interpreter.layout;
	uintptr_t frame = walk->frame;

	*described = (struct python_frame){ 0 };
	if (!frame || !may_read_frame(walk, frame))
		return false;
	if (!marks_call_from_c(frame))
		describe(walk, frame, described);
	described->called_from_c = layout->frame_owner ? marks_call_from_c(frame)
				   : layout->frame_is_entry
					   ? MEMBER(uint8_t, frame, layout->frame_is_entry)
					   : true;
	walk->frame = MEMBER(uintptr_t, frame, layout->frame_caller);
	if (described->called_from_c && layout->c_frame_caller && walk->c_frame &&
	    may_read(walk, walk->c_frame, layout->c_frame_caller + sizeof(void *)))
		walk->c_frame = MEMBER(uintptr_t, walk->c_frame, layout->c_frame_caller);
	return !walk->is_broken;
}

uintptr_t python_walk_native_place(struct python_walk *walk)
{
	uintptr_t frame = walk->frame;

	if (!interpreter.layout->frame_owner)
		return walk->c_frame;
	for (int left = FARTHEST_ENTRY; left && frame && may_read_frame(walk, frame); left--) {
		if (marks_call_from_c(frame))
			return frame;
		frame = MEMBER(uintptr_t, frame, interpreter.layout->frame_caller);
	}
	return 0;
}
