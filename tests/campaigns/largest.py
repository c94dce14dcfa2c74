"""A dense problem of 17,000 variables against its closed form. Σx alone has 2.3 GB."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from problems import check_equicorrelated

if __name__ == "__main__":
    for threads in (2, 4):
        check_equicorrelated(17_000, threads)
        print(f"17,000 variables on {threads} threads: right")
