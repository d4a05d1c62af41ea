"""Runs on a Dask cluster that the tests start on loopback."""

import os
import threading
import time

import pytest
from distributed import LocalCluster

import l2sim
from l2sim.runtime.executor import Executor
from tests.conftest import SENTENCES, contents, finished_units
from tests.test_teaching import SMALL


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as cluster:
        yield cluster


def test_a_comparison_is_the_same_on_one_worker_many_and_a_cluster_that_loses_one(cluster, tmp_path):
    options = SMALL | {"learners": 300, "strategies": "recast,adaptive,explicit,spaced"}
    l2sim.compare("french", tmp_path / "one", workers=1, **options)
    l2sim.compare("french", tmp_path / "many", workers=3, **options)
    finished_when_killed = []

    def kill_a_worker():
        while not (finished := finished_units(tmp_path / "dask")):
            time.sleep(0.005)
        os.kill(next(iter(cluster.workers.values())).pid, 9)
        finished_when_killed.append(finished)

    threading.Thread(target=kill_a_worker, daemon=True).start()
    l2sim.compare("french", tmp_path / "dask", scheduler=cluster.scheduler_address, **options)
    assert 0 < finished_when_killed[0] < 8
    assert contents(tmp_path / "one") == contents(tmp_path / "many") == contents(tmp_path / "dask")


def test_a_test_set_and_its_audit_are_the_same_on_a_cluster(cluster, tmp_path):
    for name, scheduler in (("here", None), ("dask", cluster.scheduler_address)):
        l2sim.testset(SENTENCES[:1], "french", tmp_path / name / "set", speakers=1, scheduler=scheduler)
        l2sim.audit(tmp_path / name / "set", "tests.test_audit:Counter", tmp_path / name / "audit", scheduler=scheduler)
    assert contents(tmp_path / "here") == contents(tmp_path / "dask")


def test_a_bad_address_gets_a_clear_error():
    with pytest.raises(l2sim.L2simError, match="No Dask scheduler"):
        list(Executor(scheduler="carrier-pigeon://127.0.0.1").map(str, [1]))
