/* Throws through several frames, rethrows, and throws out of std::call_once,
 * checking that every destructor runs and the once-flag can be retried.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: thrower 500
 * calls: relay 100
 * calls: released 500
 * calls: initialise 2
 */
#include <cstdio>
#include <err.h>
#include <mutex>
#include <stdexcept>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static int live, attempts;

extern "C" void released()
{
	live--;
}

struct Guard {
	Guard()
	{
		live++;
	}
	~Guard()
	{
		released();
	}
};

extern "C" void thrower(int levels)
{
	Guard guard;
	if (levels == 1)
		throw std::runtime_error("bottom");
	if (levels > 1)
		thrower(levels - 1);
}

extern "C" void relay()
{
	try {
		thrower(5);
	} catch (...) {
		throw;
	}
}

extern "C" void initialise()
{
	if (++attempts == 1)
		throw std::runtime_error("not yet");
}

int main()
{
	std::once_flag once;
	int caught = 0;
	for (int i = 0; i < 103; i++) {
		try {
			if (i < 100)
				relay();
			else
				std::call_once(once, initialise);
		} catch (const std::runtime_error &) {
			caught++;
		}
	}
	CHECK(caught == 101 && live == 0 && attempts == 2);
	std::printf("caught %d\n", caught);
}
