"""Dask: the same results as on one machine. The cluster is the test's own, on loopback."""

import logging
import os
import signal

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from problems import random_problem
from series import ar, assert_moments, coupled, summary


def moments(*data, lag=1, **options):
    return gb.Moments(past=4, future=3, lag=lag).add(*data, **options)


@pytest.mark.parametrize("chunks", [(400, 2), (3, 3), ((0, 598, 2), 3)])
@pytest.mark.parametrize("lag", [1, -6, 20])
def test_chunks_of_time(chunks, lag):
    z, w = coupled(600, 3) + 1e6, ar(600, 1, 1)[:, 0]
    z[398] = np.nan
    lazy = da.from_array(z, chunks)
    remote, local = moments(lazy, w, lag=lag), moments(z, w, lag=lag)
    assert_moments(remote, summary(local), 1e-10)
    assert remote.dropped_windows == local.dropped_windows
    assert_moments(remote.extend(z, w), summary(local.extend(z, w)), 1e-10)


@pytest.mark.parametrize("chunks", [(4, 90, 2), (2, 40, 1)])
def test_chunks_of_trials_with_weights(chunks):
    stack, weights = coupled(900, 2).reshape(10, 90, 2), np.arange(10)
    lazy = da.from_array(stack, chunks)
    assert_moments(moments(lazy, weights=weights), summary(moments(stack, weights=weights)))
    encoder = gb.fit(lazy, past=4, future=3).encoder(rate=2)
    assert_array_equal(encoder.transform(lazy), encoder.transform(stack))


def test_delayed_tables_keep_their_names_and_their_warnings():
    tables = [pd.DataFrame(coupled(n, 2, n), columns=["a", "b"]) for n in (300, 5, 200, 250, 400)]
    lazy = [dask.delayed(table) for table in tables]
    with pytest.warns(gb.RecordingWarning, match="skipped 1 of 5"):
        remote, local = [gb.fit(each, past=4, future=3) for each in (lazy, tables)]
    assert remote.channels == ("a", "b")
    assert_allclose(remote.sample_correlations, local.sample_correlations, atol=1e-12)
    encoder = remote.encoder(rate=2)
    assert_array_equal(encoder.transform(lazy)[2], encoder.transform(tables[2]))


def test_each_chunk_is_loaded_once():
    loads = []

    def load(block):
        loads.append(block.shape)
        return block

    z = coupled(1200, 2)
    lazy = da.from_array(z, (100, 2)).map_blocks(load, meta=z[:0])
    assert_moments(moments(lazy, lazy[:, 0]), summary(moments(z, z[:, 0])))
    assert len(loads) == 12
    shared = da.ones((1, 1)).map_blocks(load, meta=z[:0])
    gb.solve(shared, 1, da.linspace(0, 0.9, 8, chunks=2).reshape(-1, 1, 1))
    assert len(loads) == 13


def test_one_delayed_trial_masked_chunks_and_a_dask_table():
    import dask.dataframe as dd

    z = coupled(500, 2)
    table = pd.DataFrame(np.where(z > 5, np.nan, z), columns=["a", "b"])
    expected = moments(table)
    assert expected.dropped_windows
    masked = da.ma.masked_greater(da.from_array(z, 90), 5)
    for given in (masked, dask.delayed(table), dd.from_pandas(table, 3)):
        found = moments(given)
        assert_moments(found, summary(expected))
        assert found.channels == (None if given is masked else ("a", "b"))


def test_rows_are_named_within_the_whole():
    z = ar(3000, 2)
    z[[1002, 2500], 0] = 1e5
    with pytest.warns(gb.RecordingWarning, match=r"rows 1002, 2500 \("):
        gb.fit(da.from_array(z, 1000), past=4, future=3)
    z[2500] = np.inf
    with pytest.raises(ValueError, match=r"from row 2048 of trial 0: .* at row 452"):
        gb.fit(da.from_array(z, 1000), past=4, future=3)


@pytest.mark.parametrize("modes", [None, 2, 5])
def test_a_batch_that_broadcasts(modes):
    cov_x, cov_y, cov_xy = random_problem(4, 3)
    cov_xy = cov_xy * np.linspace(0, 1, 7)[:, None, None]
    cov_x = cov_x * np.arange(1, 6)[:, None, None, None]
    local = gb.solve(cov_x, cov_y, cov_xy, modes=modes)
    remote = gb.solve(da.from_array(cov_x, 2), cov_y, da.from_array(cov_xy, 3), modes=modes)
    for name in ("correlations", "information", "cov_x", "cov_xy"):
        assert_allclose(getattr(remote, name), getattr(local, name), atol=1e-13)
    assert_allclose(remote.encoder(beta=2).matrix, local.encoder(beta=2).matrix, atol=1e-12)


def test_a_bad_problem_is_named_by_its_index_in_the_whole_batch():
    cov_xy = da.from_array(np.array([0.1, 0.2, 0.3, 0.4, 0.5, 1.2, 3]).reshape(7, 1, 1), 2)
    with pytest.raises(ValueError, match="problem 5: cov_xy is too large"):
        gb.solve(1, 1, cov_xy)
    assert np.isnan(gb.solve(1, 1, cov_xy, errors="nan").information).tolist() == [0] * 5 + [1] * 2


def test_a_cluster_of_processes_that_loses_a_worker(tmp_path):
    z = coupled(24_000, 3) + 1e4
    marker, test_process = tmp_path / "killed", os.getpid()

    def die_once(block, block_id=None):
        if block_id[0] == 7 and os.getpid() != test_process and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    def only_in_a_worker(block):
        assert os.getpid() != test_process
        return block

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path),
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster),
    ):
        remote = moments(da.from_array(z, (2000, 3)).map_blocks(die_once, meta=z[:0]))
        cov_x, cov_y, cov_xy = random_problem(3, 3, batch=(20,))
        lazy = da.from_array(cov_x, (6, 3, 3)).map_blocks(only_in_a_worker, meta=cov_x[:0])
        solved = gb.solve(lazy, cov_y, cov_xy)

    assert int(marker.read_text()) != test_process
    local = moments(z)
    assert_moments(remote, summary(local), 1e-10)
    assert remote.bottleneck().information == pytest.approx(local.bottleneck().information, 1e-3)
    assert_allclose(solved.information, gb.solve(cov_x, cov_y, cov_xy).information, atol=1e-13)
