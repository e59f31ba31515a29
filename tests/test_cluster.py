"""Jobs on other processes give the result of one process, bit for bit."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import joblib
import pytest
from distributed import Client, LocalCluster

import markersift as ms
from conftest import found, make_study
from markersift import _cluster, _core, _input

OPTIONS = {"method": "mrmr", "size": 3, "repeats": 2, "permutations": 10, "quiet": True}


@pytest.fixture(scope="module")
def expected():
    return found(ms.select(*make_study(), **OPTIONS))


@pytest.fixture
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_joblibs_back_ends_give_the_same_result(study, expected, backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert found(ms.select(*study, **OPTIONS)) == expected
        spread = ms.compare(*study, method="anova", size=[1, 3], quiet=True)
    assert found(spread) == found(ms.compare(*study, method="anova", size=[1, 3], quiet=True))


def test_a_dask_cluster_gives_the_same_result_and_is_sent_the_table_once(study, expected, client, monkeypatch):
    sent, scatter = [], Client.scatter

    def record(self, data, **keywords):
        sent.append(data)
        return scatter(self, data, **keywords)

    monkeypatch.setattr(Client, "scatter", record)
    with joblib.parallel_config(backend="dask"):
        assert found(ms.select(*study, **OPTIONS)) == expected
    assert [work.threads for work in sent] == [1]
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_dask_cluster_takes_a_number_and_survival(study, client):
    X, y = study
    for outcome in ({"outcome": X["g0"] + X["g5"]}, {"time": X["g0"].abs() + X["g5"] ** 2, "event": y != "a"}):
        with joblib.parallel_config(backend="dask"):
            spread = ms.select(X, **outcome, **OPTIONS)
        assert found(spread) == found(ms.select(X, **outcome, **OPTIONS))


def test_a_workers_threads_share_one_plan(study, monkeypatch):
    X, y = study
    work, make = _cluster.Work(_input.gather(X, {"label": y}), "classes", False, [], 1), _core.Plan
    # Slow enough for every thread to ask before the first plan is ready.
    monkeypatch.setattr(_core, "Plan", lambda *arguments: time.sleep(0.1) or make(*arguments))
    for _ in range(2):
        with ThreadPoolExecutor(4) as pool:
            plans = list(pool.map(getattr, [work] * 4, ["plan"] * 4))
        assert all(plan is plans[0] for plan in plans)
        work = pickle.loads(pickle.dumps(work))


@pytest.mark.parametrize("n_ended", [1, 2])
def test_the_result_outlives_workers(study, expected, client, monkeypatch, n_ended):
    """With both workers go all copies of the table. The cluster starts new workers in their place."""
    doomed = [nanny.process.process for nanny in client.cluster.workers.values()][:n_ended]

    def end_workers(done):
        while done > 0.1 and doomed:
            client.sync(doomed.pop().kill)

    @contextmanager
    def progress_bar(quiet):
        yield end_workers

    monkeypatch.setattr("markersift._commands.progress_bar", progress_bar)
    before = set(client.nthreads())
    with joblib.parallel_config(backend="dask"):
        assert found(ms.select(*study, **OPTIONS)) == expected
    assert len(before - set(client.nthreads())) == n_ended
