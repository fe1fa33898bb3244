"""Runs the manual's examples, the docstrings and the example scripts."""

import doctest
import re
import runpy
from pathlib import Path

import lifeleap
import pytest
from matplotlib.image import imread
from support import ROOT


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_examples_print_what_the_manual_says(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    outcome = doctest.DocTestRunner().run(examples)
    lifeleap.configure()
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_everything_public_has_a_docstring() -> None:
    public = [getattr(lifeleap, name) for name in lifeleap.__all__ if name != "__version__"]
    for kind in lifeleap.Pattern, lifeleap.Workspace:
        public += [member for name, member in vars(kind).items() if not name.startswith("_")]
    assert [thing for thing in public if not thing.__doc__] == []
    assert doctest.testmod(lifeleap) == (0, 2)


def test_a_glider_hits_a_block_in_six_ways(capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(ROOT / "examples/collision_search.py"))["main"]("xs4_33")
    printed = capsys.readouterr().out
    assert "in 6 ways" in printed
    assert "3 leave nothing" in printed


def test_less_memory_means_more_work(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(ROOT / "examples/memory_experiment.py"))["main"](str(tmp_path / "memory.png"))
    work = [int(line.split()[2]) for line in capsys.readouterr().out.splitlines() if line.startswith("drop-all")]
    assert work[0] > 1.2 * work[-1]
    assert imread(tmp_path / "memory.png").shape[:2] == (360, 900)
