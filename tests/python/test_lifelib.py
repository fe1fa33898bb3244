"""Checks that each of lifelib's methods means the same here, except for the differences that the manual lists."""

import operator
import os
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lifeleap
import numpy as np
import pytest
from support import BLOCK, GLIDER, R_PENTOMINO, ROOT, cells

if "LIFELEAP_SKIP_NOTHING" not in os.environ:
    pytest.importorskip("lifelib")
import lifelib

TRANSFORMS = ["identity", "rccw", "rcw", "rot90", "rot180", "rot270", "flip", "flip_x", "flip_y"]
TRANSFORMS += ["transpose", "swap_xy", "swap_xy_flip"]
OBJECTS = ["xs4_33", "xs7_178c", "xs8_rr", "xp2_7", "xp2_318c", "xp15_4r4z4r4", "xq4_153", "xq4_6frc", "xq4_27deee6"]
HALOS = ["3o$3o$3o!", "bo$3o$bo!", "b3o$5o$5o$5o$b3o!"]
GUN = (ROOT / "examples/gosper-gun.rle").read_text()

# An operation takes a lifetree of either library and a random generator, and returns a result to compare.
Operation = Callable[[Any, random.Random], object]


@pytest.fixture(scope="module")
def trees() -> list[Any]:
    return [library.load_rules("b3s23").lifetree(n_layers=1) for library in (lifeleap, lifelib)]


def plain(answer: Any) -> Any:
    if isinstance(answer, list | tuple):
        return type(answer)(map(plain, answer))
    if isinstance(answer, np.ndarray):
        return answer.tolist()
    return cells(answer) if hasattr(answer, "coords") else answer


def soup(tree: Any, chance: random.Random) -> Any:
    side = chance.randint(1, 20)
    text = "$".join("".join(chance.choices("bo", k=side)) for _ in range(side)) + "!"
    return tree.pattern(text)(chance.randint(-40, 20), chance.randint(-40, 20))


def ash(tree: Any, chance: random.Random) -> Any:
    return soup(tree, chance)[400]


def known_object(tree: Any, chance: random.Random) -> Any:
    return tree.pattern(chance.choice(OBJECTS))[chance.randrange(15)](chance.choice(TRANSFORMS), 70, -3)


def window(chance: random.Random) -> tuple[slice, slice]:
    ends = [chance.choice([None, chance.randint(-40, 40), chance.randint(-40, 40)]) for _ in range(4)]
    return slice(*ends[:2]), slice(*ends[2:])


def advancing(tree: Any, chance: random.Random) -> object:
    pattern = soup(tree, chance)
    return pattern[0], pattern[np.int64(1)], pattern[chance.randrange(3000)], pattern.advance(3, 5), pattern


def going_back(tree: Any, chance: random.Random) -> object:
    return known_object(tree, chance)[-chance.randrange(1, 1000)]


def moving(tree: Any, chance: random.Random) -> object:
    pattern, dx, dy = soup(tree, chance), chance.randint(-99, 99), chance.randint(-(2**50), 2**50)
    return pattern(), pattern(dx, dy), pattern.shift(dy, dx), pattern.shift(dx, 1, 7), pattern.centre()


def turning(tree: Any, chance: random.Random) -> object:
    pattern = soup(tree, chance)
    return [(pattern(name), pattern.transform(name), pattern(name, 5, -9)) for name in TRANSFORMS]


def slicing(tree: Any, chance: random.Random) -> object:
    pattern = soup(tree, chance)
    return [pattern[window(chance)] for _ in range(8)]


def combining(tree: Any, chance: random.Random) -> object:
    a, b = soup(tree, chance), soup(tree, chance)
    return a + b, a | b, a & b, a ^ b, a - b, a.convolve(b), a, b


