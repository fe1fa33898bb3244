"""Tests the features that lifelib lacks, and the errors for bad input."""

import io
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lifeleap
import numpy as np
import pytest
from lifeleap import Pattern, Species, Workspace, load, soup
from matplotlib.image import imread
from support import BLOCK, GLIDER, R_PENTOMINO, ROOT, cells

VAST = 10**300


def test_integers_may_be_of_any_size() -> None:
    glider = Pattern(GLIDER)
    far = glider[4 * VAST]
    assert (far, far.generation, far.bounding_box) == (glider(VAST, VAST), 4 * VAST, [VAST, VAST, 3, 3])
    assert (far[-4 * VAST], far[VAST + 1, VAST], far[VAST + 2 :, :].population) == (glider, 1, 2)
    assert (far + glider).components() == [glider, far]
    assert (far + glider).match(glider) == Pattern("o!") + Pattern("o!")(VAST, VAST)
    glider[-VAST:0, -VAST:0] = 1
    assert glider.population == VAST**2 + 5


def test_identify_has_the_fields_of_the_command() -> None:
    found = Pattern(R_PENTOMINO).identify()
    assert (found["kind"], found["evidence"], found["lifespan"], found["population"]) == (
        "settles",
        "proved",
        1103,
        116,
    )
    assert (found["census"]["xq4_153"], len(found["objects"])) == (6, 25)
    assert found.keys() == lifeleap.Identity.__annotations__.keys()
    assert found["objects"][0] == {"apgcode": "xq4_153", "x": 238, "y": -258, "period": 4, "dx": 1, "dy": -1}
    gun = load(ROOT / "examples/gosper-gun.rle").identify()
    assert (gun["kind"], gun["period"], gun["emits"]) == ("gun", 30, {"xq4_153": 1})
    short = Pattern(R_PENTOMINO).identify(100)
    assert (short["kind"], short["timed_out"], found["timed_out"]) == ("unknown", False, False)


def test_a_period_and_a_population_are_worked_out_again_after_a_change() -> None:
    pattern = Pattern(BLOCK)
    before = pattern.copy()
    assert (pattern.period, pattern.population) == (1, 4)
    pattern[9:12, 9] = 1
    assert (pattern.period, pattern.population, before.period) == (2, 7, 1)


def test_a_series_takes_any_steps_and_widens_what_needs_it() -> None:
    glider = Pattern(GLIDER)[4]
    assert glider.series(5, "x2")["generation"].tolist() == [4, 5, 6, 8, 9]
    series = glider.series([4 * VAST, 0])
    assert series["bounding_box"].tolist() == [[1, 1, 3, 3], [VAST + 1, VAST + 1, 3, 3]]
    assert (series["population"].dtype.name, series["generation"].dtype.name) == ("int64", "object")
    assert Pattern("o!").series(np.arange(2))["bounding_box"].tolist() == [[0, 0, 1, 1], [0, 0, 0, 0]]


def test_a_box_is_first_hit() -> None:
    hit = Pattern(GLIDER).until_hit((0, 1000, VAST, 1), VAST)
    assert hit is not None
    assert (hit.generation, Pattern(GLIDER).until_hit((0, 1000, VAST, 1), 3988)) == (3989, None)


@pytest.mark.parametrize(("rule", "states"), [("Life", 2), ("345/2/200", 200)])
def test_arrays_go_in_and_come_out(rule: str, states: int) -> None:
    array = np.random.default_rng(1).integers(states, size=(70, 131))
    for given in array, array.tolist(), array.astype(float), np.asfortranarray(array), array.astype(">u2"):
        pattern = Pattern.from_array(given, rule, at=(-VAST, 5))(VAST, -5)
        assert np.array_equal(pattern.to_array((0, 0, 131, 70)), array)
    coords = pattern.coords()
    assert np.array_equal(coords, np.argwhere(array)[:, ::-1])
    assert Pattern.from_coords(coords, rule, states=pattern[coords]) == pattern
    assert np.array_equal(Pattern.from_array(array[::-2, 3:], f"{rule}:T128,35").to_array(), array[::-2, 3:])
    assert Pattern.from_array(array > 0) == Pattern.from_coords(coords) == Pattern.from_coords(cells(pattern))


