/* Takes a lock 100 times that no other thread wants. */
#include <pthread.h>

int main(void)
{
	static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

	for (int i = 0; i < 100; i++)
		if (pthread_mutex_lock(&lock) || pthread_mutex_unlock(&lock))
			return 1;
	return 0;
}
