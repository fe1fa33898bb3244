"""What several tests use."""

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
    """Of a pattern of either library."""
    return {(x, y) for x, y in pattern.coords().tolist()}


def in_new_process(script: str) -> str:
    """What a script prints. It must succeed."""
    ran = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()
