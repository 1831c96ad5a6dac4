/* A library with its own mtx_lock(), whose type and result are not glibc's, and a program for it.
 */
#include <pthread.h>

long mtx_lock(long first, long second, pthread_mutex_t *mutex, long result);

#ifdef LIBRARY
long mtx_lock(long first, long second, pthread_mutex_t *mutex, long result)
{
	return pthread_mutex_lock(mutex) ? 0 : result;
}
#else
int main(void)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	return mtx_lock(1, 2, &mutex, 1L << 40) != 1L << 40;
}
#endif
