"""Tests threads, signals, forks and memory. Whatever could hang runs in a process of its own.

Python has no way to make the library panic, so panics are tested in Rust, in `src/python/native/turns.rs`.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from lifeleap import Pattern, Workspace, soup
from support import in_new_process

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses signals, fork and /proc")

# A run of `chaos` for FOR_EVER steps never ends. `later` and `press_ctrl_c` wait long enough for such a run to have
# moved to a worker thread.
PRELUDE = """
        import itertools, os, signal, threading, time
        from lifeleap import *

        FOR_EVER = 10**15
        glider, chaos = Pattern("bo$2bo$3o!"), soup(700, 700, "B2/S23:T700,700")

        def later(call):
            signal.signal(signal.SIGALRM, lambda *_: call())
            signal.setitimer(signal.ITIMER_REAL, 0.3)

        def press_ctrl_c():
            signal.signal(signal.SIGINT, signal.default_int_handler)
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()

        def is_interrupted(work):
            press_ctrl_c()
            try:
                work()
            except KeyboardInterrupt:
                return True
"""


def test_threads_share_a_workspace_and_a_pattern() -> None:
    workspace = Workspace(max_memory="1MiB")
    marks = Pattern(workspace=workspace)

    def work(seed: int) -> Pattern:
        nonlocal marks
        marks += Pattern("o!")(seed, 0)
        marks[seed, 1] = 1
        return soup(16, 16, seed=seed, workspace=workspace)[300]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(400))) == [soup(16, 16, seed=seed)[300] for seed in range(400)]
    assert (marks.population, marks.stats()["store"]["peak_bytes"] > 512 << 10) == (800, True)


@only_on_linux
@pytest.mark.parametrize("engine", ["auto", "hashlife"])
def test_ctrl_c_ends_any_long_work_and_leaves_the_pattern_usable(engine: str) -> None:
    script = f"""
        chaos = chaos.copy(Workspace(engine="{engine}"))
        expected = chaos[3].digest()
        runs = [lambda: chaos[FOR_EVER], lambda: chaos.identify(FOR_EVER), lambda: chaos.oscar(50)]
        runs += [lambda: chaos.series([FOR_EVER]), lambda: soup(4000, 4000).convolve(soup(4000, 4000))]
        runs += [lambda: glider.series(itertools.count())]
        print(all(map(is_interrupted, runs)), chaos.generation, chaos[3].digest() == expected)
    """
    assert in_new_process(PRELUDE + script) == "True 0 True"


@only_on_linux
def test_a_run_leaves_the_gil_to_others_and_ctrl_c_ends_only_the_wait_for_it() -> None:
    script = """
        thread = threading.Thread(target=lambda: chaos[FOR_EVER], daemon=True)
        thread.start()
        elsewhere = Pattern("3o!", workspace=Workspace())
        assert is_interrupted(lambda: all(glider[4] for _ in iter(int, 1)))
        print(elsewhere.period, is_interrupted(lambda: glider.bounding_box), thread.is_alive())
    """
    assert in_new_process(PRELUDE + script) == "2 True True"


@only_on_linux
def test_a_signal_handler_may_use_the_workspace_and_the_run_goes_on_exactly() -> None:
    script = """
        steps, heard = 1000, []
        later(lambda: heard.append(glider[4].bounding_box))
        while not heard:
            steps *= 2
            outcome = chaos[steps]
        print(heard, outcome == chaos.copy(Workspace(record_stats=True))[steps], outcome.generation == steps)
    """
    assert in_new_process(PRELUDE + script) == "[[1, 1, 3, 3]] True True"


@only_on_linux
def test_a_series_ends_however_often_a_signal_handler_stops_it() -> None:
    script = """
        signal.signal(signal.SIGALRM, lambda *_: glider[4])
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        series = chaos.series(40_000, 2)
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(series["generation"].tolist() == [*range(0, 40_001, 2)])
        print(series["population"][-1] == chaos[40_000].population)
    """
    assert in_new_process(PRELUDE + script) == "True\nTrue"


@only_on_linux
def test_a_child_that_is_forked_during_a_run_has_all_the_patterns_and_threads_of_its_own() -> None:
    script = """
        big = soup(2048, 2048, "B2/S23:T2048,2048", workspace=Workspace(engine="dense"))
        expected = big[200].digest(), chaos[50].digest()
        thread = threading.Thread(target=lambda: chaos[FOR_EVER], daemon=True)
        thread.start()
        for _ in range(3):
            time.sleep(0.15)
            if os.fork() == 0:
                is_right = (big[200].digest(), chaos[50].digest()) == expected
                has_threads = len(os.listdir("/proc/self/task")) > 1 or len(os.sched_getaffinity(0)) == 1
                del big, chaos
                os._exit(0 if is_right and has_threads else 1)
            print(os.wait()[1], thread.is_alive())
    """
    assert in_new_process(PRELUDE + script).splitlines() == ["0 True"] * 3


@only_on_linux
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_takes_and_gives_patterns(method: str) -> None:
    script = f"""
        import multiprocessing, operator
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(pool.map(operator.itemgetter(4), [glider, chaos]) == [glider(1, 1), chaos[4]])
    """
    assert in_new_process(PRELUDE + script) == "True"


@only_on_linux
def test_memory_stays_flat_over_a_million_patterns() -> None:
    script = """
        import lifeleap
        lifeleap.configure(max_memory="64MiB")
        peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10
        seed = lifeleap.soup(9, 9)
        peaks = [peak()]
        for count in range(1, 1_000_001):
            pattern = (seed + seed("rcw", count % 1000, count // 1000))[1]
            if count % 250_000 == 0:
                peaks.append(peak())
        print(*peaks)
    """
    start, *peaks = map(int, in_new_process(script).split())
    assert start + 32 < peaks[1], "the limit was never approached"
    assert peaks[-1] <= min(peaks[1] + 4, start + 64 + 16)


def test_numpy_is_imported_only_when_needed() -> None:
    script = """
        import lifeleap, sys
        pattern = lifeleap.Pattern("xp2_7", "B36/S23")[5]
        print(pattern.apgcode, "numpy" in sys.modules, len(pattern.coords()), "numpy" in sys.modules)
    """
    assert in_new_process(script) == "xp2_7 False 3 True"
