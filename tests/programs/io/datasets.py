"""Writes and reads parts of three datasets through h5py."""
import h5py
import numpy


def save():
    with h5py.File("data.h5", "w") as file:
        file["grid/heat"] = numpy.ones((500, 100))
        packed = file.create_dataset("packed", (100_000,), "i2", compression="gzip")
        packed[:30_000] = 7
        raw = file.create_dataset("raw", (64,), "u1", chunks=(32,))
        raw.id.write_direct_chunk((32,), bytes(32))


def load():
    with h5py.File("data.h5") as file:
        assert file["grid/heat"][::5, :10].sum() == 1000
        assert len(file["raw"].id.read_direct_chunk((32,))[1]) == 32
        try:
            file["absent"]
        except KeyError as error:
            print("absent" in str(error))


save()
load()
