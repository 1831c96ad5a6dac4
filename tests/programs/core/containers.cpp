// Leans on the standard library, whose tiny functions far outnumber its own.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

namespace model
{
struct Table {
	std::vector<long> values;
	std::map<long, long> counts;

	void fill(long seed, int size)
	{
		values.clear();
		for (int i = 0; i < size; i++)
			values.push_back(seed = (seed * 1103515245 + 12345) % 1000003);
	}

	void arrange()
	{
		std::sort(values.begin(), values.end());
		for (long value : values)
			counts[value % 100]++;
	}
};
} // namespace model

int main(int argc, char **argv)
{
	model::Table table;

	for (long round = std::atol(argv[1]); round; round--) {
		table.fill(round, 1000);
		table.arrange();
	}
	return table.counts.empty();
}
