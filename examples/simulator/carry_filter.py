"""Learns a filter and fits an encoder, runs the C++ simulator with them, and checks its outputs.

python carry_filter.py SIMULATOR [directory]
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

import gaussib as gb

simulator = Path(sys.argv[1]).resolve()
directory = Path(sys.argv[2] if len(sys.argv) > 2 else ".")
directory.mkdir(parents=True, exist_ok=True)

process = gb.oscillator(0.5, 0.5, observe="position", sensor_var=0.05)
learned = gb.learn_recursive(process, states=2, rate=3, future=2)
(directory / "filter.txt").write_text(learned.to_text())
encoder = gb.fit(process.sample(20_000, rng=1) + 5, past=4, future=2).encoder(rate=3)
(directory / "encoder.txt").write_text(encoder.to_text())
subprocess.run([simulator, directory], check=True)

trace = np.loadtxt(directory / "trace.csv", delimiter=",", skiprows=1)
readings = trace[:, 1]
in_python = np.hstack([learned.run(readings)[3:], encoder.transform(readings)])
scale = in_python.std(axis=0)
np.testing.assert_allclose(trace[3:, 3:] / scale, in_python / scale, rtol=0, atol=1e-12)
print(f"The outputs at {len(in_python)} steps are the same in C++ and in Python.")