def combining_in_place(tree: Any, chance: random.Random) -> object:
    a, b = soup(tree, chance), soup(tree, chance)
    copies = [a() for _ in range(5)]
    changes: list[Any] = [operator.iadd, operator.ior, operator.iand, operator.ixor, operator.isub]
    return [change(copy, b) is copy for change, copy in zip(changes, copies, strict=True)], copies, a, b


def comparing(tree: Any, chance: random.Random) -> object:
    a, b = soup(tree, chance), soup(tree, chance)
    pairs = (a, b), (a, a(1, 0)(-1, 0)), (a, a + b), (a + b, b), (a - a, b)
    return [(x == y, x != y, x <= y, x < y, x >= y, x > y) for x, y in pairs]


def measuring(tree: Any, chance: random.Random) -> object:
    patterns = ash(tree, chance), tree.pattern(), tree.pattern(R_PENTOMINO)[10**25 + chance.randrange(9)]
    return [(p.population, p.bounding_box, p.getrect(), p.empty(), p.nonempty(), bool(p)) for p in patterns]


def repeating(tree: Any, chance: random.Random) -> object:
    patterns = (
        known_object(tree, chance),
        tree.pattern(),
        known_object(tree, chance).centre()(0, 30) & tree.pattern("99o!")(-50, 99),
    )
    return [(p.period, p.displacement, p.apgcode, p.oscar(return_apgcode=True)) for p in patterns]


def settling(tree: Any, chance: random.Random) -> object:
    pattern = tree.pattern("$".join("".join(chance.choices("bo", k=4)) for _ in range(4)) + "!")
    return [
        pattern.oscar(eventual_oscillator=later, verbose=False, return_apgcode=True, allow_guns=False)
        for later in (False, True)
    ]


def splitting(tree: Any, chance: random.Random) -> object:
    pattern, halo = soup(tree, chance)[chance.randrange(200)], chance.choice(HALOS)
    return pattern.components(), pattern.components(halo), pattern.components(halo=tree.pattern(halo).centre())


def matching(tree: Any, chance: random.Random) -> object:
    pattern, halo = ash(tree, chance), chance.choice(HALOS)
    live = tree.pattern(chance.choice([BLOCK, "3o!", "o!", "b2o$o2bo$b2o!"]))(chance.randint(-50, 50), 7)
    dead = live(chance.randint(-2, 2), chance.randint(-2, 2)) + live(60, -35)
    return (
        pattern.match(live),
        pattern.match(live, dead),
        pattern.match(live, halo=halo),
        pattern.match(BLOCK, dead="3o$3o$3o!"),
        pattern.match(live, dead=dead, halo=tree.pattern(halo)),
    )


def replacing(tree: Any, chance: random.Random) -> object:
    pattern, halo = ash(tree, chance) + known_object(tree, chance), chance.choice(HALOS)
    return (
        pattern.replace(BLOCK, "3o!", halo=halo),
        pattern.replace("2o!", "o$o!", dead="3o!", orientations=["rcw", "identity"]),
        pattern.replace(GLIDER, "", halo=halo, orientations="rotate4reflect", n_phases=2),
        pattern.replace("3o!", BLOCK, halo=halo, n_phases=2, stepsize=3),
    )


def getting(tree: Any, chance: random.Random) -> object:
    # lifelib's arrays misread the cells beyond its tree.
    pattern = soup(tree, chance) + tree.pattern(BLOCK)(99, 99)
    places = [(chance.randint(-30, 10), chance.randint(-30, 10)) for _ in range(30)]
    return [pattern[place] for place in places], pattern[np.array(places)], pattern[10**30, 0]


def setting(tree: Any, chance: random.Random) -> object:
    pattern, steps = soup(tree, chance), []
    np.random.seed(chance.randrange(99))
    rows = np.random.randint(2, size=(4, 7))
    for value in 1, 0, 0.3, {0: 1, 1: 2}, soup(tree, chance), rows, rows.ravel():
        x, y = chance.randint(-30, 10), chance.randint(-30, 10)
        pattern[x : x + 7, y : y + 4] = value
        pattern[y, x] = chance.choice([0, 1, 0.5])
        steps.append(pattern())
    pattern[np.array([[3, 4], [2, 1], [69, -42]])] = np.array([1, 0, 1])
    return steps, pattern


