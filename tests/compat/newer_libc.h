/* For programs that use these, on a glibc that lacks them. It stands in front of their source. */
#define closefrom(first) close_range(first, ~0U, 0)
#define close_range(first, last, flags) syscall(436, first, last, flags)
