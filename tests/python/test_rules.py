"""Checks every family of rule, grids and species against a naive simulator, and through pickles."""

import copy
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lifeleap
import numpy as np
import pytest
from lifeleap import Pattern, Species, Workspace, load, soup
from numpy.typing import NDArray
from support import GLIDER, ROOT, cells

Grid = NDArray[Any]


def around(alive: Grid, reach: int = 1) -> Grid:
    """Returns how many of each cell's neighbours on a torus are alive."""
    steps = range(-reach, reach + 1)
    return np.asarray(sum(np.roll(alive, (dy, dx), (0, 1)).astype(int) for dy in steps for dx in steps if dx or dy))


def totalistic(birth: list[int], survival: list[int], reach: int = 1) -> Callable[[Grid], Grid]:
    return lambda grid: np.where(grid, np.isin(around(grid, reach), survival), np.isin(around(grid, reach), birth))


def brain(grid: Grid) -> Grid:
    return np.select([grid == 1, (grid == 0) & (around(grid == 1) == 2)], [2, 1])


def wires(grid: Grid) -> Grid:
    return np.select([(grid == 3) & np.isin(around(grid == 1), [1, 2]), grid == 1, grid > 1], [1, 2, 3])


NAIVE = {
    "B36/S23": totalistic([3, 6], [2, 3]),
    "R2,C2,S5-9,B7-8": totalistic([7, 8], [5, 6, 7, 8, 9], 2),
    "BriansBrain": brain,
    "WireWorld": wires,
}
RULES = [*NAIVE, "B2-a/S12", "B2/S34H", "W110", "B03/S23", "LifeHistory", "LifeSuper", "JvN29"]
RULES += ["R2,C2,S2-9,B0-7", "R2,C0,M1,S0..9,B7..8,NM", "B2o/S2m34HHistory"]
GRIDS = ["", ":T30,21", ":P30,21", ":K30*,21", ":C30,21", ":S30", ":T0,21", ":T30+4,21"]
# A contest input under B0, whose cells are literal.
FLIPPING = "6 4 1 1 2 3 0\n.#....\n......\n..#...\n......\n"
SPECIES = [Species("life"), Species("maze", survival=range(1, 6), colour="#ff8000", push_out=True)]


@pytest.mark.parametrize("rule", NAIVE)
@pytest.mark.parametrize("engine", ["auto", "hashlife", "dense", "tiles"])
def test_a_torus_evolves_by_its_definition(rule: str, engine: Any) -> None:
    pattern = soup(37, 20, f"{rule}:T37,20", density=0.3, workspace=Workspace(engine=engine))
    frames = [pattern.to_array()]
    for _ in range(20):
        frames.append(NAIVE[rule](frames[-1]))
    assert np.array_equal(pattern[20].to_array(), frames[20])
    series = pattern.series(20, every=3, box=(-18, -10, 37, 20))
    assert series["generation"].tolist() == [0, 3, 6, 9, 12, 15, 18, 20]
    assert np.array_equal(series["cells"], np.array(frames)[series["generation"]])
    assert np.array_equal(series["population"], np.count_nonzero(series["cells"], axis=(1, 2)))
    assert np.array_equal(series["populations"][:, 0], (series["cells"] == 1).sum(axis=(1, 2)))
    # A long range has a byte for each cell, which only tiles hold.
    expected = "tiles" if engine == "dense" and rule.startswith("R2") else engine
    assert engine == "auto" or expected in [use["engine"] for use in pattern.stats()["engines"]]


def test_species_follow_the_model() -> None:
    world = soup(30, 21, ":T30,21", species=SPECIES)
    grid = world.to_array()
    for _ in range(9):
        life, maze = around(grid == 1), around(grid == 2)
        is_maze = np.where(grid == 2, np.isin(maze, range(1, 6)), maze == 3)
        grid = np.select([is_maze, (grid == 1) & (life == 2) | (grid < 2) & (life == 3)], [2, 1])
    assert np.array_equal(world[9].to_array(), grid)
    assert world[9].populations == [(grid == 1).sum(), (grid == 2).sum()]
    assert world.species[1] == SPECIES[1]
    assert Pattern("A.B$2B!", species=SPECIES).populations == [1, 3]
    assert Pattern(GLIDER).with_rule(species=SPECIES).populations == [5, 0]


def assert_survives(pattern: Pattern) -> None:
    for other in pickle.loads(pickle.dumps(pattern)), copy.deepcopy(pattern), pattern.copy(Workspace()):
        facts = [(it.rule, it.generation, it.species, it.bounding_box) for it in (pattern, other)]
        assert facts[0] == facts[1]
        assert (other, other[7]) == (pattern, pattern[7])


@pytest.mark.parametrize("rule", RULES)
def test_a_pattern_survives_pickling_and_text_on_every_grid(rule: str) -> None:
    for grid in GRIDS:
        pattern = soup(12, 12, rule + grid, seed=3)[5]
        assert_survives(pattern)
        assert Pattern(pattern.text())[7] == pattern[7]
        assert Pattern(pattern.rle_string())[7].digest() == pattern[7].digest()


