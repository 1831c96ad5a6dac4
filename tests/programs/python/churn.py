"""Makes and frees frames, code and threads as fast as it can, and prints a result."""
import asyncio
import multiprocessing
import os
import signal
import sys
import threading


def descend(depth):
    return descend(depth - 1) + 1 if depth else sum(map(lambda x: x, (i for i in range(9))))


class Closer:
    def __del__(self):
        os.close(os.open("/dev/null", os.O_RDONLY))


async def tick():
    await asyncio.sleep(0)
    return Closer() and 1


def churn(rounds):
    total = 0
    for i in range(rounds):
        scope = {"descend": descend}
        exec(f"def f{i}(): return descend({i % 700})", scope)
        total += scope[f"f{i}"]() + asyncio.run(tick())
    return total


def forever():
    while True:
        sorted(range(99), key=lambda x: -x)


if __name__ == "__main__":
    rounds = int(sys.argv[1])
    with multiprocessing.get_context("fork").Pool(2) as pool:
        totals = pool.map(churn, [rounds] * 2)
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    threads = [threading.Thread(target=lambda: totals.append(churn(rounds))) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    signal.setitimer(signal.ITIMER_REAL, 0)
    threading.Thread(target=forever, daemon=True).start()
    print(totals)
