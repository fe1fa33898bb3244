"""Times loops over thousands of small patterns in lifeleap and in lifelib, and fails unless their answers are the same.

Both run the same code, each in a new process, by turns. The best of three runs counts.
Name some loops to run only those.
"""

import hashlib
import importlib
import itertools
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

RUNS = 3
TURNS = ["identity", "rccw", "rot180", "rcw", "flip_x", "flip_y", "swap_xy", "swap_xy_flip"]
GLIDER = "bo$2bo$3o!"
ACORN = "bo$3bo$2o2b3o!"
GUN = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
TARGETS = ["xs4_33", "xs6_696", "xs7_2596", "xs5_253", "xs4_252", "xs8_6996", "xp2_7", "xs7_178c"]


def targets(tree: Any) -> Iterator[object]:
    """Sends a glider at each small object, on each lane, and runs it for 256 steps."""
    glider = tree.pattern(GLIDER)
    for code, turn, lane, phase in itertools.product(TARGETS, TURNS, range(-12, 13), range(4)):
        after = (tree.pattern(code)(turn) + glider[phase](lane - 12, -12))[256]
        yield after.population, after.bounding_box


def salvos(tree: Any) -> Iterator[object]:
    """Runs three random gliders for 512 steps, and asks whether they have settled."""
    chance, glider = random.Random(1), tree.pattern(GLIDER)
    for _ in range(5000):
        salvo = tree.pattern()
        for turn in chance.sample(TURNS[:4], 3):
            salvo += glider[chance.randrange(4)](chance.randint(-16, -8), chance.randint(-16, -8))(turn)
        after = salvo[512]
        yield after.population, after == after[2]


def steps(tree: Any) -> Iterator[object]:
    """Counts the cells of random 5 x 5 patterns at each of 50 steps."""
    chance = random.Random(2)
    for _ in range(2000):
        pattern = tree.pattern("$".join("".join(chance.choices("bo", k=5)) for _ in range(5)) + "!")
        for _ in range(50):
            pattern = pattern[1]
            yield pattern.population


def soups(tree: Any) -> Iterator[object]:
    """Runs soups of 16 x 16 for 4096 steps."""
    chance = random.Random(3)
    for _ in range(1000):
        soup = tree.pattern("$".join("".join(chance.choices("bo", k=16)) for _ in range(16)) + "!")
        yield soup[4096].population


def censuses(tree: Any) -> Iterator[object]:
    """Sends gliders at small objects, and finds the apgcode of each part of what is left."""
    glider = tree.pattern(GLIDER)
    for code, turn, lane in itertools.product(TARGETS, TURNS, range(-8, 9)):
        after = (tree.pattern(code)(turn) + glider(lane - 12, -12))[1024]
        if after == after[2]:
            parts = after.components("5o$5o$5o$5o$5o!")
            yield [part.apgcode for part in parts if part == part[2]]


def edits(tree: Any) -> Iterator[object]:
    """Sets cells, crops, and finds and replaces blocks."""
    chance, block, beehive = random.Random(4), tree.pattern("2o$2o!"), tree.pattern("xs6_696")
    for _ in range(1000):
        pattern = tree.pattern("b2o$2o$bo!")[chance.randrange(300)]
        pattern[chance.randrange(9), chance.randrange(9)] = 1
        pattern = pattern[50][-20:20, -20:20]
        yield pattern.match(block, halo="3o$3o$3o!").population
        yield pattern.replace(block, beehive, halo="3o$3o$3o!").centre().bounding_box


def strides(tree: Any) -> Iterator[object]:
    """Advances a gun and a methuselah again and again as they grow."""
    for text, stride, count in (GUN, 1, 20_000), (GUN, 30, 2000), (ACORN, 256, 1000):
        pattern = tree.pattern(text)
        for _ in range(count):
            pattern = pattern[stride]
            yield pattern.population


LOOPS: dict[str, Callable[[Any], Iterator[object]]] = {
    loop.__name__: loop for loop in [targets, salvos, steps, soups, censuses, edits, strides]
}


def measure(library: str, loop: str) -> None:
    tree = importlib.import_module(library).load_rules("b3s23").lifetree(n_layers=1)
    started = time.perf_counter()
    answers = list(LOOPS[loop](tree))
    print(time.perf_counter() - started, hashlib.sha256(repr(answers).encode()).hexdigest())


def in_new_process(library: str, loop: str) -> tuple[float, str]:
    ran = subprocess.run([sys.executable, __file__, "--in", library, loop], capture_output=True, text=True)
    if ran.returncode != 0:
        sys.exit(f"{library} failed:\n{ran.stderr}")
    seconds, answers = ran.stdout.split()[-2:]
    return float(seconds), answers


def print_row(name: str, ours: float, theirs: float) -> None:
    print(f"| {name} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f} |", flush=True)


def compare(loops: list[str]) -> None:
    print("| loop | lifeleap s | lifelib s | ratio |\n|---|--:|--:|--:|")
    totals = [0.0, 0.0]
    for loop in loops:
        runs = [in_new_process(library, loop) for _ in range(RUNS) for library in ("lifeleap", "lifelib")]
        if len({answers for _, answers in runs}) > 1:
            sys.exit(f"the answers to {loop} differ")
        best = min(runs[::2])[0], min(runs[1::2])[0]
        totals = [total + seconds for total, seconds in zip(totals, best, strict=True)]
        print_row(loop, *best)
    print_row("all", *totals)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--in", library, loop]:
            measure(library, loop)
        case names if set(names) <= LOOPS.keys():
            compare(names or list(LOOPS))
        case _:
            sys.exit(f"the loops are {', '.join(LOOPS)}")
