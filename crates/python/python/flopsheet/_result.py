"""What a function returns."""

import json
from typing import Any

from ._errors import warn
from ._native import Answer


class Result(dict[str, Any]):
    """What the subcommand prints with `--json`. It prints as text, and shows its charts in a notebook."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        super().__init__(json.loads(self._noted(answer.json())))

    def link(self, base: str | None = None) -> str:
        """The link that opens this job on the page at `base`, or else at the variable `FLOPSHEET_BASE`."""
        return self._noted(self._answer.link(base))

    def text(self, explain: bool = False) -> str:
        """What the subcommand prints for people. With `explain`, each figure's formula follows."""
        return self._answer.text(explain)

    def markdown(self, base: str | None = None) -> str:
        """A comment for a pull request: the finding, a table, the assumptions and the link."""
        return self._noted(self._answer.markdown(base))

    def __str__(self) -> str:
        return self.text()

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy or a pickle is a plain dict, since the job lives outside Python.
        return dict, (dict(self),)

    def _repr_html_(self) -> str:
        return self._answer.html()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.text())

    def _noted(self, text: str) -> str:
        warn(self._answer.take_notes())
        return text
