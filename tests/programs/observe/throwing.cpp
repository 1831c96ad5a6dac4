// Throws for a while, and leaks one vector.
#include <cstdio>
#include <ctime>
#include <stdexcept>
#include <vector>

static std::vector<int> *make_table()
{
	return new std::vector<int>(1000);
}

int main()
{
	make_table();
	while (std::clock() < CLOCKS_PER_SEC / 5) {
		try {
			throw std::runtime_error("expected");
		} catch (const std::runtime_error &) {
		}
	}
	return std::puts("ok") < 0;
}
