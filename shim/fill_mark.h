/* A thread's last chunk ends in zeros. Noting how far it is filled lets a reader tell those from
 * pages that were lost. */
#pragma once

/* For the calling thread, as it or its process ends. It may still record afterwards. */
void fill_mark_set(void);
