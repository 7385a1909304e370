"""What a table is made of, whatever its format."""

from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_lowercase

Letters = tuple[str, ...]
"""The footnotes that apply."""


@dataclass(frozen=True)
class Column:
    dataset: str
    table: str
    """The track and its settings."""
    task: str | None
    metric: str
    heading: tuple[str, ...]
    """A text for each line of the header."""
    letters: tuple[Letters, ...]
    """The footnotes of each of those."""


@dataclass(frozen=True)
class Score:
    value: float | None
    """None where the row is incomplete, or lacks the metric."""
    spread: float | None = None
    mark: str | None = None
    """Either "best" or "tie"."""
    letters: Letters = ()


@dataclass(frozen=True)
class Row:
    method: str
    """Its name on the board."""
    name: str
    letters: Letters
    scores: tuple[Score | None, ...]
    """None where the method wasn't run."""
    reported_in: str | None = None
    cite: str | None = None
    """The BibTeX key of that source."""


class Footnotes:
    """Gives each text a letter, in the order of first use."""

    def __init__(self) -> None:
        self._texts: list[str] = []

    def letters(self, texts: Iterable[str]) -> Letters:
        letters = []
        for text in texts:
            if text not in self._texts:
                self._texts.append(text)
            letters.append(_letter(self._texts.index(text)))
        return tuple(letters)

    @property
    def by_letter(self) -> dict[str, str]:
        return {_letter(index): text for index, text in enumerate(self._texts)}


def _letter(index: int) -> str:
    """From a to z, and then aa, bb and so on."""
    rounds, place = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[place] * (rounds + 1)
