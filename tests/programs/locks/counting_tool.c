/* Another preloaded tool, which takes the place of pthread_mutex_lock and says when it is called.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

int pthread_mutex_lock(pthread_mutex_t *lock)
{
	int (*next)(pthread_mutex_t *) = dlsym(RTLD_NEXT, "pthread_mutex_lock");

	if (lock->__data.__kind == PTHREAD_MUTEX_ERRORCHECK && write(1, "seen\n", 5) != 5)
		_exit(1);
	return next(lock);
}
