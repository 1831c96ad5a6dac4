"""Two threads take turns at the GIL, each in many functions."""
import threading

for number in range(10):
    exec(f"def part{number}():\n    for _ in range(500000):\n        pass")


def work():
    for _ in range(6):
        for number in range(10):
            globals()[f"part{number}"]()


def start():
    # It lets go of the GIL itself a few times, which does not make it the cause.
    for _ in range(2000000):
        pass
    work()


threads = [threading.Thread(target=start) for _ in range(2)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
