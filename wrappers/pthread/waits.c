/* Calls that wake or wait, and have no owner to record. */
#include "shim/shim.h"

#include <pthread.h>
#include <semaphore.h>

#define WRAP(name, parameters, arguments) \
	WRAP_PLAIN(INTERFACE_PTHREAD, ROLE_WRAPPER, int, name, parameters, arguments)

WRAP(pthread_cond_signal, (pthread_cond_t * condition), (condition))
WRAP(pthread_cond_broadcast, (pthread_cond_t * condition), (condition))
WRAP(pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier))
WRAP(sem_post, (sem_t * semaphore), (semaphore))
WRAP(sem_wait, (sem_t * semaphore), (semaphore))
WRAP(sem_trywait, (sem_t * semaphore), (semaphore))
WRAP(sem_timedwait, (sem_t * semaphore, const struct timespec *until), (semaphore, until))
#if __GLIBC_PREREQ(2, 30)
WRAP(sem_clockwait, (sem_t * semaphore, clockid_t clock, const struct timespec *until),
     (semaphore, clock, until))
#endif

#ifdef __x86_64__
CURRENT_VERSION(pthread_cond_signal, "GLIBC_2.3.2");
CURRENT_VERSION(pthread_cond_broadcast, "GLIBC_2.3.2");
PASS_ON_FIRST_VERSION(pthread_cond_signal, (void *condition), (condition));
PASS_ON_FIRST_VERSION(pthread_cond_broadcast, (void *condition), (condition));
#endif
