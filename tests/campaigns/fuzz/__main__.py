"""Malformed and extreme inputs through the public API: `fuzz [count] [first seed] [module]`.

Each case starts from a valid call and spoils some of its arguments. It must either be refused with
a ValueError or TypeError, or give results that hold no NaN. A crash or a hang ends the program
with the case's traceback; `fuzz 1 SEED` repeats one case.

Every module here but `case` has `WEIGHTS`, which says how often each of its generators runs.
A generator takes a `Case` and yields tuples of results.
"""

import collections
import faulthandler
import importlib
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[2]))

from case import Case

SECONDS_PER_CASE = 120


def weights_of(modules):
    names = sorted({path.stem for path in Path(__file__).parent.glob(f"{modules}.py")})
    found = [importlib.import_module(name) for name in names if name not in ("__main__", "case")]
    return {kind: weight for module in found for kind, weight in module.WEIGHTS.items()}


def outcome(seed, weights):
    case = Case(seed)
    shares = np.array(list(weights.values()))
    kind = case.rng.choice(list(weights), p=shares / shares.sum())
    try:
        for step, values in enumerate(kind(case)):
            if any(np.isnan(value).any() for value in values):
                return f"FAULT: NaN at step {step} of {kind.__name__}"
    except ValueError:
        return "refused"
    except TypeError as error:
        return "FAULT: an unchecked argument" if "incompatible" in str(error) else "refused"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"FAULT: {type(error).__name__} in {kind.__name__}, {frame.name}: {error!s:.60}"
    return "answered"


def main(count=100_000, first=0, modules="*"):
    warnings.simplefilter("ignore")
    faulthandler.enable()
    weights = weights_of(modules)
    seeds = collections.defaultdict(list)
    for seed in range(first, first + count):
        if seed % 1000 == 0 or count <= 1000:
            print(f"seed {seed}", end="\r", file=sys.stderr, flush=True)
        faulthandler.dump_traceback_later(SECONDS_PER_CASE, exit=True)
        seeds[outcome(seed, weights)].append(seed)
    faulthandler.cancel_dump_traceback_later()
    for name, found in sorted(seeds.items()):
        print(f"{len(found):7} {name}", found[:4] if name.startswith("FAULT") else "")
    return any(name.startswith("FAULT") for name in seeds)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:3]), *sys.argv[3:]))
