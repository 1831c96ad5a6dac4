"""One thread keeps the GIL through a long call, while two others want it."""
import sys
import threading
import time


def hog():
    time.sleep(0.05)
    sys.setswitchinterval(10)
    end = time.monotonic() + 0.5
    while time.monotonic() < end:
        pass
    time.sleep(0.01)


def nap():
    for _ in range(50):
        time.sleep(0.005)


threads = [threading.Thread(target=target) for target in (hog, nap, nap)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
