"""Patterns and functions that several tests use."""

import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
GLIDER = "bo$2bo$3o!"
BLOCK = "2o$2o!"
R_PENTOMINO = "b2o$2o$bo!"


def cells(pattern: Any) -> set[tuple[int, int]]:
    """Returns the (x, y) of each live cell of a pattern, which may be lifeleap's or lifelib's."""
    return {(x, y) for x, y in pattern.coords().tolist()}


def in_new_process(script: str) -> str:
    """Runs a script in a new interpreter, asserts that it succeeds, and returns what it printed."""
    ran = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()
