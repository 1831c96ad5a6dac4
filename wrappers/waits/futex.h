/* Futexes that are reached through syscall(), as by std::future, std::latch, TBB and Rust. */
#pragma once

/* Takes the place of syscall(SYS_futex, ...), which was called from `site`. */
long futex_call(const void *site, long address, long operation, long c, long d, long e, long f);
