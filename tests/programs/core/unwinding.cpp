// Leaves calls by an exception and by longjmp, and goes on calling after each.
#include <csetjmp>

#define CALLED extern "C" __attribute__((noinline))

static std::jmp_buf target;

CALLED void thrower()
{
	throw 1;
}

CALLED void relay()
{
	thrower();
}

CALLED void afterwards()
{
	__asm__ volatile("");
}

// The outermost call is the jump's target, which no leave could tell from the innermost.
CALLED void descend(int levels)
{
	if (levels == 2 && setjmp(target))
		afterwards();
	else if (levels)
		descend(levels - 1);
	else
		std::longjmp(target, 1);
}

int main()
{
	for (int i = 0; i < 2; i++) {
		try {
			relay();
		} catch (int) {
			afterwards();
		}
	}
	descend(2);
}
