"""Two threads take turns at the GIL, each in many functions."""
import threading

for number in range(10):
    exec(f"def part{number}():\n    for _ in range(500000):\n        pass")


def work():
    for _ in range(6):
        for number in range(10):
            globals()[f"part{number}"]()


threads = [threading.Thread(target=work) for _ in range(2)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
