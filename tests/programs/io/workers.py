"""workers.py fork|spawn: four tasks in two processes, each writing a file and reading it back."""
import multiprocessing
import sys


def round_trip(number):
    with open(f"part{number}.dat", "wb") as file:
        file.write(bytes(100000))
    with open(f"part{number}.dat", "rb") as file:
        return len(file.read())


if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        print(sum(pool.map(round_trip, range(4))))
