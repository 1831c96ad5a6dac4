"""Two ranks exchange Python objects, which mpi4py receives through matched probes."""
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    for size in range(5):
        world.send({"values": list(range(size))}, dest=1, tag=size)
    assert world.irecv(source=1).wait() == "thanks"
else:
    for size in range(5):
        assert len(world.recv()["values"]) == size
    world.isend("thanks", dest=0).wait()
assert world.allgather(world.rank) == [0, 1]
