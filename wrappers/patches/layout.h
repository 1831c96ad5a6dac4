/* What the assembly code and the C code of this folder agree on. */
#pragma once

/* The return stubs are followed by as many struct return_target, each as far from its stub. */
#define RETURN_STUB_SIZE 32
#define MOST_RETURN_STUBS 262144
#define RETURN_STUBS_SIZE (RETURN_STUB_SIZE * MOST_RETURN_STUBS)

/* In a stub: where the function returns to, and from where on its true return address is pushed. */
#define STUB_RETURN_POINT 6
#define STUB_HAS_PUSHED 12

/* A trampoline goes on at the address that lies so far below the stack pointer. */
#define NEXT_ADDRESS_DEPTH 112
