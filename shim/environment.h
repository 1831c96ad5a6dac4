/* Reads the process's arguments and environment. */
#pragma once

/* The process's arguments, which end with NULL. */
char **environment_arguments(void);

/* The process's environment, also before libc has set `environ`. */
char **environment_current(void);

/* The value of `name` in `environment`, which may be NULL; or NULL. */
const char *environment_get(char *const *environment, const char *name);

/* The value in `entry` if that sets `name`; else NULL. */
const char *environment_value(const char *entry, const char *name);
