"""CaptainCook4D (Peddi et al., NeurIPS 2024): a task is a recipe."""

from collections import Counter, defaultdict
from pathlib import Path

from procbench import Dataset, InputError, io
from procbench_datasets.reading.base import FileAdapter, locate, read_settings, slug
from procbench_datasets.reading.builder import Builder, Entry
from procbench_datasets.reading.matrices import Matrix

_STEPS = "annotation_csv/step_annotations.csv"
_RECIPES = "annotation_csv/activity_idx_step_idx.csv"
_VIDEOS = "metadata/video_information.csv"


class CaptainCook4D(FileAdapter):
    """One row a second, grouped by cook."""

    layout = f"""\
  {_STEPS}
  {_RECIPES}
  {_VIDEOS}
  features/<recipe>_<recording>_360p*.npz   one row a second; optional"""
    obtain = """\
  procbench data fetch captaincook4d   gets the annotations and says where the features are"""

    def load(self, root: Path) -> Dataset:
        home = locate(root, lambda folder: (folder / _STEPS).is_file())
        if home is None:
            return Dataset(())
        builder = Builder(self, home, "CaptainCook4D annotations", read_settings(home))
        with builder.attempt():
            _add_recordings(builder, home)
        return builder.finish()


def _add_recordings(builder: Builder, home: Path) -> None:
    recipes = dict(cells for _, cells in _read(home / _RECIPES, "activity_idx", "activity_name"))
    facts = {
        recording: (person, _number(duration, where))
        for where, (recording, person, duration) in _read(
            home / _VIDEOS, "recording_id", "person_id", "duration(sec)"
        )
    }
    features: dict[str, list[Path]] = defaultdict(list)
    for name, paths in io.list_files(home / "features", (".npz", ".npy")).items():
        features["_".join(name.split("_")[:2])] += paths
    for recording, spans in _read_spans(home / _STEPS).items():
        recipe = recording.partition("_")[0]
        person, duration = facts.get(recording, (None, None))
        entry = Entry(
            task=slug(recipes.get(recipe, f"recipe {recipe}")),
            name=recording,
            labels=spans,
            label_file=home / _STEPS,
            fps=builder.settings.fps or 1,
            duration=duration,
            segment_rows=2,
            group=person,
            features=builder.read(Matrix.open, builder.only(features[recording])),
        )
        builder.add(entry)


def _read_spans(path: Path) -> dict[str, list[io.Span]]:
    """Each recording's spans. A step is its id, as descriptions vary for one and repeat for two."""
    rows = _read(path, "recording_id", "step_id", "start_time", "end_time", "description")
    descriptions: dict[str, Counter[str]] = defaultdict(Counter)
    for _, (_, step, _, _, description) in rows:
        descriptions[step][description] += 1
    names = {
        step: f"{_readable(seen.most_common(1)[0][0])} (#{step})"
        for step, seen in descriptions.items()
    }
    spans: dict[str, list[io.Span]] = {cells[0]: [] for _, cells in rows}
    for where, (recording, step, start, end, _) in rows:
        # A negative start marks a step that the cook skipped.
        span = io.Span(names[step], _number(start, where), _number(end, where))
        if not span.start < 0:
            spans[recording].append(span)
    return spans


def _readable(description: str) -> str:
    """A description opens with its verb and a dash, and mostly says the verb again."""
    verb, _, rest = (part.strip() for part in description.partition("-"))
    return rest if verb.casefold() in rest.casefold() else f"{verb} {rest}".strip()


def _read(path: Path, *names: str) -> list[tuple[str, list[str]]]:
    """For each row below the header, where it is and its cells in the named columns."""
    table = io.read_table(path, len(names))
    top = next((place for place, (_, cells) in enumerate(table) if {*names} <= {*cells}), None)
    if top is None:
        raise InputError(f"{path}: expected a header with the columns {', '.join(names)}.")
    columns = [table[top][1].index(name) for name in names]
    rows = []
    for line, cells in table[top + 1 :]:
        if len(cells) <= max(columns):
            raise InputError(f"{path}, line {line}: the row is incomplete.")
        rows.append((f"{path}, line {line}", [cells[column] for column in columns]))
    return rows


def _number(text: str, where: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{where}: {text!r} is not a number of seconds.") from None
