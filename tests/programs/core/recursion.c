/* Recurses so briskly that it is throttled while its outer calls are open, and then makes one more
 * call from main. */
static __attribute__((noinline)) long branch(int depth)
{
	return depth ? branch(depth - 1) + branch(depth - 1) : 1;
}

static __attribute__((noinline)) int last(long leaves)
{
	return leaves != 1 << 18;
}

int main(void)
{
	return last(branch(18));
}
