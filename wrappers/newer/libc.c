/* A build also runs on later glibcs than its own, and wraps their new functions. It must not export
 * those, or a program could find one that its glibc lacks. So they are reached as an optional
 * library's are: see shim/redirect.h. */
#include "shim/shim.h"

/* One hidden reference hides the wrapper's definition too. */
#define NEWER(name)                                     \
	__asm__(".hidden " #name);                      \
	extern char wrapper_of_##name[] __asm__(#name); \
	NAMED_WRAPPER(newer_wrappers, name, wrapper_of_##name)

#if !__GLIBC_PREREQ(2, 30)
NEWER(pthread_mutex_clocklock);
NEWER(pthread_rwlock_clockrdlock);
NEWER(pthread_rwlock_clockwrlock);
NEWER(pthread_cond_clockwait);
NEWER(sem_clockwait);
#endif

#if !__GLIBC_PREREQ(2, 31)
NEWER(pthread_clockjoin_np);
#endif

#if !__GLIBC_PREREQ(2, 33)
NEWER(stat);
NEWER(stat64);
NEWER(lstat);
NEWER(lstat64);
NEWER(fstat);
NEWER(fstat64);
NEWER(fstatat);
NEWER(fstatat64);
#endif

#if !__GLIBC_PREREQ(2, 34)
NEWER(_Fork);
NEWER(execveat);
NEWER(close_range);
NEWER(closefrom);
#endif

#if !__GLIBC_PREREQ(2, 35)
NEWER(epoll_pwait2);
#endif

#if !__GLIBC_PREREQ(2, 38)
NEWER(__isoc23_scanf);
NEWER(__isoc23_vscanf);
NEWER(__isoc23_fscanf);
NEWER(__isoc23_vfscanf);
NEWER(__isoc23_wscanf);
NEWER(__isoc23_vwscanf);
NEWER(__isoc23_fwscanf);
NEWER(__isoc23_vfwscanf);

static const void *find_wrapper(const char *name)
{
	return FIND_NAMED_WRAPPER(newer_wrappers, name);
}

/* A wrapper calls the first definition after ours. The program may have one of its own. */
static void *enter_newer(struct redirect *redirect)
{
	const struct named_wrapper *wrapper = redirect->row;

	return redirect_to(redirect, real_find(wrapper->name) == redirect->target
					     ? wrapper->function
					     : redirect->target);
}

OPTIONAL_INTERFACE(find_wrapper, enter_newer);
#endif
