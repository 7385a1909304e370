"""Tells whether records were made by the same code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from procbench import Record
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.text import short_hash

_FILE_HASH = re.compile("[0-9a-f]{16}")


def same_code(records: Sequence[Record]) -> bool:
    sources = {record.method.source for record in records}
    return len(sources) <= 1 and not differing_imports(records)


def differing_imports(records: Iterable[Record]) -> list[str]:
    """The method's own modules that the records imported in more than one version.

    One that only some of them imported is no difference, because a parameter may decide that.
    """
    versions = _versions_by_import(records)
    return [name for name, found in versions.items() if len(found) > 1 and _is_module(found)]


def differing_libraries(records: Iterable[Record]) -> list[str]:
    """The same for installed libraries, in which two machines seldom agree. They aren't code."""
    versions = _versions_by_import(records)
    return [name for name, found in versions.items() if len(found) > 1 and not _is_module(found)]


def _versions_by_import(records: Iterable[Record]) -> dict[str, set[str]]:
    versions = defaultdict(set)
    for record in records:
        for name, version in record.method.imports.items():
            versions[name].add(version)
    return dict(sorted(versions.items()))


def _is_module(versions: Iterable[str]) -> bool:
    """A record gives a hash for a module of the method's own, and a version for a library."""
    return any(_FILE_HASH.fullmatch(version) for version in versions)


def with_code_versions(rows: Sequence[MethodRow]) -> list[MethodRow]:
    """One table's rows, with `code_version` set for each method whose rows differ in code."""
    finished = [row for row in rows if row.records and not row.example.method.outside]
    marked = {}
    for method_rows in group_by(finished, lambda row: row.method_key).values():
        versions = _group_by_code(method_rows)
        if len(versions) == 1:
            continue
        for version in versions:
            name = _version_name(version)
            for row in version:
                marked[row] = replace(row, code_version=name)
    return [marked.get(row, row) for row in rows]


def all_records(rows: Iterable[MethodRow]) -> list[Record]:
    return [record for row in rows for record in row.records.values()]


def _group_by_code(rows: Sequence[MethodRow]) -> list[list[MethodRow]]:
    """Each row joins the first group whose code it shares."""
    groups: list[list[MethodRow]] = []
    for row in rows:
        for group in groups:
            if same_code(all_records([*group, row])):
                group.append(row)
                break
        else:
            groups.append([row])
    return groups


def _version_name(rows: Sequence[MethodRow]) -> str:
    """A hash, because records don't say which of two versions is the newer."""
    methods = [record.method for record in all_records(rows)]
    sources = {method.source or "" for method in methods}
    imports = {pair for method in methods for pair in method.imports.items()}
    return short_hash([sorted(sources), sorted(imports)])
