"""Solves a Dask batch of covariances on the scheduler in use, and gathers one result."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from gaussib._arguments import ErrorPolicy, common_shape, matrices, mode_limit, tolerates_errors
from gaussib._bottleneck import Bottleneck
from gaussib._dask import compute, gathered, is_dask_array
from gaussib._extras import require
from gaussib._state import State

_COVARIANCES = ("cov_x", "cov_y", "cov_xy")
_MODES = ("correlations", "eigenvalues", "vectors", "ranks", "tails")

Region = tuple[slice, ...]
Solver = Callable[..., Bottleneck]


def is_remote_batch(*covariances: Any) -> bool:
    return any(is_dask_array(cov) and cov.ndim > 2 and cov.size != 0 for cov in covariances)


def solve_remotely(
    solve: Solver,
    given: tuple[Any, ...],
    modes: int | None,
    errors: ErrorPolicy,
    threads: int | None,
) -> Bottleneck:
    """Calls `solve` in one task for each chunk of the Dask array that has the most."""
    dask = require("dask", "dask")
    mode_limit(modes)
    tolerates_errors(errors)
    arrays = [
        cov if is_dask_array(cov) and cov.ndim >= 2 else matrices(name, cov)
        for name, cov in zip(_COVARIANCES, given, strict=True)
    ]
    if any(np.isnan(cov.shape).any() for cov in arrays):
        raise ValueError(
            "a covariance has chunks of unknown size; call compute_chunk_sizes() first"
        )
    shape = common_shape("cov_x, cov_y and cov_xy", *(cov.shape[:-2] for cov in arrays))
    arrays = [cov[(None,) * (len(shape) + 2 - cov.ndim)] for cov in arrays]
    regions = list(itertools.product(*(_cuts(arrays, *axis) for axis in enumerate(shape))))
    tasks = [
        dask.delayed(_solve_region)(
            solve,
            [gathered(cov[_within(region, cov)]) for cov in arrays],
            region,
            modes,
            errors,
            threads or 1,
        )
        for region in regions
    ]
    parts = compute(dask.delayed(list)(tasks), tasks, "solving")
    for part in parts:
        if isinstance(part, ValueError):
            raise part
    return Bottleneck._from_state(_joined(parts, regions, shape, arrays))


def _cuts(arrays: list[Any], axis: int, size: int) -> list[slice]:
    chunkings = [
        cov.chunks[axis] for cov in arrays if is_dask_array(cov) and cov.shape[axis] == size
    ]
    ends = np.cumsum(max(chunkings, key=len, default=[size])).tolist()
    return [slice(*pair) for pair in itertools.pairwise(sorted({0, *ends}))] or [slice(0, 0)]


def _within(region: Region, cov: Any) -> Region:
    """The region's part of an array that broadcasts to the batch."""
    sizes = cov.shape[:-2]
    return tuple(slice(None) if size == 1 else cut for cut, size in zip(region, sizes, strict=True))


def _solve_region(
    solve: Solver,
    covariances: list[Any],
    region: Region,
    modes: int | None,
    errors: ErrorPolicy,
    threads: int,
) -> State | ValueError:
    """A refusal is returned, so that the one that is raised does not depend on timing."""
    result = solve(*covariances, modes=modes, errors="nan", threads=threads)
    failed = np.argwhere(np.isnan(result.correlations[..., 0]))
    if errors == "raise" and len(failed):
        place = tuple(int(i) + cut.start for i, cut in zip(failed[0], region, strict=True))
        stacks = (np.broadcast_to(cov, result.shape + cov.shape[-2:]) for cov in covariances)
        try:
            solve(*(stack[tuple(failed[0])] for stack in stacks))
        except ValueError as error:
            return ValueError(f"problem {place[0] if len(place) == 1 else place}: {error}")
    state = result._state()
    if modes is not None and state["tails"].size == 0:
        nothing_left_out = np.zeros(result.shape), np.ones(result.shape), result.information
        state["tails"] = np.stack(nothing_left_out, axis=-1)
    return {**state, "tolerant": errors == "nan"}


def _joined(
    parts: list[State], regions: list[Region], shape: tuple[int, ...], arrays: list[Any]
) -> State:
    whole = {**parts[0], "precision": max(part["precision"] for part in parts)}
    for name, cov in zip(_COVARIANCES, arrays, strict=True):
        whole[name] = np.empty(cov.shape)
        for part, region in zip(parts, regions, strict=True):
            whole[name][_within(region, cov)] = part[name]
    for name in _MODES:
        if parts[0][name].ndim > len(shape):
            whole[name] = np.empty(shape + parts[0][name].shape[len(shape) :], parts[0][name].dtype)
            for part, region in zip(parts, regions, strict=True):
                whole[name][region] = part[name]
    return whole
