#include "tools/report/html/data.h"

#include "tools/base/text.h"

char *data_serialise(json_object *value)
{
	GString *safe = g_string_new(NULL);

	for (const char *at = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
	     *at; at++) {
		if (*at == '<')
			g_string_append(safe, "\\u003c");
		else
			g_string_append_c(safe, *at);
	}
	json_object_put(value);
	return g_string_free(safe, FALSE);
}

json_object *data_text(const char *raw, long longest)
{
	g_autofree char *text = text_printable(raw);
	long length = g_utf8_strlen(text, -1);

	if (length <= longest)
		return json_object_new_string(text);

	g_autofree char *head = g_utf8_substring(text, 0, longest / 2);
	g_autofree char *cut = g_strconcat(
		head, "...", g_utf8_offset_to_pointer(text, length - longest / 2), NULL);
	return json_object_new_string(cut);
}

void data_pack(GByteArray *bytes, uint64_t number)
{
	do {
		guint8 byte = (number & 0x7f) | (number > 0x7f ? 0x80 : 0);

		g_byte_array_append(bytes, &byte, 1);
	} while (number >>= 7);
}

json_object *data_packed(GByteArray *bytes)
{
	g_autofree char *text = g_base64_encode(bytes->data, bytes->len);

	g_byte_array_unref(bytes);
	return json_object_new_string(text);
}
