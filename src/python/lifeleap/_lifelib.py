"""The sessions and lifetrees with which a script for lifelib starts, so that such scripts run unchanged."""

import os

from ._native import Pattern, Workspace, load


class Lifetree:
    """Makes patterns as lifelib's lifetree does. They share a workspace, and get their default rule from a session."""

    def __init__(self, session: "Session", memory: int = 1000, n_layers: int | None = None) -> None:
        self.session, self.n_layers = session, n_layers
        self.workspace = Workspace(max_memory=f"{memory}MiB")

    def pattern(self, rle: str = "", rule: str | None = None, *, verify_apgcode: object = None) -> Pattern:
        """Returns the pattern that an RLE or an apgcode describes.

        Text that has no header is put under `rule`, or else under the session's rule if it has just one.
        """
        if "=" in rle or "[" in rle:
            return self._fit_to_layers(Pattern(rle, workspace=self.workspace))
        if rule is None and len(self.session.rules) != 1:
            raise TypeError("text with no header needs a rule, unless the session has just one")
        return self._fit_to_layers(Pattern(rle, rule or self.session.rules[0], workspace=self.workspace))

    def load(self, filename: str | os.PathLike[str], compressed: object = None) -> Pattern:
        """Reads a pattern from a file. `compressed` is ignored, since the file's content shows whether it is."""
        return self._fit_to_layers(load(filename, workspace=self.workspace))

    def _fit_to_layers(self, pattern: Pattern) -> Pattern:
        """Drops the marks of a History rule if the lifetree has only one layer, as lifelib does."""
        if self.n_layers == 1 and (stem := pattern.rule.partition("History"))[1]:
            return pattern.with_rule(stem[0])
        return pattern


class Session:
    """A list of rules, from which lifetrees are made. Their patterns may have any other rule too."""

    def __init__(self, *rules: str) -> None:
        self.rules = list(rules or ["b3s23"])

    def lifetree(self, memory: int = 1000, n_layers: int | None = None) -> Lifetree:
        """Returns a new lifetree, limited to `memory` MiB. If `n_layers` is 1, History rules lose their marks."""
        return Lifetree(self, memory, n_layers)


def load_rules(*rules: str, force_compile: bool = False) -> Session:
    """Checks the rules, and returns a session of them. Nothing is compiled, so `force_compile` is ignored."""
    for rule in rules:
        Pattern(rule=rule)
    return Session(*rules)