def test_an_empty_pattern_is_an_array_too() -> None:
    assert (Pattern().to_array().shape, Pattern(BLOCK).to_array((0, 0, 0, 3)).shape) == ((0, 0), (3, 0))
    assert Pattern.from_array(np.zeros((0, 4))) == Pattern.from_coords([]) == Pattern()


def test_cells_are_cleared_to_an_open_end() -> None:
    pattern = Pattern("3o$3o$3o!")
    pattern[2:, :] = 0
    del pattern[:, :2]
    pattern[0, 2] = np.False_
    assert cells(pattern) == {(1, 2)}


def test_a_picture_shows_the_cells(tmp_path: Path) -> None:
    glider = Pattern(GLIDER)
    glider.save(tmp_path / "glider.png")
    framed = np.pad(glider.to_array(), 1)
    for png, expected in (glider._repr_png_(), framed), ((tmp_path / "glider.png").read_bytes(), glider.to_array()):
        green = imread(io.BytesIO(png))[8::16, 8::16, 1]
        assert np.array_equal(green > 0.5, expected)
    assert imread(io.BytesIO(glider.picture(size=(50, 20)))).shape[:2] == (20, 50)


def test_a_file_that_was_not_read_whole_is_not_overwritten(tmp_path: Path) -> None:
    text, path = "x = 3, y = 1\n3o!\nx = 1, y = 1\no!\n", tmp_path / "two.rle"
    path.write_text(text)
    with pytest.warns(UserWarning, match="only the first pattern"):
        first = load(path)
    with pytest.raises(OSError, match="a second pattern"):
        first.save(path)
    assert path.read_text() == text


def test_comments_that_are_not_utf_8_survive_a_pickle_and_a_save(tmp_path: Path) -> None:
    original, path = b"#C caf\xe9\nx = 3, y = 1, rule = B3/S23\n3o!\n", tmp_path / "row.rle"
    path.write_bytes(original)
    row = pickle.loads(pickle.dumps(load(path)))
    row.save(path)
    assert (path.read_bytes(), row.text()) == (original, original.decode(errors="replace"))


def test_a_file_keeps_its_name_and_comments_and_passes_on_its_warnings(tmp_path: Path) -> None:
    (tmp_path / "two.rle").write_text("#N Dot\n#C A cell.\nx = 1, y = 1\no!\nx = 1, y = 1\no!")
    with pytest.warns(UserWarning, match="two.rle: only the first pattern was read"):
        pattern = load(tmp_path / "two.rle")
    assert (pattern.name, pattern.comments) == ("Dot", ("A cell.",))
    pattern(3, 4).save(tmp_path / "dot", "life106")
    assert cells(load(tmp_path / "dot")) == {(3, 4)}


def assign(pattern: Pattern, key: Any, value: Any) -> None:
    pattern[key] = value


