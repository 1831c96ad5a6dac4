// For a build with a sanitizer: threads that allocate and work, and a signal's handler.
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

static volatile sig_atomic_t handled;

__attribute__((noinline)) static void churn()
{
	for (timespec used = {}; used.tv_nsec < 100000000;
	     clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used)) {
		std::vector<std::string> words(200, std::string(100, 'x'));

		free(strdup(words.back().c_str()));
	}
}

int main()
{
	struct sigaction action = {};
	std::thread first(churn), second(churn);

	action.sa_handler = [](int) { handled = 1; };
	action.sa_flags = SA_ONSTACK;
	sigaction(SIGUSR1, &action, nullptr);
	raise(SIGUSR1);
	first.join();
	second.join();
	return puts(handled ? "ok" : "no signal") < 0;
}
