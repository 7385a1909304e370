"""Reads results folders, and keeps the methods, datasets, tasks and settings asked for."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import procbench
from procbench import InputError, Outcome, Record, Result
from procbench_leaderboard.ranking.assembly import row_key
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import make_sections
from procbench_leaderboard.ranking.tables import make_tables
from procbench_leaderboard.ranking.tuning import Split
from procbench_leaderboard.text import format_pairs

Names = str | int | Iterable[str | int] | None
"""One name, several, or a text with commas between them."""

_Source = str | Path | Outcome | Result | Record
Results = _Source | Iterable[_Source]

TRUE_STEPS = "true"
"""The value of `steps` that stands for each task's true K."""

HELD_OUT = "held out"
_IS_HELD_OUT = {HELD_OUT: True, "development": False}

# A comma inside parentheses belongs to the name, as in "kmeans (a=1, b=2)".
_SEPARATOR = re.compile(r",(?![^(]*\))")
# So does one in a name that stands whole in double quotes.
_QUOTED = re.compile(r'(?:^|(?<=,)) *"([^"]+)" *(?=,|$)(?![^(]*\))')
_ADVICE = (
    "Name the folder that `procbench run --out` wrote, or try:\n"
    "  procbench run --method kmeans --dataset demo"
)


@dataclass(frozen=True)
class Selection:
    """The results that `select` kept.

    Attributes:
        records: Their records.
        folders: The folders that were read, which also hold the predictions.
        methods: The methods that were asked for, in their order.
        datasets: The same for datasets.
        tracks: The same for tracks.
    """

    records: tuple[Record, ...]
    folders: tuple[Path, ...] = ()
    methods: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()
    tracks: tuple[str, ...] = ()


def select(
    results: Results = "results",
    *,
    methods: Names = None,
    datasets: Names = None,
    tasks: Names = None,
    track: Names = None,
    steps: Names = None,
    seen: Names = None,
    labelled: Names = None,
) -> Selection:
    """Read results, and keep some of them for a comparison, a table or a figure.

    Each filter takes a name, a list, or a text with commas. One that is left out keeps everything.

    Args:
        results: A results folder, an `Outcome`, a `Result` or a record, or several of them.
        methods: `kmeans` keeps every row of that method, `kmeans (dimensions=8)` the one row that
            has this name on the board, and `kmeans ()` the one with the defaults.
        datasets: `50salads` keeps all of that dataset, and `50salads (cnn-128)` what has these
            features or options. `50salads (held out)` and `50salads (development)` keep those
            tasks.
        tasks: Means and intervals then cover only these tasks.
        track: The tracks' names.
        steps: Values of K as they were run, or `true` for each task's own.
        seen: Values of the steps seen.
        labelled: Values of the number of labelled videos.

    Returns:
        What every filter kept.

    Raises:
        InputError: A folder holds no results, or a name matches none of them.

    Example:
        >>> from procbench_leaderboard import select
        >>> outcome = procbench.run("uniform", "demo", out="results")
        >>> chosen = select("results", methods="uniform", tasks="brew_coffee")
        >>> [(record.method.name, record.task) for record in chosen.records]
        [('uniform', 'brew_coffee')]
    """
    records, folders = _read(results)
    records = _with_datasets(records, split_names(datasets))
    records = _with_values(records, "track", track, lambda record: record.track)
    records = _with_values(records, "steps", steps, lambda it: it.settings.steps or TRUE_STEPS)
    for setting, wanted in {"seen": seen, "labelled": labelled}.items():
        records = _with_values(records, setting, wanted, partial(_setting, setting))
    records = _with_tasks(records, split_names(tasks))
    records = with_methods(records, split_names(methods))
    return Selection(
        tuple(records), folders, split_names(methods), split_names(datasets), split_names(track)
    )


def as_selection(results: Selection | Results) -> Selection:
    return results if isinstance(results, Selection) else select(results)


def split_names(names: Names) -> tuple[str, ...]:
    if names is None:
        return ()
    texts = [names] if isinstance(names, str | int) else names
    parts = [part for text in texts for part in _split_list(str(text))]
    return tuple(dict.fromkeys(filter(None, parts)))


def _split_list(text: str) -> list[str]:
    parts = []
    for place, piece in enumerate(_QUOTED.split(text)):
        is_quoted = place % 2 == 1
        parts += [piece] if is_quoted else [part.strip() for part in _SEPARATOR.split(piece)]
    return parts


def same_name(one: str, other: str) -> bool:
    """Whether two names agree but for case, spaces and empty parentheses."""

    def plain(name: str) -> str:
        return name.replace(" ", "").removesuffix("()").lower()

    return plain(one) == plain(other)


def names_row(name: str, row: MethodRow) -> bool:
    """Whether the name is the row's own, or its method's."""
    return name.lower() == row.example.method.name.lower() or same_name(name, row.name)


def names_dataset(name: str, record: Record) -> bool:
    """Whether the name is that of the record's dataset, with any of its features and options."""
    dataset = record.dataset
    if name.lower() == dataset.name.lower():
        return True
    stem, _, details = name.removesuffix(")").partition("(")
    known = {dataset.features, *format_pairs(dataset.options), *_IS_HELD_OUT}
    return stem.strip().lower() == dataset.name.lower() and known.issuperset(split_names(details))


