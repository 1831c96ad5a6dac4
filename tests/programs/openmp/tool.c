/* An OMPT tool that only shows that it was asked. */
#include <stdio.h>

void *ompt_start_tool(unsigned version, const char *runtime);

void *ompt_start_tool(unsigned version, const char *runtime)
{
	puts("the tool was asked");
	return NULL;
}
