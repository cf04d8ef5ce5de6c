"""Refusals, and what stops nothing."""

import inspect
import warnings
from collections.abc import Iterable


class Error(ValueError):
    """An input was refused.

    `input` names it, `problem` says what is wrong and where, and `advice` says what to try.
    If it can be read in several ways, `alternatives` has the id and the meaning of each.
    """

    def __init__(
        self, problem: str, advice: str = "", input: str = "", alternatives: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.problem, self.advice, self.input, self.alternatives = problem, advice, input, dict(alternatives)
        super().__init__(problem, advice, input, list(self.alternatives.items()))

    def __str__(self) -> str:
        keyword = "model_key" if self.input == "model" else "read_as"
        ways = "".join(f"\n  {keyword}={way!r}   {meaning}" for way, meaning in self.alternatives.items())
        return f"{self.input}{': ' if self.input else ''}{self.problem} {self.advice}".rstrip() + ways


class CheckFailed(AssertionError):
    """A scenario does not meet the `max_idle` or `must_fit` that `run` was given."""


class Note(UserWarning):
    """What the command says on standard error, such as that a keyword changes nothing."""


def warn(notes: Iterable[str]) -> None:
    """Warns at the caller's own line, however deep in this package that call has gone."""
    for note in notes:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(note, Note, stacklevel=level)
