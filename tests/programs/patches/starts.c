/* Calls each function of starts.S twice. */
extern int (*const all_functions[])(int);

int main(void)
{
	for (int i = 0; all_functions[i / 2]; i++)
		if (all_functions[i / 2](3) != 7)
			return 10 + i / 2;
	return 0;
}
