"""What a memory limit costs Hashlife under each collection policy, as a table and a plot.

Run it with `python examples/memory_experiment.py [PICTURE]`. It needs Matplotlib.
"""

import sys
import time
import warnings
from pathlib import Path

from lifeleap import Workspace, load
from matplotlib.figure import Figure

SWITCH_ENGINE, STEPS = Path(__file__).with_name("switch-engine.rle"), 2**24
LIMITS_KIB = [104, 112, 128, 144, 160, 192, 256]


def cost(workspace: Workspace) -> tuple[int, float]:
    """The RESULTs that a run has to compute, and its seconds."""
    started = time.perf_counter()
    later = load(SWITCH_ENGINE, workspace=workspace)[STEPS]
    seconds = time.perf_counter() - started
    return sum(level["misses"] for level in later.stats()["levels"]), seconds


def main(picture: str = "memory.png") -> None:
    # The lowest limits are meant to be too low.
    warnings.filterwarnings("ignore", "memory is so short", RuntimeWarning)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    work, clock = figure.subplots(1, 2)
    print(f"{'policy':12} {'KiB':>6} {'RESULTs':>10} {'seconds':>8}")
    for policy in ("keep-useful", "keep-live", "drop-all"):
        # With record_stats the counts are the same in every run.
        costs = [
            cost(Workspace(engine="hashlife", max_memory=kib << 10, gc=policy, record_stats=True)) for kib in LIMITS_KIB
        ]
        for kib, (misses, seconds) in zip(LIMITS_KIB, costs, strict=True):
            print(f"{policy:12} {kib:6} {misses:10} {seconds:8.3f}")
        work.plot(LIMITS_KIB, [misses for misses, _ in costs], marker="o", label=policy)
        clock.plot(LIMITS_KIB, [seconds for _, seconds in costs], marker="o")
    for axes, label in (work, "RESULTs computed"), (clock, "seconds"):
        axes.set(xlabel="memory limit, KiB", ylabel=label, yscale="log")
    work.legend()
    figure.suptitle(f"A switch engine, to generation {STEPS:,}")
    figure.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
