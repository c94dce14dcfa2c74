"""The default `fit` on every recording with a known answer.

python tests/campaigns/battery.py [--write] [--effort 3] [--seed 1] [part of a row's name ...]
"""

import argparse
import re
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from recordings.known_answers import FIRST, SECOND, judge

PAGE = Path(__file__).parents[2] / "docs" / "estimator.md"


def line(row, verdict):
    truth = "{:.2f} to {:.2f}".format(*row.truth) if isinstance(row.truth, tuple) else None
    share = "" if verdict.share != verdict.share else f"{verdict.share:.0%}"
    shares = (share, "") if row.truth == 0 else ("", share)
    cells = (row.name, truth or f"{row.truth:.3f}", f"{verdict.mean:.3f}", *shares)
    return f"| {' | '.join(cells)} |" + ("" if verdict.holds else " FAILS")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--effort", type=float, default=3, help="times each row's repeats")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="rewrite the manual's table")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    lines = ["| recording | true | read | keep a mode | intervals cover |", "| --- " * 5 + "|"]
    for row in FIRST + SECOND:
        if any(name in row.name for name in options.names or [""]):
            lines.append(line(row, judge(row, options.effort, options.seed)))
            print(lines[-1], flush=True)
    if options.write:
        table = "\n".join(["<!-- battery -->", *lines, "<!-- battery -->"])
        PAGE.write_text(
            re.sub("<!-- battery -->.*<!-- battery -->", table, PAGE.read_text(), flags=re.S)
        )
    sys.exit(any(each.endswith("FAILS") for each in lines))