def asked_split(name: str) -> bool | None:
    """Whether a dataset's name asks for its held-out tasks, for the others, or for both."""
    details = split_names(name.removesuffix(")").partition("(")[2])
    return next((_IS_HELD_OUT[detail] for detail in details if detail in _IS_HELD_OUT), None)


def not_found(kind: str, name: str, known: Iterable[str]) -> InputError:
    choices = "; ".join(sorted(set(known))) or "none"
    return InputError(f"No result has the {kind} {name!r}. These results have: {choices}.")


def with_methods(records: Sequence[Record], names: Sequence[str]) -> list[Record]:
    if not names:
        return list(records)
    kept: dict[int, Record] = {}
    for name in names:
        found = [record for record in records if record.method.name.lower() == name.lower()]
        found = found or _records_of_row(records, name)
        kept.update({id(record): record for record in found})
    return list(kept.values())


def _records_of_row(records: Sequence[Record], name: str) -> list[Record]:
    """The records of every row of this name, with its failures and any copies."""
    stem = name.partition("(")[0].strip().lower()
    candidates = [record for record in records if record.method.name.lower() == stem]
    rows = [row for table in make_tables(candidates) for row in table.rows]
    examples = [row.example for row in rows if same_name(name, row.name)]
    if not examples:
        known = [row.name for row in rows] or [record.method.name for record in records]
        raise not_found("method", name, known)
    keys = {row_key(example) for example in examples}
    return [record for record in candidates if row_key(record) in keys]


def records_in(folder: Path) -> Iterator[tuple[Path, Record]]:
    """Each record's file and the record, from a folder that must hold some."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. {_ADVICE}")
    found = False
    for path, record in procbench.iter_records(folder):
        found = True
        yield path, record
    if not found:
        raise InputError(f"{folder} holds no results. {_ADVICE}")


def _read(results: Results) -> tuple[list[Record], tuple[Path, ...]]:
    records: list[Record] = []
    folders = []
    for item in [results] if isinstance(results, _Source) else results:
        if not isinstance(item, str | Path):
            records += _records_of(item)
            continue
        records += [record for _, record in records_in(Path(item))]
        folders.append(Path(item))
    if not records:
        raise InputError(f"There are no results. {_ADVICE}")
    return records, tuple(folders)


def _records_of(source: Outcome | Result | Record) -> list[Record]:
    if isinstance(source, Record):
        return [source]
    results = [source] if isinstance(source, Result) else [*source.results, *source.baselines]
    return [record for result in results for record in result.records]


def _with_datasets(records: list[Record], names: Sequence[str]) -> list[Record]:
    if not names:
        return records
    named: set[int] = set()
    for name in names:
        found = [record for record in records if names_dataset(name, record)]
        if asked_split(name) is not None:
            held_out = _held_out_tasks(found)
            found = [record for record in found if (record.task in held_out) == asked_split(name)]
        if not found:
            raise not_found("dataset", name, map(_full_dataset_name, records))
        named.update(map(id, found))

    def is_named(record: Record) -> bool:
        return id(record) in named

    def labels(record: Record) -> tuple[str, str]:
        return record.dataset.name, record.cohort[record.task].labels

    # What read no features holds for every feature set with the same labels.
    named_labels = {labels(record) for record in records if is_named(record)}
    kept = []
    for record in records:
        featureless = record.cohort[record.task].features is None
        if is_named(record) or (featureless and labels(record) in named_labels):
            kept.append(record)
    return kept


def _held_out_tasks(records: Sequence[Record]) -> set[str]:
    sections = [section for section in make_sections(records) if section.split is Split.HELD_OUT]
    return {task for section in sections for task in section.tables[0].tasks}


def _full_dataset_name(record: Record) -> str:
    dataset = record.dataset
    details = ", ".join(filter(None, [dataset.features, *format_pairs(dataset.options)]))
    return f"{dataset.name} ({details})" if details else dataset.name


def _setting(name: str, record: Record) -> object:
    return getattr(record.settings, name, None)


def _with_values(
    records: list[Record], kind: str, wanted: Names, value_of: Callable[[Record], object]
) -> list[Record]:
    names = split_names(wanted)
    if not names:
        return records
    known = {str(value_of(record)) for record in records if value_of(record) is not None}
    for name in names:
        if name not in known:
            raise not_found(kind, name, known)
    return [record for record in records if str(value_of(record)) in names]


def _with_tasks(records: list[Record], tasks: Sequence[str]) -> list[Record]:
    """The records of these tasks, as if their runs had chosen no others."""
    if not tasks:
        return records
    kept = []
    for record in _with_values(records, "task", tasks, lambda record: record.task):
        cohort = {task: data for task, data in record.cohort.items() if task in tasks}
        if len(cohort) < len(record.cohort):
            # Pooled scores cover the whole run, so they don't hold for a part of it.
            record = record.model_copy(update={"cohort": cohort, "pooled_scores": {}})
        kept.append(record)
    return kept
