// Scopes that an exception leaves, in a static initialiser, and named by a temporary.
#include "shim/tracerun.h"

#include <string>

static int initialise()
{
	TRACERUN_SCOPE("initialise", nullptr);
	return 0;
}

static int status = initialise();

template <int number> void fail()
{
	TRACERUN_SCOPE(("a name too long to be stored inline " + std::to_string(number)).c_str(),
		       "c++");
	throw number;
}

int main()
{
	TRACERUN_SCOPE("outer", "c++");
	try {
		fail<1>();
	} catch (int) {
		tracerun_instant("caught", "c++");
	}
	return status;
}