def test_worlds_contest_inputs_and_vast_patterns_survive_pickling() -> None:
    flipping = Pattern(FLIPPING)
    assert flipping[1].population > 2
    worlds = [soup(12, 12, grid or None, species=SPECIES[:count])[3] for grid in GRIDS for count in (1, 2)]
    worlds.append(Pattern("o!", ":T9,9", species=[Species("foam", birth=[0])])[1])
    vast = load(ROOT / "examples/gosper-gun.rle")[10**100]
    for pattern in flipping, flipping[1], vast, Pattern(), load(ROOT / "examples/pond.toml"), *worlds:
        assert_survives(pattern)


def test_pickles_of_this_version_open() -> None:
    glider, flipping = pickle.loads((ROOT / "tests/fixtures/0.2/patterns.pickle").read_bytes())
    assert (cells(glider), glider.generation) == ({(2, 1), (3, 2), (1, 3), (2, 3), (3, 3)}, 4)
    assert (flipping[1], flipping.generation) == (Pattern(FLIPPING)[2], 1)


@pytest.mark.parametrize(("stem", "backgrounds"), [("flipping", (0, 1)), ("live", (1, 1)), ("near", (0, 1))])
def test_a_pickle_of_the_first_release_loses_its_background(stem: str, backgrounds: tuple[int, int]) -> None:
    opened = []
    for generation, background in zip((2, 3), backgrounds, strict=True):
        text = (ROOT / f"tests/fixtures/0.1/{stem}-{generation}.mc").read_bytes()
        # The opcodes: a function, a mark, two arguments, their tuple, the call and the end.
        stored = b"clifeleap._native\n_unpickle\n(B" + len(text).to_bytes(4, "little") + text + b"\x89tR."
        opened.append(pickle.loads(stored))
        literal = Pattern(text.decode().replace("(lifeleap 0.1.0)", ""))
        assert np.array_equal(opened[-1].to_array(), literal.to_array() ^ background)
        assert_survives(opened[-1])
    assert opened[0][1] == opened[1]


def test_marks_are_kept_and_a_period_is_that_of_the_live_cells(tmp_path: Path) -> None:
    text, path = "x = 3, y = 3, rule = LifeHistory\nBAD$2BC$AEA!\n", tmp_path / "marked.rle"
    path.write_text(text)
    marked = load(path)
    marked.save(path)
    assert (path.read_text(), marked.populations) == (text, [3, 3, 1, 1, 1, 0])
    assert marked != Pattern(text.replace("D", "B"))
    assert (marked.period, marked.apgcode, marked.identify()["kind"]) == (4, "xq4_153", "spaceship")
    assert load(path, "Life") == Pattern(GLIDER)


def test_a_hexagonal_rule_is_shown_by_its_name_and_written_as_a_map() -> None:
    text = Pattern(GLIDER, "B2o/S2m34H").text()
    assert ("rule = MAP" in text, Pattern(text).rule) == (True, "B2o/S2m34H")


def test_a_given_rule_opens_text_whose_own_is_unknown_or_whose_grid_is_too_small() -> None:
    assert Pattern(f"x = 3, y = 3, rule = Nowhere\n{GLIDER}", "Life") == Pattern(GLIDER)
    with pytest.warns(UserWarning, match="grid was dropped"):
        rescued = Pattern(f"x = 3, y = 3, rule = B3/S23:T2,2\n{GLIDER}", ":T9,9")
    assert (rescued.rule, rescued.population) == ("B3/S23:T9,9", 5)


def test_a_rule_file_is_found_beside_a_pattern_or_in_a_directory_and_travels_in_a_pickle(tmp_path: Path) -> None:
    table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n2,0,0,0,0,1\n"
    (tmp_path / "Blink.rule").write_text(f"@RULE Blink\n@TABLE\n{table}")
    (tmp_path / "a.rle").write_text("x = 1, y = 1, rule = Blink\nA!")
    made, loaded = Pattern("o!", "Blink", rules=tmp_path), load(tmp_path / "a.rle")
    (tmp_path / "Blink.rule").unlink()
    assert (made[1][0, 0], loaded.period) == (2, 2)
    assert_survives(made)
    assert made.with_rule(":T5,5").rule == "Blink:T5,5"


def test_states_are_matched_and_replaced_exactly() -> None:
    pattern = Pattern("AB3C.BA!", "WireWorld")
    assert cells(pattern.match("AB!")) == {(0, 0)}
    assert pattern.replace("AB!", "2C!", orientations=["identity", "flip_x"]) == Pattern("5C.2C!", "WireWorld")
    assert [part.populations for part in pattern.components()] == [[1, 1, 3], [1, 1, 0]]
    assert Pattern("A!", "WireWorld") <= pattern
    assert not Pattern("B!", "WireWorld") <= pattern


def test_a_torus_is_matched_split_and_followed_across_its_edges() -> None:
    glider = Pattern(GLIDER, "B3/S23:T8,8")(5, 5)
    assert (glider.period, glider.displacement, glider[32], glider[-4]) == (4, (1, 1), glider, glider(-1, -1))
    assert (len(glider.components()), glider.replace(GLIDER, "o!").population) == (1, 1)


def test_a_session_gives_its_rule_to_text_with_no_header() -> None:
    tree = lifeleap.load_rules("g3b2s").lifetree(memory=8)
    assert [tree.pattern(text).rule for text in ("AB!", "x = 1, y = 1, rule = B36/S23\no!")] == ["/2/3", "B36/S23"]
    assert tree.pattern().workspace.settings["max_memory"] == 8 << 20
    with pytest.raises(TypeError, match="needs a rule"):
        lifeleap.load_rules("b3s23", "b36s23").lifetree().pattern("o!")
