/* Calls static, inlined and library functions. With -DLIBRARY it is that library. */
#ifdef LIBRARY

static int library_helper(int x)
{
	return x + 1;
}

int library_entry(int x)
{
	return library_helper(x);
}

#else

int library_entry(int x);

static volatile int sum;

static inline __attribute__((always_inline)) void inlined(void)
{
	sum++;
}

static __attribute__((noinline)) void inner(void)
{
	inlined();
}

static __attribute__((noinline)) void outer(void)
{
	inner(); /* The tests know this line's number. */
	sum = library_entry(sum);
}

int main(void)
{
	outer();
	outer();
	return sum != 4;
}

#endif
