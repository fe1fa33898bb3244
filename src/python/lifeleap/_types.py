"""The plain types that the native module takes and returns."""

import json
import operator
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, TypedDict


class NotPeriodic(ValueError, KeyError):
    """Raised when a pattern was not seen to repeat. It is a KeyError too, since that is what lifelib raises."""

    __str__ = ValueError.__str__


@dataclass(frozen=True)
class Species:
    """A kind of cell in a multi-species world. The fields are those of a world file, and the defaults are Life's."""

    name: str
    birth: Collection[int] = (3,)
    survival: Collection[int] = (2, 3)
    neighbourhood: str = "moore 1"
    colour: str | None = None
    observe_others: bool = False
    push_out: bool = False

    def __post_init__(self) -> None:
        for counts in "birth", "survival":
            object.__setattr__(self, counts, tuple(sorted(set(map(operator.index, getattr(self, counts))))))


class Settings(TypedDict, total=False):
    """The keyword arguments that Workspace and configure take."""

    max_memory: int | str | None
    engine: Literal["auto", "hashlife", "streamlife", "dense", "tiles"]
    threads: int | None
    gc: Literal["keep-useful", "keep-live", "drop-all"]
    max_jump: int | None
    hasher: Literal["ahash", "sip"]
    table: Literal["lock-free", "hashbrown"]
    huge_pages: bool
    table_load: float
    batch: int
    prefetch: bool
    mosaic: bool
    recent: int
    leaf: Literal[8, 16, 32]
    isa: Literal["avx512", "avx2", "portable"]
    gpu: bool | None
    record_stats: bool
    record_reuse: bool


class Oscillation(TypedDict, total=False):
    """The dict that Pattern.oscar returns. It is empty if no period was found."""

    period: int
    displacement: tuple[int, int]
    apgcode: str


class Object(TypedDict):
    """A still life, an oscillator or a spaceship that Pattern.identify found.

    (x, y) is the north-west corner of its box, and (dx, dy) is how far it moves in one period.
    """

    apgcode: str
    x: int
    y: int
    period: int
    dx: int
    dy: int


class Identity(TypedDict):
    """The dict that Pattern.identify returns. A field that does not apply is None, or empty if it is a collection."""

    kind: Literal["dies", "still", "oscillator", "spaceship", "settles", "gun", "puffer", "grows", "unknown"]
    evidence: Literal["proved", "observed"] | None
    apgcode: str | None
    period: int | None
    dx: int | None
    dy: int | None
    transient: int | None
    exact_period: int | None
    lifespan: int | None
    population: int | None
    growth: float | None
    steps: int
    timed_out: bool
    lacked_memory: bool
    emits: dict[str, int]
    census: dict[str, int]
    objects: list[Object]


def parse_stats(text: str) -> Any:
    """Parses the JSON of statistics. It holds generations and steps as strings, which this turns into integers."""

    def with_integers(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: int(value) if name in ("generation", "steps") else value for name, value in fields.items()}

    return json.loads(text, object_hook=with_integers)