TORUS = "B3/S23:T4,4"
REFUSED: list[tuple[Callable[[Pattern], object], str]] = [
    (lambda _: Pattern("x = 3, y = 3\nbo$2?o!"), "line 2, column 5: "),
    (lambda _: Pattern(GLIDER, "B9/S"), "rule 'B9/S': '9' is not a number of neighbours"),
    (lambda _: Pattern(GLIDER, "B3/S23:T2,2"), "does not fit"),
    (lambda _: Pattern(GLIDER, rules="nowhere"), "no such directory"),
    (lambda _: Pattern(GLIDER, "B3/S23", species=[Species("a")]), "only a grid"),
    (lambda _: Pattern(species=[Species("a", birth=[9])]), "no tally of 'a' can reach 9"),
    (lambda _: Pattern.from_array([[0.5]]), "whole numbers"),
    (lambda _: Pattern.from_array([[257]]), "whole numbers"),
    (lambda _: Pattern.from_array([[2]]), "there is no state 2"),
    (lambda _: Pattern.from_array([1]), "rows and columns"),
    (lambda _: Pattern.from_array(np.ones((5, 5)), TORUS), "outside the"),
    (lambda _: Pattern.from_coords([[2**63, 0]]), "64 bits"),
    (lambda _: Pattern.from_coords([[1, 2, 3]]), "N x 2"),
    (lambda _: Pattern.from_coords([[1, 2]], states=[1, 1]), "one for each"),
    (lambda _: Pattern.from_coords([[9, 2]], TORUS), "outside the"),
    (lambda _: soup(0, 3), "from 1"),
    (lambda _: soup(9, 9, TORUS), "does not fit"),
    (lambda _: Workspace(max_memory=5), "at least 64KiB"),
    (lambda _: Workspace(threads=0), "threads"),
    (lambda _: Workspace(engine="warp"), "none of auto, hashlife"),  # type: ignore[arg-type]
    (lambda p: p[2**4096], "below 2^4096"),
    (lambda p: p.advance(1, VAST), "exponent"),
    (lambda p: p(2**5000, 0), "within 2^4096"),
    (lambda p: p("sideways"), "'sideways' is none of"),
    (lambda p: p[::2, :], "step"),
    (lambda p: p(2**70, 0).coords(), "within 2^60"),
    (lambda p: p.match(""), "no live cells"),
    (lambda p: (p + p(1, 1))[-1], "can go back"),
    (lambda p: (p + p(1, 1)).period, "not seen to come back"),
    (lambda p: p.with_rule(":T9,9").apgcode, "on the endless plane"),
    (lambda p: p.series(5, every=0), "at least 1"),
    (lambda p: p.series(-5), "negative"),
    (lambda p: p.to_array((0, 0, 1)), "four numbers"),
    (lambda p: p.save("glider.jpg"), "end the name with"),
    (lambda p: assign(p, (0, 0), 2), "there is no state 2"),
    (lambda p: assign(p, (0, 0), -1), "there is no state -1"),
    (lambda p: assign(p, np.s_[0:, :3], 1), "both their ends"),
    (lambda p: assign(p, np.s_[0:2, 0:3], np.ones((2, 3))), "3 rows of 2 cells"),
    (lambda p: assign(p, np.s_[0:2, 0:3], 1.5), "from 0 to 1"),
    (lambda _: assign(Pattern(rule=TORUS), (2, 0), 1), "outside the"),
]


@pytest.mark.parametrize(("attempt", "message"), REFUSED)
def test_bad_input_is_a_value_error_and_changes_nothing(attempt: Callable[[Pattern], object], message: str) -> None:
    glider = Pattern(GLIDER)
    with pytest.raises(ValueError, match=re.escape(message)):
        attempt(glider)
    assert glider == Pattern(GLIDER)


def test_the_wrong_type_is_a_type_error() -> None:
    glider: Any = Pattern(GLIDER)
    attempts = [iter, hash, lambda p: p + 1, lambda p: p[1.5], lambda p: p(1.0, 2), lambda p: p(1, 2, 3, 4), Pattern]
    for attempt in attempts:
        with pytest.raises(TypeError):
            attempt(glider)  # type: ignore[operator]
    assert glider != GLIDER


def test_a_file_is_named_in_its_errors(tmp_path: Path) -> None:
    (tmp_path / "bad.rle").write_text("x = 3, y = 3\nbo$2?o!")
    with pytest.raises(ValueError, match=r"bad\.rle:2:5: "):
        load(tmp_path / "bad.rle")
    for attempt in load, Pattern(GLIDER).save:
        with pytest.raises(FileNotFoundError) as raised:
            attempt(tmp_path / "no" / "such.rle")
        assert raised.value.filename == str(tmp_path / "no" / "such.rle")


def test_lack_of_memory_is_a_memory_error_and_leaves_the_workspace_usable() -> None:
    workspace = Workspace(max_memory="256KiB")
    seeds, glider, square = soup(20, 20, "B2/S", workspace=workspace), Pattern(GLIDER, workspace=workspace), Pattern()
    square[0 : 2**30, 0 : 2**30] = 1
    attempts: list[Callable[[], object]] = [
        lambda: seeds[100_000],
        lambda: soup(9000, 9000, workspace=workspace),
        lambda: glider.series(2**60),
        lambda: glider.series(range(2**50)),
        square.coords,
        square.to_array,
        square.components,
    ]
    for attempt in attempts:
        with pytest.raises(MemoryError, match="out of memory"):
            attempt()
    assert (seeds[9], glider[4]) == (soup(20, 20, "B2/S")[9], glider(1, 1))


def test_the_package_refuses_the_gpu_engine_that_it_does_not_have() -> None:
    settings: dict[str, Any] = {"engine": "gpu"}
    with pytest.raises(ValueError, match="no GPU engine"):
        Pattern("3o!", workspace=Workspace(**settings))[1]
