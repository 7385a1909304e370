"""Finds the rows that a user names, and gives things the names that a paper shows."""

from collections.abc import Iterable, Mapping, Sequence

from procbench import InputError
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.selection import names_row, same_name


def in_asked_order(rows: Iterable[MethodRow], methods: Sequence[str]) -> list[MethodRow]:
    """The rows in the order in which they were named. Without names, the order stays."""

    def place(row: MethodRow) -> int:
        # A row's own name counts before its method's.
        own = [index for index, name in enumerate(methods) if same_name(name, row.name)]
        shared = [index for index, name in enumerate(methods) if names_row(name, row)]
        return [*own, *shared, len(methods)][0]

    return sorted(rows, key=place)


class DisplayNames:
    """Replaces names, and notices a replacement that was never used."""

    def __init__(self, names: Mapping[str, str] | None) -> None:
        self._names = dict(names or {})
        self._met: dict[str, None] = {}

    def of(self, name: str) -> str:
        self._met[name] = None
        for own, shown in self._names.items():
            if same_name(own, name):
                return shown
        return name

    def of_row(self, row: MethodRow) -> str:
        """A new name for the method keeps the row's parameters, and one for the row doesn't."""
        method = row.example.method.name
        for_method = self.of(method) + row.name.removeprefix(method)
        for_row = self.of(row.name)
        return for_method if for_row == row.name else for_row

    def require_all_used(self) -> None:
        for own in self._names:
            if not any(same_name(own, name) for name in self._met):
                raise InputError(
                    f"Nothing here is called {own!r}, so it can't be renamed."
                    f" The names are: {'; '.join(self._met)}."
                )
