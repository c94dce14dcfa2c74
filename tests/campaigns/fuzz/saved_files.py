"""Damaged files through `gb.load`."""

import tempfile
from pathlib import Path

import numpy as np

import gaussib as gb
from case import use
from problems import random_problem


def saved_files(case):
    thing = case.pick(
        lambda: gb.solve(*random_problem(3, 2, case.rng, case.pick((), (2,))), modes=1),
        lambda: gb.fit(case.series(2), past=2, future=2),
        lambda: gb.Moments(past=2, future=2).add(case.series(2)),
        lambda: gb.oscillator(0.5, 1).bottleneck(past=2),
    )()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "saved.npz"
        thing.save(path)
        if case.rng.random() < 0.5:
            data = bytearray(path.read_bytes())
            data[case.rng.integers(len(data))] ^= 1 << case.rng.integers(8)
            path.write_bytes(data[: case.pick(None, case.rng.integers(len(data)))])
        else:
            with np.load(path) as archive:
                arrays = dict(archive)
            name = case.pick(*arrays)
            if arrays[name].dtype.kind in "fi":
                arrays[name] = case.spoil(arrays[name], 1)
            np.savez(path, **arrays)
        loaded = gb.load(path)
    yield from use(case, loaded.bottleneck() if isinstance(loaded, gb.Moments) else loaded)


WEIGHTS = {saved_files: 1}
