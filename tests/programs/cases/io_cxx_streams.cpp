/* Uses C++ file streams, which open through stdio and then use the descriptor, and the standard
 * streams, which go through stdio a byte at a time.
 * build:
 * status: 0
 * io: numbers.txt 50000 50000
 * io: echo.txt 0 50000
 * io: copy.txt 50000 50000
 */
#include <cstdio>
#include <fstream>
#include <iostream>
#include <string>

int main()
{
	{
		std::ofstream numbers("numbers.txt");

		for (int i = 0; i < 10000; i++)
			numbers << 1000 + i % 9000 << '\n';
	}
	std::ofstream("copy.txt") << std::ifstream("numbers.txt").rdbuf();
	if (!freopen("copy.txt", "r", stdin) || !freopen("echo.txt", "w", stdout))
		return 1;
	for (int number; std::cin >> number;)
		std::cout << number << '\n';
	return 0;
}
