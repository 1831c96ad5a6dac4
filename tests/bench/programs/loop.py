"""A loop in pure Python, a dozen frames deep. Prints its milliseconds."""
import time


def step(x):
    return x * 3 % 7


def loop(depth):
    if depth:
        return loop(depth - 1)
    total = 0
    for i in range(5_000_000):
        total += step(i)
    return total


start = time.perf_counter()
loop(10)
print(1000 * (time.perf_counter() - start))
