/* Attributes for code that runs inside the traced process. Symbols are hidden by default. */
#pragma once

/* A function that takes the place of libc's, MPI's or another library's. */
#define SHIM_EXPORT __attribute__((visibility("default")))

/* After a declaration: libshim's modules may use it too. The prefix keeps it from the program. */
#define SHIM_API(name) __asm__("tracerun_shim_" #name) __attribute__((visibility("default")))

/* The default model calls into the loader, which may allocate. */
#define SHIM_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define SHIM_INLINE static inline __attribute__((always_inline))

/* In a wrapper: where the program called it. */
#define CALL_SITE __builtin_return_address(0)
/* Its stack address, which is lower in the calls beneath it. */
#define CALL_FRAME ((uintptr_t)__builtin_dwarf_cfa())

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Keeps the compiler from moving memory accesses across it, as seen by a signal handler. */
#define signal_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)
