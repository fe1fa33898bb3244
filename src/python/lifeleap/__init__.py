"""A fast Hashlife simulator for Conway's Life and its relatives.

>>> from lifeleap import Pattern
>>> Pattern("b2o$2o$bo!")[1103].population
116

The methods of a pattern have the same names and meanings as in lifelib, whose scripts run after
`import lifeleap as lifelib`.
"""

from ._lifelib import Lifetree, Session, load_rules
from ._native import Pattern, Workspace, __version__, configure, default_workspace, load, soup
from ._types import Identity, NotPeriodic, Object, Oscillation, Settings, Species

__all__ = [
    "Identity",
    "Lifetree",
    "NotPeriodic",
    "Object",
    "Oscillation",
    "Pattern",
    "Session",
    "Settings",
    "Species",
    "Workspace",
    "__version__",
    "configure",
    "default_workspace",
    "load",
    "load_rules",
    "soup",
]
