/* Waits of the C++ library that make no pthread call. */
#include "scenario.h"

#include <barrier>
#include <future>
#include <latch>
#include <map>
#include <string>
#include <thread>

static void barrier()
{
	std::barrier<> meeting(2);
	std::jthread late([&] {
		for (int step = 0; step < STEPS; step++) {
			culprit(culprit_ms);
			meeting.arrive_and_wait();
		}
	});

	for (int step = 0; step < STEPS; step++) {
		innocent(SHORT_MS);
		meeting.arrive_and_wait();
	}
}

static void latch()
{
	for (int step = 0; step < STEPS; step++) {
		std::latch done(1);
		std::jthread late([&] {
			culprit(culprit_ms);
			done.count_down();
		});

		innocent(SHORT_MS);
		done.wait();
	}
}

template <typename Table> static inline __attribute__((always_inline)) void inlined(const Table &)
{
	COMPUTE(culprit_ms);
}

static void async()
{
	std::map<std::string, std::map<int, std::string>> table;

	for (int step = 0; step < STEPS; step++) {
		auto result = std::async(std::launch::async, [&] { inlined(table); });

		innocent(SHORT_MS);
		result.get();
	}
}

int main(int argc, char **argv)
{
	static const scenario scenarios[] = {
		{ "barrier", barrier }, { "latch", latch }, { "async", async }, {}
	};

	return play(argc, argv, scenarios);
}
