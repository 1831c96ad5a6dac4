"""Runs count_signals under tracerun, signals it in the way that is named, and prints its output."""
import os
import pty
import signal
import subprocess
import sys
import time

COMMAND = ["tracerun", "-q", "-f", "-o", "trace", "./app"]


def by_kill(targets, arguments):
    launcher = subprocess.Popen(COMMAND + arguments, stdout=subprocess.PIPE, text=True,
                                start_new_session=True)
    launcher.stdout.readline()
    children = f"/proc/{launcher.pid}/task/{launcher.pid}/children"
    while os.path.exists(children) and len(open(children).read().split()) < 2:
        time.sleep(0.01)
    for number in signal.SIGUSR1, signal.SIGRTMIN:
        for target in targets:
            (os.killpg if target == "group" else os.kill)(launcher.pid, number)
            print(launcher.stdout.readline(), end="")
            time.sleep(0.2)
    launcher.terminate()
    print(launcher.communicate()[0], end="")


def by_terminal():
    shell, terminal = pty.fork()
    if shell == 0:
        os.execvp("bash", ["bash", "--norc", "--noediting", "+o", "history", "-i"])
    seen = ""

    def type_and_await(keys, answer):
        nonlocal seen
        start = len(seen)
        os.write(terminal, keys.encode())
        while answer not in seen[start:]:
            seen += os.read(terminal, 4096).decode()

    type_and_await(" ".join(COMMAND) + "\n", "ready")
    type_and_await("\x03", "got 2")
    type_and_await("\x1a", "Stopped")
    type_and_await("fg\n", "./app")
    time.sleep(0.3)
    type_and_await("\x03", "got 2")
    type_and_await("\x1a", "Stopped")
    type_and_await("bg; kill %1; wait %1; echo status $?.\n", "status 0.")
    print(seen.count("got 2"), seen.count("end\r"))


signal.alarm(100)
if sys.argv[1] == "terminal":
    by_terminal()
else:
    by_kill(sys.argv[1].split(","), sys.argv[2:])
