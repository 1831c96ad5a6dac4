/* What the parts of the page's data are made of. page/packed.js reads the packed ones. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdint.h>

enum {
	DATA_LONGEST_LABEL = 60,
	DATA_LONGEST_NAME = 400,
};

/* JSON that cannot end or confuse the script element that holds it. Releases `value`. */
char *data_serialise(json_object *value);

/* Printable text of about `longest` characters at most. A longer one loses its middle. */
json_object *data_text(const char *raw, long longest);

static inline void data_set_number(json_object *object, const char *key, uint64_t number)
{
	json_object_object_add(object, key, json_object_new_int64((int64_t)number));
}

static inline void data_set_flag(json_object *object, const char *key, int flag)
{
	json_object_object_add(object, key, json_object_new_boolean(flag));
}

/* Appends it in groups of seven bits, the lowest first. */
void data_pack(GByteArray *bytes, uint64_t number);

/* As base64. Frees `bytes`. */
json_object *data_packed(GByteArray *bytes);
