"""One table, which the tests of inputs save and hold in many ways."""

import numpy as np
import pandas as pd

VALUES = (np.random.default_rng(0).standard_normal((400, 2)) * [900, 1]).round(2)
FRAME = pd.DataFrame({"YEAR": np.arange(1600, 2000), "débit": VALUES[:, 0], "b": VALUES[:, 1]})
CLEAN = FRAME.to_csv(index=False)
DAYS = pd.date_range("2024-01-01", periods=400)
