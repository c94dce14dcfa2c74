"""Recognises Dask's collections without importing it, and runs tasks on the scheduler in use."""

import itertools
import sys
from typing import Any

from gaussib._extras import require
from gaussib._progress import Progress


def is_delayed(value: Any) -> bool:
    module = sys.modules.get("dask.delayed")
    return module is not None and isinstance(value, module.Delayed)


def is_dask_array(value: Any) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(value, module.Array)


def gathered(value: Any) -> Any:
    """A Dask array, or each in a list, as one delayed array.

    `dask.delayed` would optimise each one's graph apart, and so load a shared chunk for each.
    """
    if isinstance(value, list):
        return [gathered(each) for each in value]
    if not is_dask_array(value):
        return value
    return value.rechunk(-1).to_delayed(optimize_graph=False).flat[0]


def compute(result: Any, steps: list[Any], description: str) -> Any:
    """Computes a delayed result, with a bar that counts the delayed `steps` on its way."""
    dask = require("dask", "dask")
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    distributed = sys.modules.get("distributed")
    with Progress(description, len(steps)) as progress:
        if distributed is None or not isinstance(client, distributed.Client):
            keys, done = {step.key for step in steps}, itertools.count(1)

            def count(key: Any, *details: Any) -> None:
                if key in keys:
                    progress.reach(next(done))

            with require("dask.callbacks", "dask").Callback(posttask=count):
                return result.compute()
        # Waiting on the steps themselves would keep their results in the workers' memory.
        future, *marks = client.compute([result, *map(dask.delayed(_forget), steps)])
        try:
            for number, latest in enumerate(
                distributed.as_completed([future, *marks], client.loop)
            ):
                if latest is future:
                    break
                progress.reach(number + 1)
            return future.result()
        finally:
            client.cancel([future, *marks])  # A traceback would keep them running.


def _forget(result: object) -> None:
    return None
