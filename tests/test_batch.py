import itertools
import multiprocessing
import threading
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import pytest

import earcore
from earcore.batch import attempt, map_in_order
from toy_method import ear


@pytest.fixture(scope="module")
def paths(truth, tmp_path_factory):
    broken = tmp_path_factory.mktemp("batch") / "broken.png"
    broken.write_bytes(truth[0]["path"].read_bytes()[:500])
    return [truth[0]["path"], broken, truth[2]["path"], broken.with_name("missing.png"), truth[4]["path"]]


def comparable(results):
    return [(type(result), str(result)) if isinstance(result, Exception) else result for result in results]


@pytest.fixture(scope="module")
def serial(paths):
    return comparable(earcore.extract_many(paths, threads=1))


def test_results_are_in_order_and_a_failure_is_a_value(paths, serial):
    assert serial[::2] == [earcore.extract(path) for path in paths[::2]]
    for path, (kind, message) in zip(paths[1::2], serial[1::2], strict=True):
        assert kind is earcore.ReadError and message.startswith(str(path))


def test_threads_give_the_serial_results(paths, serial):
    assert comparable(earcore.extract_many(iter(paths), threads=3)) == serial


def test_a_process_pool_gives_the_serial_results(paths, serial):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert comparable(earcore.extract_many(paths, executor=pool)) == serial


def test_a_dask_cluster_gives_the_serial_results(paths, serial):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert comparable(earcore.extract_many(paths, executor=client.get_executor(pure=False))) == serial


def test_a_folder_stands_for_its_scans(samples):
    assert len(list(earcore.extract_many(samples / "probes"))) == 3


def test_a_wrong_option_fails_at_once():
    for options in ({"method": "typo"}, {"detector": "typo"}, {"threads": 0}):
        with pytest.raises(earcore.InvalidInput):
            earcore.extract_many([], **options)


def test_a_bug_that_one_file_meets_does_not_stop_the_rest():
    result = attempt(lambda path: 1 / 0, "odd.png")
    assert isinstance(result, earcore.EarcoreError) and "odd.png: unexpected ZeroDivisionError" in str(result)


def test_work_stops_when_the_consumer_does():
    started, threads = [], threading.active_count()
    results = map_in_order(lambda n: started.append(n) or n, itertools.count(), threads=2)
    assert list(itertools.islice(results, 50)) == list(range(50))
    results.close()
    deadline = time.monotonic() + 10
    while threading.active_count() > threads and time.monotonic() < deadline:
        time.sleep(0.01)
    assert threading.active_count() <= threads and len(started) < 100


@pytest.mark.usefixtures("toy")
def test_memory_does_not_grow_with_the_batch():
    gallery = earcore.Gallery(method="toy", threads=2)
    data = ear(0).to_bytes()
    gallery.enroll("a", ear(0))

    def peak(run, scans):
        tracemalloc.start()
        assert sum(1 for _ in run(earcore.Template.from_bytes(data) for _ in range(scans))) == scans
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    for run in (
        lambda scans: earcore.extract_many(scans, threads=2, method="toy"),
        lambda scans: gallery.enrolling((("a", scan) for scan in scans), check_duplicates=False),
        gallery.identify_many,
    ):
        assert peak(run, 2000) < 2000 * len(data) / 2
