"""Gathers what the checks find, so that the user gets it all in one message."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..._errors import DeadlineError
from ..errors import ApiError, GoogleError


@dataclass
class Findings:
    problems: list[tuple[str, str]] = field(default_factory=list)  # An error kind and a text. These stop the run.
    risks: list[str] = field(default_factory=list)  # These might.
    unchecked: list[str] = field(default_factory=list)

    def add(self, kind: str, text: str, *, certain: bool) -> None:
        if certain:
            self.problems.append((kind, text))
        else:
            self.risks.append(text)

    @contextmanager
    def checking(self, what: str) -> Iterator[None]:
        """Note that `what` is unchecked if Google does not tell. A run needs less access than its checks do."""
        try:
            yield
        except (GoogleError, DeadlineError) as error:
            self.unchecked.append(f"{what}: {cause(error)}")

    def message(self, project: str) -> str:
        """Empty if there is nothing to say."""
        sections = {
            f"The project {project} is not ready for this cluster:": [text for _, text in self.problems],
            f"This may get in the way in the project {project}:": self.risks,
            "Not checked:": self.unchecked,
        }
        lines = []
        for heading, texts in sections.items():
            if texts:
                lines += [heading, *(f"- {text}" for text in texts)]
        return "\n".join(lines)


def cause(error: Exception) -> str:
    """Google's own words, where it gave any."""
    return error.text if isinstance(error, ApiError) else str(error)
