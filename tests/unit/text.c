#include "tools/base/text.h"

#include <criterion/criterion.h>

Test(text, control_bytes_and_invalid_utf8_cannot_reach_a_terminal)
{
	cr_assert_str_eq(text_printable("a\033[2J\n\xc2\x9b\xff"),
			 "a\\x1b[2J\\x0a\\x9b\xef\xbf\xbd");
}

Test(text, counts_are_grouped_by_thousands)
{
	cr_assert_str_eq(text_count(999), "999");
	cr_assert_str_eq(text_count(1234567), "1,234,567");
}

Test(text, times_keep_three_digits)
{
	cr_assert_str_eq(text_seconds(1.234), "1.23 s");
	cr_assert_str_eq(text_seconds(0.04567), "45.7 ms");
	cr_assert_str_eq(text_seconds(0.9999), "1.00 s");
	cr_assert_str_eq(text_seconds(789e-9), "789 ns");
}
