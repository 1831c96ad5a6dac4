#include "tools/analyse/findings/finding.h"

static void clear_finding(void *data)
{
	struct finding *finding = data;

	g_free((char *)finding->site);
	g_free((char *)finding->text);
	g_free((char *)finding->chain);
	g_free((char *)finding->cause);
	g_free((char *)finding->cause_site);
}

GArray *finding_list_new(void)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct finding));

	g_array_set_clear_func(list, clear_finding);
	return list;
}

void finding_list_add(GArray *list, struct finding finding)
{
	finding.site = g_strdup(finding.site);
	finding.text = g_strdup(finding.text);
	finding.chain = g_strdup(finding.chain);
	finding.cause = g_strdup(finding.cause);
	finding.cause_site = g_strdup(finding.cause_site);
	g_array_append_val(list, finding);
}

static int most_pressing_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	if (a->class != b->class)
		return a->class - b->class;
	if (a->saving != b->saving)
		return a->saving < b->saving ? 1 : -1;
	return (a->time < b->time) - (a->time > b->time);
}

void finding_list_sort(GArray *list)
{
	g_array_sort(list, most_pressing_first);
}