def hashing(tree: Any, chance: random.Random) -> object:
    pattern = soup(tree, chance) + tree.pattern(GLIDER)(50, 0)
    others = pattern(9, -(10**9)), pattern("rcw"), pattern[1], soup(tree, chance)
    return [(pattern.digest() == other.digest(), pattern.octodigest() == other.octodigest()) for other in others]


def writing_rle(tree: Any, chance: random.Random) -> object:
    pattern = ash(tree, chance) + tree.pattern(BLOCK)
    text = pattern.rle_string()
    header, *body = [line for line in text.splitlines() if not line.startswith("#")]
    return header, "".join(body), tree.pattern(text)


OPERATIONS = [advancing, going_back, moving, turning, slicing, combining, combining_in_place, comparing, measuring]
OPERATIONS += [repeating, settling, splitting, matching, replacing, getting, setting, hashing, writing_rle]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_an_operation_gives_the_same_result_in_both_libraries(trees: list[Any], operation: Operation) -> None:
    for seed in range(30):
        ours, theirs = (plain(operation(tree, random.Random(seed))) for tree in trees)
        assert ours == theirs, f"seed {seed}"


def test_coords_is_an_array_of_the_same_kind(trees: list[Any]) -> None:
    for text in GLIDER, "":
        ours, theirs = (tree.pattern(text).coords() for tree in trees)
        assert (ours.shape, ours.dtype, ours.flags.writeable) == (theirs.shape, theirs.dtype, True)


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.rle.gz", "a.mc.gz"])
def test_each_reads_what_the_other_saves(trees: list[Any], name: str, tmp_path: Path) -> None:
    for writer, reader in trees, trees[::-1]:
        pattern, path = writer.pattern(R_PENTOMINO)[500], str(tmp_path / name)
        for save in pattern.save, pattern.write_file, pattern.write_rle:
            save(path)
            assert cells(reader.load(path).centre()) == cells(pattern.centre())


def test_states_are_of_the_same_type_and_one_layer_has_no_history(trees: list[Any]) -> None:
    for tree in trees:
        glider = tree.pattern("x = 3, y = 3, rule = LifeHistory\n.A$2.A$3A!")[100]
        assert (glider.population, (glider[glider.coords()] * 300).sum()) == (5, 1500)


def test_what_does_not_repeat_has_no_period_in_either(trees: list[Any]) -> None:
    for tree in trees:
        for fact in "period", "displacement", "apgcode":
            with pytest.raises(KeyError):
                getattr(tree.pattern("2o$o!"), fact)


def test_the_differences_are_those_that_the_manual_lists(trees: list[Any], tmp_path: Path) -> None:
    def both(operation: Callable[[Any], object]) -> list[object]:
        return [operation(tree) for tree in trees]

    def reloaded(tree: Any) -> object:
        tree.pattern(BLOCK)(5, 7).save(str(tmp_path / "a.rle"))
        return tree.load(str(tmp_path / "a.rle")).bounding_box

    def is_shared(tree: Any) -> bool:
        pattern = tree.pattern(BLOCK)
        return pattern[0] is pattern

    assert both(reloaded) == [[5, 7, 2, 2], [0, 0, 2, 2]]
    assert both(is_shared) == [False, True]
    assert both(lambda tree: tree.pattern().getrule()) == ["B3/S23", "b3s23"]
    assert both(lambda tree: tree.pattern(GUN).period) == [30, 30]
    assert both(lambda tree: tree.pattern(GUN).displacement) == [(0, 0), (-1, -1)]
    assert both(lambda tree: tree.pattern(GUN).oscar(verbose=False).get("apgcode", "")[:4]) == ["", "xg30"]
