"""The first lines of a script that was written for lifelib."""

import os

from ._native import Pattern, Workspace, load


class Lifetree:
    """A workspace, and the rules that its patterns are expected to have."""

    def __init__(self, session: "Session", memory: int = 1000, n_layers: int | None = None) -> None:
        self.session, self.n_layers = session, n_layers
        self.workspace = Workspace(max_memory=f"{memory}MiB")

    def pattern(self, rle: str = "", rule: str | None = None, *, verify_apgcode: object = None) -> Pattern:
        """The pattern of an RLE or an apgcode. One with no header is under `rule`, or else the session's only one."""
        if "=" in rle or "[" in rle:
            return self._within_layers(Pattern(rle, workspace=self.workspace))
        if rule is None and len(self.session.rules) != 1:
            raise TypeError("text with no header needs a rule, unless the session has just one")
        return self._within_layers(Pattern(rle, rule or self.session.rules[0], workspace=self.workspace))

    def load(self, filename: str | os.PathLike[str], compressed: object = None) -> Pattern:
        """The pattern in a file. Its content tells whether it is compressed."""
        return self._within_layers(load(filename, workspace=self.workspace))

    def _within_layers(self, pattern: Pattern) -> Pattern:
        """One layer has no room for a history."""
        if self.n_layers == 1 and (stem := pattern.rule.partition("History"))[1]:
            return pattern.with_rule(stem[0])
        return pattern


class Session:
    """Some rules. Its patterns may have any other too."""

    def __init__(self, *rules: str) -> None:
        self.rules = list(rules or ["b3s23"])

    def lifetree(self, memory: int = 1000, n_layers: int | None = None) -> Lifetree:
        """A new store with a limit of so many MiB. With one layer, a History rule loses its marks."""
        return Lifetree(self, memory, n_layers)


def load_rules(*rules: str, force_compile: bool = False) -> Session:
    """Checks some rules, and returns a session of them. Nothing is compiled."""
    for rule in rules:
        Pattern(rule=rule)
    return Session(*rules)
