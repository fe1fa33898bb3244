"""Tests workspaces: their settings, and what their patterns share."""

import warnings
from typing import Any, Literal, get_args, get_origin

import lifeleap
import pytest
from lifeleap import Pattern, Settings, Workspace
from support import BLOCK, GLIDER, R_PENTOMINO, ROOT

# A value for every setting, which is not its default.
CHANGED: Any = {"max_memory": 1 << 20, "engine": "tiles", "threads": 1, "gc": "drop-all", "max_jump": 3}
CHANGED |= {"hasher": "sip", "table": "hashbrown", "huge_pages": False, "isa": "portable", "record_stats": True}
CHANGED |= {"table_load": 0.5, "batch": 3, "prefetch": False, "recent": 0, "leaf": 8, "record_reuse": True}
CHANGED |= {"mosaic": False}
CHANGED |= {"gpu": False}

WRONG_TYPES: dict[str, list[Any]] = {
    "max_memory": [1.5, b"1MiB"],
    "threads": ["2", 2.0],
    "max_jump": ["3", 3.0],
    "table_load": ["0.5"],
    **{name: ["8", 8.0] for name in ("batch", "recent", "leaf")},
    **{name: [1, b"auto"] for name in ("engine", "gc", "hasher", "table", "isa")},
    **{name: ["on", 1] for name in ("huge_pages", "prefetch", "mosaic", "gpu", "record_stats", "record_reuse")},
}
WRONG_VALUES: dict[str, list[Any]] = {
    "max_memory": [-1, 5, 2**64, "plenty", ""],
    "threads": [0, -1, 2**64],
    "max_jump": [-1, 2**32],
    "table_load": [0, 1.5, float("nan")],
    "batch": [0, -1, 2**64],
    "recent": [-1, 2**64],
    "leaf": [0, 12, 64],
    **{name: ["warp", ""] for name in ("engine", "gc", "hasher", "table", "isa")},
}


def workspace_with(name: str, value: Any) -> Workspace:
    settings: Any = {name: value}
    return Workspace(**settings)


def test_a_workspace_has_exactly_the_settings_that_the_stub_lists() -> None:
    assert Workspace().settings.keys() == Settings.__annotations__.keys() == CHANGED.keys() == WRONG_TYPES.keys()
    assert Workspace(**Workspace().settings).settings == Workspace().settings
    with pytest.raises(TypeError, match='there is no setting "colour"'):
        workspace_with("colour", "red")


@pytest.mark.parametrize(("name", "hint"), Settings.__annotations__.items())
def test_a_setting_is_given_back_as_it_was_given_and_changes_no_other(name: str, hint: Any) -> None:
    values = [CHANGED[name]]
    values += get_args(hint) if get_origin(hint) is Literal else []
    values += [True, False] if bool in (hint, *get_args(hint)) else []
    values += [None] if type(None) in get_args(hint) else []
    for value in values:
        settings: Any = workspace_with(name, value).settings
        assert settings == {**Workspace().settings, name: value}
        assert type(settings[name]) is type(value)


def test_a_memory_limit_may_have_a_unit() -> None:
    assert Workspace(max_memory="64MiB").settings["max_memory"] == 64 << 20


@pytest.mark.parametrize(("name", "values"), WRONG_TYPES.items())
def test_a_setting_of_the_wrong_type_is_a_type_error(name: str, values: list[Any]) -> None:
    takes_none = type(None) in get_args(Settings.__annotations__[name])
    for value in values if takes_none else [*values, None]:
        with pytest.raises(TypeError):
            workspace_with(name, value)


@pytest.mark.parametrize(("name", "values"), WRONG_VALUES.items())
def test_a_setting_with_a_wrong_value_is_a_value_error_that_names_it(name: str, values: list[Any]) -> None:
    for value in values:
        with pytest.raises(ValueError, match=f"^{name}: "):
            workspace_with(name, value)


def test_patterns_share_what_has_been_worked_out_and_counts_repeat() -> None:
    def misses(pattern: Pattern) -> int:
        return sum(level["misses"] for level in pattern.stats()["levels"])

    first, second = (Workspace(engine="hashlife", record_stats=True) for _ in range(2))
    cost = misses(Pattern(R_PENTOMINO, workspace=first)[1000])
    assert cost > 500
    assert [misses(Pattern(R_PENTOMINO, workspace=it)[1000]) for it in (first, second)] == [cost, cost]
    assert Pattern(workspace=second).stats()["engines"][0]["steps"] == 1000


def test_settings_are_kept_and_patterns_of_two_workspaces_combine() -> None:
    old = Pattern(BLOCK)
    try:
        workspace = lifeleap.configure(**CHANGED)
        assert (workspace.settings, lifeleap.default_workspace()) == (CHANGED, workspace)
        both = Pattern(GLIDER)(9, 9) + old
        assert (both.workspace, both.population, old.workspace.settings["max_memory"]) == (workspace, 9, 1 << 30)
    finally:
        lifeleap.configure()


def test_recorded_reuse_gives_a_forecast_that_ends_at_the_misses() -> None:
    pentomino = Pattern("b2o$2o$bo!", workspace=Workspace(record_reuse=True))
    stats = pentomino.advance(1 << 20).stats()
    assert stats["miss_curve"][-1]["misses"] == sum(level["misses"] for level in stats["levels"]) > 0


def test_a_run_that_thrashes_warns_and_names_a_limit() -> None:
    cramped = Workspace(max_memory="400KiB", engine="hashlife")
    gun = lifeleap.load(ROOT / "examples/gosper-gun.rle", workspace=cramped)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(RuntimeWarning, match=r"so short .* max_memory='\d+MiB' would hold"):
            gun.advance(1 << 4000)
