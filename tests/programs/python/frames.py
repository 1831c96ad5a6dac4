"""Spends a known time in each of several kinds of Python frame."""
import ctypes
import os
import time


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(5000):
            pass


def größe_测():
    spin(0.2)


def numbers():
    spin(0.2)
    yield 1


def descend(depth):
    return descend(depth - 1) if depth else spin(0.2)


def compare(left, right):
    spin(0.2)
    return 0


def sort_in_c():
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), ctypes.c_size_t(2), ctypes.c_size_t(4), callback)


def save():
    with open("saved", "wb", buffering=0) as out:
        for _ in range(7):
            os.write(out.fileno(), b"x")


def main():
    größe_测()
    sum(numbers())
    descend(400)
    sort_in_c()
    for name in ("first", "other"):
        exec(f"def {name}(): spin(0.1)\n{name}()", {"spin": spin})
    save()
    time.sleep(0.05)


main()
